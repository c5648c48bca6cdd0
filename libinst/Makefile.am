# What both the measured process and the tools use.
noinst_LIBRARIES += libinst/libcore.a
libinst_libcore_a_SOURCES = \
  libinst/support/base.c libinst/support/base.h libinst/support/clock.c libinst/support/clock.h \
  libinst/support/countable.h libinst/support/descriptors.c libinst/support/descriptors.h \
  libinst/support/dict.c libinst/support/dict.h libinst/support/embed.h libinst/support/launch.c \
  libinst/support/launch.h libinst/support/launch_folder.c libinst/support/linkage.c \
  libinst/support/linkage.h libinst/support/locate.c libinst/support/locate.h \
  libinst/metrics/measures.c libinst/metrics/measures.h libinst/support/names.c \
  libinst/support/names.h libinst/support/text.c libinst/support/text.h libinst/metrics/assign.c \
  libinst/metrics/definitions.c libinst/metrics/definitions.h libinst/metrics/evaluator.c \
  libinst/metrics/evaluator.h libinst/metrics/expr.c libinst/metrics/expr.h \
  libinst/metrics/lexer.c libinst/metrics/lexer.h libinst/metrics/link.c \
  libinst/metrics/loader.c libinst/metrics/parser.c libinst/metrics/parser.h \
  libinst/metrics/planner.c libinst/metrics/planner.h libinst/metrics/request.c \
  libinst/metrics/request.h libinst/metrics/selection.c libinst/metrics/selection.h \
  libinst/metrics/shipped.c libinst/metrics/spelling.c libinst/metrics/spelling.h \
  libinst/metrics/value.c libinst/metrics/value.h libinst/counters/allowance.c \
  libinst/counters/allowance.h libinst/counters/backend.h libinst/counters/catalog.c \
  libinst/counters/catalog.h libinst/counters/code.h libinst/counters/kernel.c \
  libinst/counters/kernel.h libinst/counters/machine.c libinst/counters/machine.h \
  libinst/counters/meter.c libinst/counters/meter.h libinst/counters/node_counter.c \
  libinst/counters/node_counter.h libinst/counters/papi_api.c libinst/counters/papi_api.h \
  libinst/counters/papi_backend.c libinst/counters/papi_imports.c \
  libinst/counters/papi_imports.h libinst/counters/plan.c libinst/counters/plan.h \
  libinst/counters/probe.c libinst/counters/probe.h libinst/counters/sampler.c \
  libinst/counters/sampler.h libinst/counters/sysfs.c libinst/counters/sysfs.h \
  libinst/planning/counting_plan.c libinst/planning/planning.h libinst/planning/sampling_plan.c \
  libinst/format/layout.h libinst/format/reader.c libinst/format/reader.h \
  libinst/format/tables.h libinst/format/writer.c libinst/format/writer.h

runtime_sources = \
  libinst/runtime/checkers.c libinst/runtime/checkers.h libinst/runtime/configure.c \
  libinst/runtime/counting.c libinst/runtime/counting.h libinst/runtime/diversion.c \
  libinst/runtime/diversion.h libinst/runtime/ending.c libinst/runtime/ending.h \
  libinst/runtime/estimate.c libinst/runtime/estimate.h libinst/runtime/floats.h \
  libinst/runtime/flusher.c libinst/runtime/flusher.h libinst/runtime/fortran.c \
  libinst/runtime/heap.c libinst/runtime/heap.h libinst/runtime/helper.c \
  libinst/runtime/helper.h libinst/runtime/jumps.c libinst/runtime/messages.c \
  libinst/runtime/messages.h libinst/runtime/modules.c libinst/runtime/modules.h \
  libinst/runtime/pages.c libinst/runtime/pages.h libinst/runtime/paths.c \
  libinst/runtime/paths.h libinst/runtime/quiet.c libinst/runtime/quiet.h \
  libinst/runtime/region.c libinst/runtime/region.h libinst/runtime/rotation.c \
  libinst/runtime/rotation.h libinst/runtime/runtime.h libinst/runtime/samples.c \
  libinst/runtime/samples.h libinst/runtime/seqlock.h libinst/runtime/session.c \
  libinst/runtime/session.h libinst/runtime/shared.h libinst/runtime/signals.c \
  libinst/runtime/signals.h libinst/runtime/slot.c libinst/runtime/slot.h \
  libinst/runtime/snapshot.c libinst/runtime/snapshot.h libinst/runtime/stacks.c \
  libinst/runtime/stacks.h libinst/runtime/team.c libinst/runtime/thread.c \
  libinst/runtime/thread.h libinst/runtime/usage.c libinst/runtime/usage.h

analyses = \
  analyses/architectures.inst analyses/arithmetic.inst analyses/branch-tlb.inst \
  analyses/general-exploration.inst analyses/memory.inst analyses/overview.inst \
  analyses/parallel.inst analyses/spellings.inst analyses/top-down.inst
libinst/metrics/shipped.$(OBJEXT): $(analyses)
analysesdir = $(pkgdatadir)/analyses
dist_analyses_DATA = $(analyses)

# Copies in include/ give the build tree the layout of an installation.
include_HEADERS = libinst/include/inst.h libinst/include/inst.f90
noinst_DATA += include/inst.h
include/inst.h: libinst/include/inst.h
	$(AM_V_GEN)$(MKDIR_P) include && cp -f $< $@
CLEANFILES += include/inst.h

if HAVE_FORTRAN
nodist_include_HEADERS = include/inst.mod
include/inst.mod: libinst/include/inst.f90
	$(AM_V_GEN)$(MKDIR_P) include && (cd include && $(FC) -c $(abs_srcdir)/libinst/include/inst.f90 && rm -f inst.o) && touch $@
CLEANFILES += include/inst.mod
endif
