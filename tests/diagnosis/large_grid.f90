! A large grid that is filled once, and then swept by all threads.
program large_grid
  implicit none
  integer :: step, i
  real(8), allocatable :: grid(:)
  allocate (grid(30000000))
  !$omp parallel do
  do i = 1, size(grid)
    grid(i) = i
  end do
  do step = 1, 30
    !$omp parallel do
    do i = 1, size(grid)
      grid(i) = sqrt(grid(i) + 2)
    end do
  end do
  print *, grid(7)
end program
