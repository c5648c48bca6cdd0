# What both the measured process and the tools use.
noinst_LIBRARIES += libinst/libcore.a
libinst_libcore_a_SOURCES = \
  libinst/counters/allowance.c libinst/counters/allowance.h libinst/counters/backend.h \
  libinst/counters/catalog.c libinst/counters/catalog.h libinst/counters/code.h \
  libinst/counters/components.c libinst/counters/components.h libinst/counters/direct_read.h \
  libinst/counters/kernel.c libinst/counters/kernel.h libinst/counters/machine.c \
  libinst/counters/machine.h libinst/counters/meter.c libinst/counters/meter.h \
  libinst/counters/node_counter.c libinst/counters/node_counter.h libinst/counters/papi_api.c \
  libinst/counters/papi_api.h libinst/counters/papi_backend.c libinst/counters/papi_imports.c \
  libinst/counters/papi_imports.h libinst/counters/plan.c libinst/counters/plan.h \
  libinst/counters/precision.c libinst/counters/precision.h \
  libinst/counters/probe.c libinst/counters/probe.h libinst/counters/sampler.c \
  libinst/counters/sampler.h libinst/counters/sysfs.c libinst/counters/sysfs.h \
  libinst/estimator/estimate.h libinst/estimator/ledger.c libinst/estimator/ledger.h \
  libinst/estimator/pace.c libinst/estimator/pace.h \
  libinst/estimator/schedule.c libinst/estimator/schedule.h libinst/estimator/subset.c \
  libinst/estimator/subset.h libinst/estimator/totals.c libinst/estimator/totals.h \
  libinst/estimator/turns.c libinst/estimator/turns.h libinst/format/calls.c \
  libinst/format/calls.h libinst/format/intervals.c libinst/format/intervals.h \
  libinst/format/layout.h libinst/format/reader.c libinst/format/reader.h libinst/format/stacks.h \
  libinst/format/tables.h libinst/format/writer.c libinst/format/writer.h libinst/metrics/assign.c \
  libinst/metrics/definitions.c libinst/metrics/definitions.h libinst/metrics/evaluator.c \
  libinst/metrics/evaluator.h libinst/metrics/expr.c libinst/metrics/expr.h \
  libinst/metrics/lexer.c libinst/metrics/lexer.h libinst/metrics/link.c libinst/metrics/loader.c \
  libinst/metrics/measures.c libinst/metrics/measures.h libinst/metrics/parser.c \
  libinst/metrics/parser.h libinst/metrics/planner.c libinst/metrics/planner.h \
  libinst/metrics/request.c libinst/metrics/request.h libinst/metrics/selection.c \
  libinst/metrics/selection.h libinst/metrics/shipped.c libinst/metrics/spelling.c \
  libinst/metrics/spelling.h libinst/metrics/value.c libinst/metrics/value.h \
  libinst/planning/counting_plan.c libinst/planning/planning.h libinst/planning/processor.c \
  libinst/planning/sampling_plan.c \
  libinst/support/base.c libinst/support/base.h libinst/support/clock.c libinst/support/clock.h \
  libinst/support/countable.h libinst/support/descriptors.c libinst/support/descriptors.h \
  libinst/support/dict.c libinst/support/dict.h libinst/support/embed.h libinst/support/launch.c \
  libinst/support/launch.h libinst/support/launch_folder.c libinst/support/linkage.c \
  libinst/support/linkage.h libinst/support/locate.c libinst/support/locate.h \
  libinst/support/names.c libinst/support/names.h libinst/support/preload.c \
  libinst/support/preload.h libinst/support/raw_event.c libinst/support/raw_event.h \
  libinst/support/seqlock.h libinst/support/shared.h \
  libinst/support/task_files.c libinst/support/task_files.h libinst/support/text.c \
  libinst/support/text.h libinst/support/unwind_table.c libinst/support/unwind_table.h

