! Receives that ignore their status, where C has started MPI. BINDING is as in fortran_bindings.F90.
subroutine exchange() bind(c)
#if BINDING == 2008
  use mpi_f08
  implicit none
  type(MPI_Request) :: requests(1)
#else
  implicit none
  include 'mpif.h'
  integer :: requests(1)
#endif
  integer :: error, rank, numbers(100), more(100)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  numbers = rank
  call MPI_Irecv(more, 100, MPI_INTEGER, 1 - rank, 1, MPI_COMM_WORLD, requests(1), error)
  call MPI_Send(numbers, 3, MPI_INTEGER, 1 - rank, 1, MPI_COMM_WORLD, error)
  call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Send(numbers, 7, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, error)
  call MPI_Recv(numbers, 100, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
end subroutine exchange
