noinst_LIBRARIES += tools/libtools.a
tools_libtools_a_SOURCES = \
  tools/commands/cli.h tools/commands/commands.c tools/commands/complain.c \
  $(compare_sources) tools/commands/diff/diff.c \
  tools/commands/doctor/bandwidth.c tools/commands/doctor/bandwidth.h \
  tools/commands/doctor/doctor.c tools/commands/doctor/kernels.c tools/commands/doctor/kernels.h \
  tools/commands/doctor/known_counts.c tools/commands/doctor/known_counts.h \
  tools/commands/doctor/loops.h tools/commands/doctor/trial.c tools/commands/doctor/trial.h \
  tools/commands/doctor/verify.c tools/commands/doctor/verify.h \
  $(import_sources) \
  tools/commands/list.c tools/commands/merge/crew.h tools/commands/merge/dispatch.c \
  tools/commands/merge/dispatch.h tools/commands/merge/merge.c tools/commands/options.c \
  tools/commands/plan.c tools/commands/querying.c tools/commands/querying.h \
  tools/commands/report.c tools/commands/run/command.c tools/commands/run/remote.c \
  tools/commands/run/run.c tools/commands/run/run.h tools/commands/target.c \
  tools/commands/target.h tools/definitions/calibration.c tools/definitions/calibration.h \
  tools/definitions/files.c tools/definitions/files.h tools/definitions/likwid.c \
  tools/definitions/perfmon.c tools/definitions/translate.c tools/query/bins.c tools/query/bins.h \
  tools/query/blind_spots.c tools/query/blind_spots.h tools/query/call_paths.c \
  tools/query/breakdown.c tools/query/breakdown.h tools/query/rank_groups.c \
  tools/query/rank_groups.h \
  tools/query/call_paths.h tools/query/call_table.c tools/query/call_table.h tools/query/clues.c \
  tools/query/clues.h tools/query/code_search.c tools/query/code_search.h tools/query/counts.c \
  tools/query/counts.h tools/query/evidence.c tools/query/evidence.h tools/query/file_table.c \
  tools/query/file_table.h tools/query/findings.c tools/query/findings.h tools/query/groups.c \
  tools/query/groups.h tools/query/hosts.c tools/query/hosts.h tools/query/interval_sums.c \
  tools/query/interval_sums.h tools/query/interval_table.c tools/query/interval_table.h \
  tools/query/keys.c tools/query/keys.h tools/query/quantities.c tools/query/quantities.h \
  tools/query/query.c tools/query/query.h tools/query/region_table.c tools/query/region_table.h \
  tools/query/remarks.c tools/query/remarks.h tools/query/request.h tools/query/results.c \
  tools/query/results.h tools/query/sample_table.c tools/query/sample_table.h \
  tools/query/sampled_sums.c tools/query/sampled_sums.h tools/query/shares.c tools/query/shares.h \
  tools/query/siblings.c tools/query/siblings.h tools/query/signals.c tools/query/signals.h \
  tools/query/split.c tools/query/split.h tools/query/stack_functions.c \
  tools/query/stack_functions.h tools/query/stack_table.c tools/query/stack_table.h \
  tools/query/table.c tools/query/table.h tools/query/untimed.c tools/query/untimed.h \
  tools/query/values.c tools/query/values.h \
  tools/query/waiting.c tools/query/waiting.h tools/views/csv.c tools/views/csv.h \
  tools/views/format.c tools/views/format.h \
  tools/views/grid.c tools/views/grid.h $(page_sources) tools/views/launch_json.c \
  tools/views/launch_json.h tools/views/lists.c tools/views/lists.h tools/views/mpi_section.c \
  tools/views/mpi_section.h tools/views/records.c tools/views/records.h tools/views/resources.c \
  tools/views/resources.h tools/views/sampled.c tools/views/sampled.h tools/views/sections.c \
  tools/views/sections.h tools/views/source.c tools/views/source.h tools/views/sparklines.c \
  tools/views/sparklines.h tools/views/stacks.c tools/views/stacks.h tools/views/summary.c \
  tools/views/summary.h tools/views/text.c tools/views/text.h tools/views/writer.c \
  tools/views/writer.h

compare_sources = \
  tools/commands/compare/compare.c tools/query/compare/comparison.c \
  tools/query/compare/comparison.h tools/query/compare/gate.c tools/query/compare/gate.h \
  tools/query/compare/history.c tools/query/compare/history.h tools/query/compare/match.c \
  tools/query/compare/match.h tools/query/compare/scaling.c tools/query/compare/scaling.h \
  tools/query/compare/statistics.c tools/query/compare/statistics.h tools/query/compare/study.c \
  tools/query/compare/study.h tools/views/compare/plot.c tools/views/compare/plot.h \
  tools/views/compare/sheets.c tools/views/compare/sheets.h tools/views/compare/shown_regions.c \
  tools/views/compare/shown_regions.h tools/views/compare/study_page.c \
  tools/views/compare/study_page.h tools/views/compare/study_plots.c \
  tools/views/compare/study_plots.h tools/views/compare/study_records.c \
  tools/views/compare/study_records.h tools/views/compare/study_text.c \
  tools/views/compare/study_text.h
