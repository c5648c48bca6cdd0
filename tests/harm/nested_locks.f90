! libgomp has two versions of each of these calls, for locks of different sizes.
program nested_locks
  use omp_lib
  implicit none
  integer(omp_nest_lock_kind) :: lock
  call omp_init_nest_lock(lock)
  call omp_set_nest_lock(lock)
  call omp_set_nest_lock(lock)
  print '(i0)', omp_test_nest_lock(lock)
end program
