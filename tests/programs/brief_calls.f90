! Messages to itself, too short and frequent to time them all.
program brief_calls
  use mpi
  implicit none
  integer :: error, i, request, sent(3), received(3)
  call MPI_Init(error)
  sent = 1
  do i = 1, 200000
    call MPI_Irecv(received, 3, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, request, error)
    call MPI_Send(sent, 2, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, error)
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  end do
  call MPI_Finalize(error)
end program brief_calls
