! The solver is parallel, and the assembly before it is not.
program assembly
  implicit none
  integer :: step, i
  real(8) :: total = 0
  do step = 1, 30
    total = total + compute(12000000 + step)
    !$omp parallel do reduction(+:total)
    do i = 1, 100
      total = total + compute(100000 + i)
    end do
  end do
  print *, total
contains
  include 'compute.inc'
end program
