page_sources = \
  tools/views/html/axis_data.c tools/views/html/axis_data.h tools/views/html/explanations.c \
  tools/views/html/explanations.h tools/views/html/figure_data.c tools/views/html/figure_data.h \
  tools/views/html/html.c tools/views/html/html.h tools/views/html/list_data.c \
  tools/views/html/list_data.h tools/views/html/rank_data.c tools/views/html/rank_data.h \
  tools/views/html/region_data.c tools/views/html/region_data.h tools/views/html/sheet.c \
  tools/views/html/sheet.h tools/views/html/source_data.c tools/views/html/source_data.h \
  tools/views/html/stack_data.c tools/views/html/stack_data.h

page_files = \
  tools/views/html/page.html tools/views/html/page.css tools/views/html/scripts/about.js \
  tools/views/html/scripts/matrix.js tools/views/html/scripts/elements.js \
  tools/views/html/scripts/figure.js tools/views/html/scripts/files.js \
  tools/views/html/scripts/findings.js tools/views/html/scripts/metrics.js \
  tools/views/html/scripts/model.js tools/views/html/scripts/mpi.js \
  tools/views/html/scripts/page.js tools/views/html/scripts/ranks.js \
  tools/views/html/scripts/regions.js tools/views/html/scripts/roofline.js \
  tools/views/html/scripts/source.js tools/views/html/scripts/split.js \
  tools/views/html/scripts/stacks.js tools/views/html/scripts/state.js \
  tools/views/html/scripts/table.js tools/views/html/scripts/timeline.js \
  tools/views/html/scripts/values.js
tools/views/html/html.$(OBJEXT): $(page_files)
EXTRA_DIST += $(page_files)
