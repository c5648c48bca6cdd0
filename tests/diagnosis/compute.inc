! Arithmetic whose time follows its length, at a few nanoseconds a step.
real(8) function compute(steps)
  integer, intent(in) :: steps
  integer :: i
  compute = 1
  do i = 1, steps
    compute = 0.999d0 * compute + 1
  end do
end function
