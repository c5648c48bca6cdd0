! One unformatted record for each number, each sent to the file at once.
program records
  implicit none
  integer :: step, i
  open (10, file='particles.dat', form='unformatted')
  do step = 1, 30
    do i = 1, 10000
      write (10) compute(100 + i / 100)
      flush (10)
    end do
  end do
contains
  include 'compute.inc'
end program
