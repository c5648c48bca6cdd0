/* The section on MPI that the summary and the full report share: the costliest sites, how much of
 * their time was waiting, and for whom. */
#ifndef INST_TOOLS_VIEWS_MPI_SECTION_H
#define INST_TOOLS_VIEWS_MPI_SECTION_H

#include "tools/query/query.h"
#include "tools/views/format.h"

/* Nothing, unless communication takes at least `least_share` of the ranks' time. */
void print_mpi_section(const struct page *page, struct query *query, size_t most_sites,
                       double least_share);

#endif
