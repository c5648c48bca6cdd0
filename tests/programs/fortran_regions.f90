module grid
  implicit none
contains
  subroutine relax(total)
    integer, intent(inout) :: total
    !$omp parallel reduction(+:total)
    total = total + 1
    !$omp end parallel
  end subroutine relax
end module grid

program regions
  use grid
  use inst
  implicit none
  character(len=20) :: padded = 'time step'
  integer :: total = 0

  call inst_region_begin(padded)
  call relax(total)
  call inst_region_end('time step')
  !$omp parallel reduction(+:total)
  total = total + 1
  !$omp end parallel
  print '(i0)', total
end program regions
