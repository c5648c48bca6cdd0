! Each rank writes 400 bytes to a file whose name is padded with blanks, which is then deleted.
program mpi_files
  use mpi
  implicit none
  character(40) :: name = 'shared'
  integer :: numbers(100) = 1, handle, rank, error
  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  call mpi_file_open(mpi_comm_world, name, mpi_mode_create + mpi_mode_wronly, mpi_info_null, &
                     handle, error)
  call mpi_file_write_at_all(handle, 400_mpi_offset_kind*rank, numbers, 100, mpi_integer, &
                             mpi_status_ignore, error)
  call mpi_file_close(handle, error)
  if (rank == 0) call mpi_file_delete(name, mpi_info_null, error)
  call mpi_finalize(error)
end program
