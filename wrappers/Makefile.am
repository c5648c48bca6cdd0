# The runtime and its wrappers are one library, so that nothing between them is exported.
# -z now keeps the loader's page faults out of the counts. --wrap leads to core/heap.c.
runtimedir = $(libdir)
runtime_PROGRAMS = lib/libinst.so.1
lib_libinst_so_1_SOURCES = $(runtime_sources) \
  wrappers/binding/bindings.c wrappers/binding/bindings.h wrappers/binding/call.h \
  wrappers/binding/stubs.c wrappers/binding/stubs.h wrappers/compiler/hooks.c wrappers/io/posix.c \
  wrappers/io/posix.h wrappers/io/streams.c wrappers/kokkos.c wrappers/load.c \
  wrappers/mpi/account.h wrappers/mpi/calls.def \
  wrappers/mpi/communicators.c wrappers/mpi/communicators.h wrappers/mpi/files.c \
  wrappers/mpi/files.h wrappers/mpi/functions.c wrappers/mpi/functions.h wrappers/mpi/library.c \
  wrappers/mpi/library.h wrappers/mpi/lifetime.c wrappers/mpi/lifetime.h wrappers/mpi/payload.c \
  wrappers/mpi/payload.h wrappers/mpi/requests.c wrappers/mpi/requests.h wrappers/mpi/unseen.c \
  wrappers/mpi/unseen.h wrappers/mpi/wrappers.c wrappers/openmp/gomp.h \
  wrappers/openmp/gomp_tasks.c wrappers/openmp/gomp_teams.c wrappers/openmp/gomp_waits.c \
  wrappers/openmp/ompt.c wrappers/process/counters.c wrappers/process/descriptors.c \
  wrappers/process/exits.c wrappers/process/jumps.c wrappers/process/libraries.c \
  wrappers/process/namespaces.c wrappers/process/process.h wrappers/process/signals.c \
  wrappers/process/syscalls.c wrappers/process/threads.c wrappers/process/unmeasured.c \
  wrappers/process/unmeasured.h wrappers/wrappers.h
lib_libinst_so_1_LDADD = libinst/libcore.a -lm -ldl
lib_libinst_so_1_LDFLAGS = -shared -Wl,-soname,$(soname) -Wl,-z,now,-z,nodelete,--gc-sections \
  $(foreach name,malloc calloc realloc reallocarray strdup strndup free,-Xlinker --wrap=$(name))

stubdir = $(libdir)/inst
stub_PROGRAMS = lib/inst/libinst-link.so
lib_inst_libinst_link_so_SOURCES = wrappers/compiler/link_stub.c
lib_inst_libinst_link_so_LDFLAGS = -shared -Wl,-soname,$(soname)
stub_LIBRARIES = lib/inst/libinst-off.a
lib_inst_libinst_off_a_SOURCES = wrappers/compiler/link_stub.c

# -linst leads to the stub as well.
runtime_DATA = lib/libinst.so
lib/libinst.so: Makefile
	$(AM_V_GEN)$(MKDIR_P) lib && echo 'INPUT(inst/libinst-link.so)' >$@
CLEANFILES += lib/libinst.so

bin_PROGRAMS += bin/instcc bin/instcxx bin/instfort
bin_instcc_SOURCES = wrappers/compiler/instcc.c
bin_instcc_LDADD = libinst/libcore.a
bin_instcxx_SOURCES = $(bin_instcc_SOURCES)
bin_instcxx_LDADD = $(bin_instcc_LDADD)
bin_instfort_SOURCES = $(bin_instcc_SOURCES)
bin_instfort_LDADD = $(bin_instcc_LDADD)
