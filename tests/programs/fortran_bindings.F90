! The same calls through mpif.h (-DBINDING=77), use mpi (90) and use mpi_f08 (2008), on 2 ranks.
program bindings
  use, intrinsic :: iso_c_binding, only: c_ptr
#if BINDING == 2008
  use mpi_f08
#elif BINDING == 90
  use mpi
#endif
  implicit none
#if BINDING == 77
  include 'mpif.h'
#endif
#if BINDING == 2008
  type(MPI_File) :: file
  type(MPI_Win) :: window
#else
  integer :: file, window
#endif
  integer :: error, level, rank, numbers(100), i
  integer(kind=MPI_OFFSET_KIND) :: start
  integer(kind=MPI_ADDRESS_KIND) :: room = 64
  type(c_ptr) :: base
  character(len=40) :: name = 'a name with spaces'

  call MPI_Init_thread(MPI_THREAD_FUNNELED, level, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  numbers = rank + 1
  call MPI_Allreduce(MPI_IN_PLACE, numbers, 5, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  if (any(numbers(1:5) /= 3)) error stop 'MPI_IN_PLACE was lost'
  if (rank == 0) then
    call MPI_Send(numbers, 7, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
  else
    call MPI_Recv(numbers, 100, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  end if
  call MPI_Alltoall(numbers, 3, MPI_INTEGER, numbers(50:), 3, MPI_INTEGER, MPI_COMM_WORLD, error)
  do i = 1, 3
#if BINDING == 2008
    call MPI_Barrier(MPI_COMM_WORLD)
#else
    call MPI_Barrier(MPI_COMM_WORLD, error)
#endif
  end do
  call MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, &
                     file, error)
  start = 16 * rank
  call MPI_File_set_view(file, start, MPI_INTEGER, MPI_INTEGER, 'native', MPI_INFO_NULL, error)
  if (error /= MPI_SUCCESS) error stop 'a string was lost'
  call MPI_File_write_all(file, numbers, 4, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  call MPI_File_close(file, error)
  call MPI_Win_allocate(room, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, window, error)
  call MPI_Win_free(window, error)
  call MPI_Finalize(error)
end program bindings
