! Halfway through, every step needs four times the work. It has no region of its own.
program stiffening
  use mpi
  implicit none
  integer :: step, error
  real(8) :: own, total
  call MPI_Init(error)
  do step = 1, 200
    own = compute(merge(1500000, 6000000, step <= 100))
    call MPI_Allreduce(own, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  call MPI_Finalize(error)
contains
  include 'compute.inc'
end program
