! Pi by the midpoint rule, with mpi_f08, OpenMP and a region of its own.
program pi
  use inst
  use mpi_f08
  implicit none
  integer(8), parameter :: intervals = 200000000_8
  integer(8) :: i
  integer :: rank, ranks, level
  real(8) :: area

  call MPI_Init_thread(MPI_THREAD_FUNNELED, level)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  call inst_region_begin('integrate')
  area = 0
  !$omp parallel do reduction(+:area)
  do i = rank, intervals - 1, ranks
    area = area + 4 / (1 + ((i + 0.5d0) / intervals)**2)
  end do
  call MPI_Allreduce(MPI_IN_PLACE, area, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  call inst_region_end('integrate')

  if (rank == 0) print '(a, f12.10)', 'pi is ', area / intervals
  call MPI_Finalize()
end program pi
