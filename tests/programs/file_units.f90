! Writes and reads 80,000 bytes unformatted, and leaves a formatted unit open at the end.
program file_units
  implicit none
  real(8) :: field(10000) = 1
  integer :: i
  open (10, file='data', access='stream', form='unformatted')
  write (10) field
  close (10)
  open (10, file='data', access='stream', form='unformatted')
  read (10) field
  close (10)
  open (11, file='text')
  write (11, '(i9)') (i, i=1, 1000)
  print '(i6)', nint(sum(field))
end program
