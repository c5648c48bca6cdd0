program in_fortran
  use, intrinsic :: iso_c_binding, only: c_int
  use inst
  use mpi_f08
  implicit none
  interface
    integer(c_int) function kernel() bind(c)
      import :: c_int
    end function kernel
  end interface

  call MPI_Init()
  call inst_region_begin('step')
  if (kernel() /= 2) error stop
  call MPI_Barrier(MPI_COMM_WORLD)
  call inst_region_end('step')
  call MPI_Finalize()
end program in_fortran
