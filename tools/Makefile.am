noinst_LIBRARIES += tools/libtools.a
tools_libtools_a_SOURCES = \
  tools/cli.h tools/commands.c tools/files.c tools/files.h tools/list.c tools/options.c \
  tools/plan.c tools/report.c tools/target.c tools/target.h tools/definitions/files.c \
  tools/definitions/files.h tools/definitions/likwid.c tools/definitions/perfmon.c \
  tools/definitions/translate.c tools/diff/diff.c tools/diff/match.c tools/diff/match.h \
  tools/doctor/calibration.c tools/doctor/calibration.h tools/doctor/doctor.c \
  tools/doctor/known_counts.c tools/doctor/known_counts.h tools/import/counts.h \
  tools/import/import.c tools/import/lines.c tools/import/numbers.c tools/merge/crew.h \
  tools/merge/dispatch.c tools/merge/dispatch.h tools/merge/merge.c \
  tools/run/command.c tools/run/remote.c tools/run/run.c tools/run/run.h \
  tools/query/findings.c tools/query/findings.h tools/views/format.c tools/views/format.h \
  tools/views/grid.c tools/views/grid.h tools/query/groups.c tools/query/groups.h \
  tools/views/hosts.c tools/views/hosts.h tools/views/records.c tools/views/records.h \
  tools/views/remarks.c tools/views/sampled.c tools/views/sampled.h tools/views/sections.c \
  tools/views/siblings.c tools/views/siblings.h tools/views/signals.c tools/views/signals.h \
  tools/views/source.c tools/query/study.c tools/query/study.h tools/views/summary.c \
  tools/views/text.c tools/views/text.h tools/query/values.c tools/views/writer.c \
  tools/views/html/heat_map.c tools/views/html/html.c tools/views/html/html.h

noinst_LIBRARIES += tools/libstore.a
tools_libstore_a_SOURCES = \
  tools/store/checksum.c tools/store/checksum.h tools/store/dataset.c tools/store/dataset.h \
  tools/store/draft.c tools/store/draft.h tools/store/format1.c tools/store/format1.h \
  tools/store/index.c tools/store/index.h tools/store/input_parts.c tools/store/input_parts.h \
  tools/store/inputs.c tools/store/inputs.h tools/store/join.c tools/store/join.h \
  tools/store/naming.c tools/store/naming.h tools/store/packing.c tools/store/packing.h \
  tools/store/part.c tools/store/part.h tools/store/part_table.c tools/store/part_table.h \
  tools/store/proxy.c tools/store/proxy.h tools/store/recover.c tools/store/recover.h \
  tools/store/schema.c tools/store/schema.h tools/store/seal.c tools/store/split.c \
  tools/store/split.h tools/store/store.c tools/store/store.h tools/store/summary.c \
  tools/store/summary.h tools/store/summary_store.c tools/store/summary_store.h \
  tools/store/symbols.c tools/store/symbols.h tools/store/table_recover.c \
  tools/store/table_recover.h tools/store/table_store.c tools/store/table_store.h \
  tools/store/table_tally.c tools/store/table_tally.h tools/store/tally.c tools/store/tally.h \
  tools/store/walk.c tools/store/walk.h

page_files = \
  tools/views/html/page.html tools/views/html/page.css tools/views/html/charts.js \
  tools/views/html/page.js
tools/views/html/html.$(OBJEXT): $(page_files)
EXTRA_DIST += $(page_files) tools/merge/mpi_main.c

tool_archives = tools/libtools.a tools/libstore.a libinst/libcore.a
tool_libraries = $(tool_archives) $(TOOL_RPATH) $(HDF5_LIBS) $(LIBDW_LIBS) $(JANSSON_LIBS) \
  -l:libstdc++.so.6 -lm -ldl -lrt

bin_PROGRAMS += bin/inst
bin_inst_SOURCES = tools/main.c
bin_inst_LDADD = $(tool_libraries)
bin_inst_DEPENDENCIES = $(tool_archives)

if HAVE_MPI
libexec_SCRIPTS = libexec/inst-merge-mpi
libexec/inst-merge-mpi: tools/merge/mpi_main.c $(tool_archives)
	$(AM_V_CCLD)$(MKDIR_P) libexec && OMPI_CC="$(CC)" MPICH_CC="$(CC)" $(MPICC) -I. $(AM_CPPFLAGS) $(CPPFLAGS) \
	  $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< $(tool_libraries)
CLEANFILES += libexec/inst-merge-mpi
endif
