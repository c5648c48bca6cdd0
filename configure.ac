AC_PREREQ([2.69])
AC_INIT([inst], [1.0.0])
AC_CONFIG_SRCDIR([libinst/include/inst.h])
AC_CONFIG_AUX_DIR([.autotools])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
dnl Automake's default has a flag that current versions of ar warn about.
: ${ARFLAGS=cr}
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
AC_PROG_SED
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing; install the package pkg-config])])
PKG_PROG_PKG_CONFIG

dnl Before glibc 2.34, this is not in the C library itself.
AC_SEARCH_LIBS([dladdr1], [dl])

dnl INST_NEED(VARIABLE, pkg-config module, name, Debian package)
AC_DEFUN([INST_NEED], [PKG_CHECK_MODULES([$1], [$2], [],
  [AC_MSG_ERROR([$3 is missing: install the package $4, or set PKG_CONFIG_PATH, or $1_CFLAGS and $1_LIBS])])])

AC_ARG_WITH([papi], [AS_HELP_STRING([--with-papi=PREFIX], [where PAPI is installed])])
AS_CASE([$with_papi], [yes|no|""], [], [PAPI_CFLAGS="-I$with_papi/include" PAPI_LIBS="-L$with_papi/lib -lpapi"])
INST_NEED([PAPI], [papi >= 6], [PAPI], [libpapi-dev])
INST_NEED([HDF5], [hdf5 >= 1.10.7], [HDF5 1.10.7 or later], [libhdf5-dev])
INST_NEED([LIBDW], [libdw libelf], [elfutils libdw], [libdw-dev])
INST_NEED([JANSSON], [jansson >= 2.13], [Jansson], [libjansson-dev])

saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $PAPI_CFLAGS"
AC_CHECK_HEADER([perfmon/pfmlib.h], [], [AC_MSG_ERROR([libpfm4's headers are missing: install the package libpfm4-dev])])
CPPFLAGS=$saved_CPPFLAGS

dnl PAPI is loaded at run time, by the name that linking against it would have recorded.
AC_CHECK_TOOL([READELF], [readelf])
AC_MSG_CHECKING([for the name of PAPI's library])
saved_LIBS=$LIBS
LIBS="$PAPI_LIBS $LIBS"
AC_LINK_IFELSE([AC_LANG_CALL([], [PAPI_library_init])],
  [papi_library=`$READELF -d conftest$EXEEXT | $SED -n 's/.*\@<:@\(libpapi\..*\)\@:>@/\1/p'`])
LIBS=$saved_LIBS
AS_IF([test -z "$papi_library"], [AC_MSG_ERROR([PAPI's shared library is missing: install the package libpapi-dev])])
for flag in $PAPI_LIBS; do
  folder=`echo "$flag" | $SED -n 's/^-L//p'`
  AS_IF([test "$cross_compiling" = no && test -n "$folder" && test -f "$folder/$papi_library"], [papi_library=$folder/$papi_library])
done
AC_MSG_RESULT([$papi_library])
AC_DEFINE_UNQUOTED([INST_PAPI_LIBRARY], ["$papi_library"], [The PAPI library to load.])

dnl Libraries outside the loader's path must be found without LD_LIBRARY_PATH.
for flag in $HDF5_LIBS $LIBDW_LIBS $JANSSON_LIBS; do
  AS_CASE([$cross_compiling$flag], [no-L/usr/lib*], [], [no-L*], [TOOL_RPATH="$TOOL_RPATH -Wl,-rpath,`echo "$flag" | $SED 's/^-L//'`"])
done
AC_SUBST([TOOL_RPATH])
AC_CHECK_LIB([:libstdc++.so.6], [__cxa_demangle], [:],
  [AC_MSG_ERROR([libstdc++ is missing, which demangles C++ names: install the package libstdc++6])])

AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [do not build the parallel inst merge; MPI programs are still measured])])
AC_ARG_VAR([MPICC], [MPI C compiler, for the parallel inst merge])
AS_IF([test "$with_mpi" != no], [
  AC_CHECK_PROG([MPICC], [mpicc], [mpicc])
  AS_IF([test -z "$MPICC"], [AC_MSG_ERROR([MPI is missing: install the packages libopenmpi-dev and openmpi-bin, set MPICC, or use --without-mpi])])])
AM_CONDITIONAL([HAVE_MPI], [test "$with_mpi" != no])

AC_ARG_VAR([FC], [Fortran compiler, for the module inst])
AC_CHECK_TOOLS([FC], [gfortran], [no])
AS_IF([test "$FC" = no], [AC_MSG_WARN([without the package gfortran, the Fortran module is installed as source only])])
AM_CONDITIONAL([HAVE_FORTRAN], [test "$FC" != no])

PKG_CHECK_MODULES([CUNIT], [cunit], [], [AC_MSG_WARN([make check needs the package libcunit1-dev])])
AC_ARG_VAR([PYTHON], [the Python to install the package for; the tests need pytest in it])
AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3],
  [$ac_path_PYTHON -c 'import pytest, h5py' 2>/dev/null && ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:],
  [AC_MSG_WARN([make check needs the packages python3-pytest and python3-h5py]); ac_cv_path_PYTHON=python3], [$PATH:/usr/bin])
PYTHON=$ac_cv_path_PYTHON

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
