FLAGS = -O2 -g -fopenmp -Wall -Werror

all: in_c in_cxx in_fortran

kernel.o: kernel.c
	$(CC) $(FLAGS) -MMD -c $<
libkernel.a: kernel.o
	$(AR) rcs $@ $^
in_c: in_c.c libkernel.a
	$(CC) $(FLAGS) $^ -o $@
in_cxx: in_cxx.cpp libkernel.a
	$(CXX) $(FLAGS) $^ -o $@
in_fortran: in_fortran.f90 libkernel.a
	$(FC) $(FLAGS) $^ -o $@
