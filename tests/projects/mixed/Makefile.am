lib_LTLIBRARIES = libkernel.la
libkernel_la_SOURCES = kernel.c
libkernel_la_CFLAGS = $(OPENMP_CFLAGS)

bin_PROGRAMS = in_c in_cxx in_fortran
LDADD = libkernel.la
in_cxx_SOURCES = in_cxx.cpp
in_fortran_SOURCES = in_fortran.f90
