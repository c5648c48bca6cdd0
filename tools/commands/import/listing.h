/* A listing is the counts of a file as its reader found them, before any are added up.
 * A listing starts out zeroed and owns its strings, none of which is NULL. */
#ifndef INST_TOOLS_COMMANDS_IMPORT_LISTING_H
#define INST_TOOLS_COMMANDS_IMPORT_LISTING_H

#include "metrics/definitions.h"

struct entry {
    size_t line;
    size_t run; /* which of a tool's runs printed it, from 1; 0 if a person wrote it */
    char *event, *unit;
    /* How a file writes numbers is only clear from all of them, so these two wait as text.
     * A reader that knows better sets `is_converted`, and the next three. */
    char *count, *percent;
    bool is_converted;
    double value, coverage;
    char *cause; /* why the value is NAN */
    char *region;
    uint32_t rank, thread;
    /* An event's parts, which add up: intervals, CPUs, and devices such as memory channels. */
    double interval; /* its end in seconds, or 0 */
    char *cpu, *device;
    char *printed;   /* the tool's name for the event */
    char *core_type; /* the PMU that names it, on a processor with several */
    char *cgroup;
};

/* How long a thread spent in a region. */
struct span {
    char *region;
    uint32_t rank, thread;
    double seconds, calls;
};

struct listing {
    const struct definitions *definitions;
    const char *arch;
    struct entry *entries;
    struct span *spans;
    size_t count, span_count;
    size_t line;            /* that is being read */
    bool has_flat_regions;  /* a slash is part of a name */
    char *elapsed;          /* perf's seconds, or NULL */
    struct strings skipped; /* lines that only look like counts */
    struct strings notes;   /* what the user must know to trust the result */
};

/* The entry is valid until the next is added. */
struct entry *listing_add(struct listing *listing, const char *event, const char *count,
                          const char *unit);
/* Replaces one of an entry's strings. */
void entry_set(char **field, const char *value);
/* Removes the entries that `is_dropped` marks. */
void listing_drop(struct listing *listing, const bool *is_dropped);
void listing_note(struct listing *listing, const char *format, ...) PRINTF_LIKE(2, 3);
/* Whether the spelling tables have the name. */
bool listing_knows_event(const struct listing *listing, const char *name);
/* Tells an event from the first word of a title like "Run 5". */
bool listing_may_be_event(const struct listing *listing, const char *word);
/* Whether the event is the elapsed time in nanoseconds. */
bool is_duration(const char *event);
/* Turns every entry's text into numbers. Errors start with the line number. */
bool listing_convert(struct listing *listing, double *elapsed, struct error *error);
void listing_clear(struct listing *listing);

#endif
