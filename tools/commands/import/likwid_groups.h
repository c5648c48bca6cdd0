/* From LIKWID's groups of events to entries. Groups take turns, so each saw a part of the run. */
#ifndef INST_TOOLS_COMMANDS_IMPORT_LIKWID_GROUPS_H
#define INST_TOOLS_COMMANDS_IMPORT_LIKWID_GROUPS_H

#include "tools/commands/import/listing.h"

struct likwid_thread {
    uint32_t rank, cpu;
    double seconds, calls; /* NAN if not given */
    size_t time_digits;    /* significant ones */
};

struct likwid_row {
    size_t line;
    char *event, *counter;
    double *values; /* for each thread; NAN where LIKWID has none */
};

/* What one group counted in one region, or in the whole run if `region` is empty. */
struct likwid_group {
    size_t line;
    char *region;
    unsigned long number;
    bool is_sum; /* over threads, from a STAT table */
    struct likwid_thread *threads;
    struct likwid_row *rows;
    size_t thread_count, row_count;
};

/* On failure, the listing's line is the one at fault. */
bool likwid_groups_list(struct listing *listing, const struct likwid_group *groups, size_t count,
                        struct error *error);
void likwid_group_clear(struct likwid_group *group);

#endif
