/* A study as one web page, which needs no other file and no script. */
#ifndef INST_TOOLS_VIEWS_COMPARE_STUDY_PAGE_H
#define INST_TOOLS_VIEWS_COMPARE_STUDY_PAGE_H

#include "tools/query/compare/study.h"
#include "tools/views/format.h"

void write_study_page(const struct page *page, const struct study *study);

#endif