tools/views/compare/study_page.$(OBJEXT): tools/views/compare/study_page.css
EXTRA_DIST += tools/views/compare/study_page.css

import_sources = \
  tools/commands/import/assemble.c tools/commands/import/assemble.h \
  tools/commands/import/bare_list.c tools/commands/import/bare_list.h \
  tools/commands/import/cells.c tools/commands/import/cells.h tools/commands/import/combine.c \
  tools/commands/import/combine.h tools/commands/import/core_types.c \
  tools/commands/import/core_types.h tools/commands/import/forms.c tools/commands/import/forms.h \
  tools/commands/import/headed_table.c tools/commands/import/headed_table.h \
  tools/commands/import/import.c tools/commands/import/likwid_groups.c \
  tools/commands/import/likwid_groups.h tools/commands/import/likwid_names.c \
  tools/commands/import/likwid_names.h tools/commands/import/likwid_tables.c \
  tools/commands/import/likwid_tables.h tools/commands/import/listing.c \
  tools/commands/import/listing.h tools/commands/import/numbers.c tools/commands/import/numbers.h \
  tools/commands/import/perf_json.c tools/commands/import/perf_lines.h \
  tools/commands/import/perf_names.c tools/commands/import/perf_names.h \
  tools/commands/import/perf_output.c tools/commands/import/perf_output.h \
  tools/commands/import/perf_plain.c tools/commands/import/perf_separated.c \
  tools/commands/import/totals.c tools/commands/import/totals.h

noinst_LIBRARIES += tools/libstore.a
tools_libstore_a_SOURCES = \
  tools/store/causes.c tools/store/causes.h tools/store/checksum.c tools/store/checksum.h \
  tools/store/code_index.c tools/store/code_index.h tools/store/dataset.c tools/store/dataset.h \
  tools/store/format1.c tools/store/format1.h tools/store/frame_recover.c \
  tools/store/frame_recover.h tools/store/index.c tools/store/index.h tools/store/input_parts.c \
  tools/store/input_parts.h tools/store/inputs.c tools/store/inputs.h tools/store/join.c \
  tools/store/join.h tools/store/naming.c tools/store/naming.h tools/store/net_times.c \
  tools/store/net_times.h tools/store/own_time.c tools/store/own_time.h tools/store/packing.c \
  tools/store/packing.h tools/store/part.c tools/store/part.h tools/store/part_table.c \
  tools/store/part_table.h tools/store/proxy.c tools/store/proxy.h tools/store/rank_trends.c \
  tools/store/rank_trends.h tools/store/recover.c tools/store/recover.h tools/store/runtimes.c \
  tools/store/runtimes.h tools/store/schema.c tools/store/schema.h tools/store/seal.c \
  tools/store/site_sums.c tools/store/site_sums.h tools/store/split.c tools/store/split.h \
  tools/store/stack_sums.c tools/store/stack_sums.h tools/store/store.c tools/store/store.h \
  tools/store/summary.c tools/store/summary.h tools/store/summary_store.c \
  tools/store/summary_store.h tools/store/survey.c tools/store/survey.h tools/store/symbols.c \
  tools/store/symbols.h tools/store/table_recover.c tools/store/table_recover.h \
  tools/store/table_store.c tools/store/table_store.h tools/store/table_tally.c \
  tools/store/table_tally.h tools/store/tally.c tools/store/tally.h tools/store/trend.c \
  tools/store/trend.h tools/store/wait_estimate.c tools/store/wait_estimate.h \
  tools/store/wait_tables.c tools/store/wait_tables.h tools/store/walk.c tools/store/walk.h

noinst_LIBRARIES += tools/libsupport.a
tools_libsupport_a_SOURCES = \
  tools/support/draft.c tools/support/draft.h tools/support/figure.c tools/support/figure.h \
  tools/support/files.c tools/support/files.h tools/support/function_names.c \
  tools/support/function_names.h

EXTRA_DIST += tools/commands/merge/mpi_main.c

tool_archives = tools/libtools.a tools/libstore.a tools/libsupport.a libinst/libcore.a
tool_libraries = $(tool_archives) $(TOOL_RPATH) $(HDF5_LIBS) $(LIBDW_LIBS) $(JANSSON_LIBS) \
  -l:libstdc++.so.6 -lm -ldl -lrt

bin_PROGRAMS += bin/inst
bin_inst_SOURCES = tools/commands/main.c
bin_inst_LDADD = $(tool_libraries)
bin_inst_DEPENDENCIES = $(tool_archives)

if HAVE_MPI
libexec_SCRIPTS = libexec/inst-merge-mpi
libexec/inst-merge-mpi: tools/commands/merge/mpi_main.c $(tool_archives)
	$(AM_V_CCLD)$(MKDIR_P) libexec && OMPI_CC="$(CC)" MPICH_CC="$(CC)" $(MPICC) -I. $(AM_CPPFLAGS) $(CPPFLAGS) \
	  $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< $(tool_libraries)
CLEANFILES += libexec/inst-merge-mpi
endif
