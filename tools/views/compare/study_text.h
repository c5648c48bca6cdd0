/* A study, for the terminal. */
#ifndef INST_TOOLS_VIEWS_COMPARE_STUDY_TEXT_H
#define INST_TOOLS_VIEWS_COMPARE_STUDY_TEXT_H

#include "tools/query/compare/study.h"
#include "tools/views/format.h"

void print_study(const struct page *page, const struct study *study);

#endif
