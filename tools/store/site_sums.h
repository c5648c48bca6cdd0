/* A summary's sums for each site: a place in the program that calls MPI, or waits for an OpenMP
 * lock, within one region. */
#ifndef INST_TOOLS_STORE_SITE_SUMS_H
#define INST_TOOLS_STORE_SITE_SUMS_H

#include "tools/store/part.h"

/* What one thread did at one site. It borrows its strings. Times are in seconds, and whatever does
 * not apply or is unknown is NaN. */
struct site_row {
    size_t process;
    uint32_t thread;
    size_t region;    /* in the part: the MPI call's own, or the one that the lock is in */
    const char *call; /* MPI_Send, say, or "omp critical" */
    const char *name; /* function@file:line, or else an address */
    bool is_lock;
    double calls, time, time_error, bytes, wait, wait_error, caused, caused_error;
    size_t late_region;
};
typedef void (*site_visitor)(void *context, const struct site_row *row);

/* In order of process and thread, first for MPI and then for locks. False if the part is from
 * before sites were recorded. */
bool part_visit_sites(const struct part *part, const bool *included, site_visitor visit,
                      void *context);
/* Where a site's name has its file and line; at its end if it has none. */
const char *site_source(const char *name);
/* The caller frees these. A label reads "MPI_Send (function, file:line)". */
char *site_function(const char *name);
char *site_label(const char *call, const char *name);

struct site_sum {
    char *call, *name;
    uint32_t region, is_lock;
    double calls, time, wait, wait_error, caused;
    /* The rank that caused most waiting, or -1; how much; and the region that made it late. */
    int32_t late_rank;
    uint32_t late_region;
    double late_time;
};

struct site_sums {
    struct site_sum *items;
    size_t count;
    struct dict index; /* built when first needed */
};

/* `regions` gives the positions in the summary of the part's regions, or of those of `from`. */
void site_sums_add_part(struct site_sums *sums, const struct part *part, const bool *included,
                        const size_t *regions);
void site_sums_add(struct site_sums *into, const struct site_sums *from, const size_t *regions);
void site_sums_add_one(struct site_sums *into, const struct site_sum *more);
/* After regions_add_root(). */
void site_sums_add_root(struct site_sums *sums);
void site_sums_clear(struct site_sums *sums);

#endif