runtime_sources = \
  libinst/core/api.c libinst/core/attach.c libinst/core/attach.h libinst/core/backtrace.c \
  libinst/core/backtrace.h libinst/core/checkers.c libinst/core/checkers.h \
  libinst/core/cost.c libinst/core/cost.h libinst/core/shortcut.c libinst/core/shortcut.h \
  libinst/core/diversion.c libinst/core/diversion.h libinst/core/ending.c libinst/core/ending.h \
  libinst/core/floats.h libinst/core/flusher.c libinst/core/flusher.h libinst/core/fortran.c \
  libinst/core/functions.c libinst/core/functions.h libinst/core/heap.c libinst/core/heap.h \
  libinst/core/helper.c libinst/core/helper.h libinst/core/jumps.c libinst/core/jumps.h \
  libinst/core/lanes.c libinst/core/lanes.h libinst/core/messages.c libinst/core/messages.h \
  libinst/core/modules.c libinst/core/modules.h libinst/core/notes.c libinst/core/notes.h \
  libinst/core/occupation.h libinst/core/pages.c libinst/core/pages.h libinst/core/paths.c \
  libinst/core/paths.h libinst/core/probes.h libinst/core/process.c libinst/core/process.h \
  libinst/core/quiet.c libinst/core/quiet.h libinst/core/rank.c libinst/core/rank.h \
  libinst/core/region.c libinst/core/region.h libinst/core/rest.c libinst/core/rest.h \
  libinst/core/rows.c libinst/core/rows.h libinst/core/session.c libinst/core/session.h \
  libinst/core/settings.c libinst/core/settings.h libinst/core/signals.c libinst/core/signals.h \
  libinst/core/sites.c libinst/core/sites.h libinst/core/snapshot.c libinst/core/snapshot.h \
  libinst/core/source.c libinst/core/source.h libinst/core/stacks.c libinst/core/stacks.h \
  libinst/core/threads.c libinst/core/threads.h libinst/core/timeline.c libinst/core/timeline.h \
  libinst/sources/counters/axis.c libinst/sources/counters/axis.h \
  libinst/sources/counters/boundaries.c libinst/sources/counters/counters.c \
  libinst/sources/counters/glance.c libinst/sources/counters/glance.h \
  libinst/sources/counters/rows.c libinst/sources/counters/rows.h libinst/sources/counters/state.h \
  libinst/sources/io/file_names.c libinst/sources/io/file_names.h libinst/sources/io/io.c \
  libinst/sources/io/io.h libinst/sources/io/open_files.c libinst/sources/io/open_files.h \
  libinst/sources/memory/limit.c libinst/sources/memory/limit.h libinst/sources/memory/memory.c \
  libinst/sources/mpi/episodes.c libinst/sources/mpi/episodes.h libinst/sources/mpi/matches.c \
  libinst/sources/mpi/matches.h libinst/sources/mpi/mpi.c libinst/sources/mpi/mpi.h \
  libinst/sources/mpi/registry.c libinst/sources/mpi/registry.h libinst/sources/mpi/traffic.c \
  libinst/sources/mpi/traffic.h libinst/sources/openmp/callers.c libinst/sources/openmp/callers.h \
  libinst/sources/openmp/laps.h libinst/sources/openmp/locks.c libinst/sources/openmp/locks.h \
  libinst/sources/openmp/openmp.c libinst/sources/openmp/openmp.h \
  libinst/sources/samples/addresses.c libinst/sources/samples/addresses.h \
  libinst/sources/samples/call_stacks.c libinst/sources/samples/call_stacks.h \
  libinst/sources/samples/call_tree.c libinst/sources/samples/call_tree.h \
  libinst/sources/samples/sample_cost.c libinst/sources/samples/sample_cost.h \
  libinst/sources/samples/samples.c libinst/sources/usage/accounts.c \
  libinst/sources/usage/accounts.h libinst/sources/usage/split.c libinst/sources/usage/split.h \
  libinst/sources/usage/threads.c libinst/sources/usage/usage.c

analyses = \
  analyses/architectures.inst analyses/arithmetic.inst analyses/branch-tlb.inst \
  analyses/codes-amd.inst analyses/codes-arm.inst analyses/codes-intel.inst analyses/energy.inst \
  analyses/expected.inst analyses/findings.inst analyses/general-exploration.inst \
  analyses/memory.inst analyses/overview.inst analyses/parallel.inst analyses/spellings.inst \
  analyses/top-down-causes.inst analyses/top-down.inst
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
