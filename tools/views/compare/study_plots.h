/* What a study's page plots. */
#ifndef INST_TOOLS_VIEWS_COMPARE_STUDY_PLOTS_H
#define INST_TOOLS_VIEWS_COMPARE_STUDY_PLOTS_H

#include "tools/query/compare/study.h"

#include <stdio.h>

void write_study_plots(FILE *stream, const struct study *study);
/* A region's times over the runs, small enough for a table's cell. */
void write_trend_plot(FILE *stream, const struct history *history, size_t region);

#endif
