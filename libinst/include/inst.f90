! inst: mark regions of your own. See inst(3).
!
! The module holds interfaces only, so any Fortran compiler can build it from this file.
module inst
  implicit none
  private
  public :: inst_region_begin, inst_region_end

  interface
    ! Trailing blanks are not part of the name.
    subroutine inst_region_begin(name)
      character(len=*), intent(in) :: name
    end subroutine inst_region_begin

    subroutine inst_region_end(name)
      character(len=*), intent(in) :: name
    end subroutine inst_region_end
  end interface
end module inst
