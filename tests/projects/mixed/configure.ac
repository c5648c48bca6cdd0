AC_INIT([mixed], [1])
AM_INIT_AUTOMAKE([foreign no-dependencies])
AC_PROG_CC
AC_PROG_CXX
AC_PROG_FC
AC_OPENMP
LT_INIT([disable-static])
AC_CHECK_HEADER([inst.h], [], [AC_MSG_ERROR([no inst.h])])
AC_CHECK_FUNC([MPI_Init], [], [AC_MSG_ERROR([no MPI])])
dnl inst wraps this, but must not make it seem to be there without OpenMP.
AC_CHECK_FUNC([GOMP_barrier], [AC_MSG_ERROR([a wrapper was taken for the real thing])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
