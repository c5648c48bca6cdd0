! An array that is reduced one element at a time.
program scalars
  use mpi
  implicit none
  integer :: step, i, error
  real(8) :: own, total(5000)
  call MPI_Init(error)
  do step = 1, 200
    own = compute(1000000 + step)
    do i = 1, size(total)
      call MPI_Allreduce(own, total(i), 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
    end do
  end do
  call MPI_Finalize(error)
contains
  include 'compute.inc'
end program
