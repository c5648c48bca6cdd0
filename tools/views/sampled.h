/* A launch's samples, as a flat study of modules, functions or lines. */
#ifndef INST_TOOLS_VIEWS_SAMPLED_H
#define INST_TOOLS_VIEWS_SAMPLED_H

#include "tools/query/groups.h"
#include "tools/views/format.h"

/* The row that a site belongs to, or NULL to leave it out of all but the total. The caller frees
 * the name and the source. */
typedef char *(*site_namer)(void *context, const struct site *site, char **source);

/* These fail if nothing was sampled. The summary's notes compare each event's estimate with its
 * exact count. */
struct study *sampled_study(const struct study *regions, enum level level, struct error *error);
struct study *sampled_study_by(const struct study *regions, enum region_kind kind, site_namer namer,
                               void *context, struct error *error);
/* The first event that could be sampled, or NULL. */
const struct quantity *first_sampled(const struct study *study);
/* The rows but the program's, those with most of the first event first. The caller frees the array.
 */
size_t *sampled_order(struct study *study, size_t *count);

void print_samples(const struct page *page, struct study *study, size_t top, bool in_full);
bool print_source(const struct page *page, const struct study *regions, struct error *error);

#endif
