! A module procedure, an external one and the main program, each with work of its own.
module grid
  implicit none
  real(8), volatile :: total = 0
contains
  subroutine relax()
    integer :: i
    !$omp parallel do reduction(+:total)
    do i = 1, 40000000
      total = total + sqrt(real(i, 8))
    end do
  end subroutine
end module

subroutine solve()
  use grid
  call relax()
  total = total + 1
end subroutine

program weather
  use grid
  call solve()
  print *, total > 0
end program
