# One Makefile, made of a fragment for each folder. The build tree has the layout of an
# installation (bin, lib, libexec, include), so its commands work in place.
soname = libinst.so.1

AM_CPPFLAGS = -include config.h -I$(srcdir) -I$(srcdir)/libinst \
  $(PAPI_CFLAGS) $(HDF5_CFLAGS) $(LIBDW_CFLAGS) $(JANSSON_CFLAGS) \
  -DINST_SONAME='"$(soname)"' -DINST_SOURCE_DIR='"$(srcdir)"' -DINST_BINDIR='"$(bindir)"' \
  -DINST_LIBDIR='"$(libdir)"' -DINST_LIBEXECDIR='"$(libexecdir)"' -DINST_INCLUDEDIR='"$(includedir)"'
AM_CFLAGS = -std=gnu11 -Wall -Wextra -pthread -fPIC -fvisibility=hidden -ffunction-sections

bin_PROGRAMS =
noinst_LIBRARIES =
noinst_DATA =
CLEANFILES =
EXTRA_DIST =

include libinst/Makefile.am
include wrappers/Makefile.am
include tools/views/html/Makefile.am
include tools/Makefile.am
include tools/python/Makefile.am
include tools/packaging/Makefile.am
include tests/Makefile.am

# The folders above are compiled in, so this must follow a change of prefix.
libinst/support/locate.$(OBJEXT): Makefile

# The pages keep their folder, so that the links to and from the README hold.
nobase_dist_doc_DATA = README.md $(addprefix docs/,$(pages))
pages = analyses.md architecture.md building.md changes.md clusters.md counters.md definitions.md \
  estimates.md extending.md file-format.md findings.md import.md measuring.md methods.md \
  overhead.md python.md recorded.md reports.md safety.md scaling.md slow.md stacks.md trust.md \
  tutorial.md report.png
examplesdir = $(docdir)/examples
dist_examples_DATA = examples/job.sbatch examples/kernels.c examples/particles.c examples/pi.f90 \
  examples/slab.lmp examples/stencil.c
EXTRA_DIST += quickstart
