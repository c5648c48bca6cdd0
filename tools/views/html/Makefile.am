page_sources = \
  tools/views/html/heat_map.c tools/views/html/heat_map.h tools/views/html/html.c \
  tools/views/html/html.h

page_files = \
  tools/views/html/page.html tools/views/html/page.css tools/views/html/charts.js \
  tools/views/html/page.js
tools/views/html/html.$(OBJEXT): $(page_files)
EXTRA_DIST += $(page_files)
