/* Metrics, analyses and architectures, as definition files describe them. */
#ifndef INST_METRICS_DEFINITIONS_H
#define INST_METRICS_DEFINITIONS_H

#include "metrics/expr.h"
#include "support/dict.h"

/* The architecture that every other one falls back on. */
#define ANY_ARCH "any"
/* Stands between the files of a stored set of definitions. */
#define FILE_SEPARATOR "\f"

struct arch_entry {
    char *arch;
    const struct expr *expr;
    const char *file;
};

struct arch_table {
    struct arch_entry *entries;
    size_t count;
};

struct naming {
    const char *id, *name, *long_name, *description;
    struct strings aliases;
    bool shipped;
};

/* What a metric must be on a kernel of inst doctor --verify. */
struct expectation {
    char *kernel;
    double least, most;
    struct strings exceptions; /* architectures where it is not checked */
};

struct metric {
    struct naming naming;
    const char *unit, *advice, *origin;
    const struct expr *evidence; /* NULL, or a list of texts and of lists of texts */
    struct arch_table formula, issue_eval, stake;
    bool exclusive; /* a region's value leaves its children out */
    struct expectation *expectations;
    size_t expectation_count;
};

enum tag {
    TAG_SUMMARY = 1,
    TAG_GRID = 2,
    TAG_SRCASM = 4,
    TAG_COLLAPSED = 8,
    TAG_WITHOUT_PMU = 16, /* collected only where no hardware event can be */
    TAG_OPTIONAL = 32,    /* left out where its events cannot be counted */
    TAG_SAMPLED = 64,     /* worked out from samples; nothing is counted for it */
};

/* A metric tree, flattened in reading order. */
struct tree_line {
    const char *heading;
    const struct expr *query; /* NULL for a heading */
    uint32_t depth, tags;
};

struct analysis {
    struct naming naming;
    struct strings valid_architectures;
    struct arch_table always_collect, always_sample;
    struct tree_line *tree;
    size_t tree_count;
};

/* What selects an event on the cores' counters. */
struct carried_code {
    const char *name;
    uint64_t config, extra; /* the latter is for a second register, or 0 */
    uint64_t counters;      /* a bit for each that can count it, or 0 for all */
};

struct architecture {
    struct naming naming;
    const char *like;
    struct strings processors; /* shell patterns for machine_processor_id() */
    uint32_t counters;
    struct strings fixed;     /* events with a counter of their own */
    struct strings paired;    /* events that take an even counter and the next */
    struct strings *variants; /* sets of events of which a program may well cause only some */
    size_t variant_count;
    struct dict spellings; /* event_fold() of a name, to a position in `targets` */
    struct strings spelled, targets;
    struct dict code_names; /* likewise, to a position in `codes` */
    struct carried_code *codes;
    size_t code_count;
};

struct definitions {
    struct metric *metrics;
    struct analysis *analyses;
    struct architecture *architectures;
    size_t metric_count, analysis_count, architecture_count;
    struct dict metric_ids;
    struct strings events; /* every name given to event() */
    struct dict event_ids;
    /* What measure() takes besides the derived measures: the names in shipped definitions, and any
     * that are added before a file is loaded. */
    struct strings declared_measures;
    struct strings files;
    struct expr *last_allocated;
    size_t shipped_files; /* SIZE_MAX while they are being loaded */
};

/* The shipped definitions. */
struct definitions *definitions_create(struct error *error);
void definitions_destroy(struct definitions *definitions);
/* Adds one file's text. After a failure the definitions are good only for destroying. */
bool definitions_load(struct definitions *definitions, const char *file, const char *text,
                      struct error *error);
/* Adds the texts of several files, with FILE_SEPARATOR between them. */
bool definitions_load_stored(struct definitions *definitions, const char *label, const char *texts,
                             struct error *error);
/* Resolves queries and refuses cycles. Call it after the last load. */
bool definitions_link(struct definitions *definitions, struct error *error);
/* Whether `text` is a well-formed formula. */
bool formula_parses(const char *text, struct error *error);

const struct metric *metric_find(const struct definitions *definitions, const char *name,
                                 struct error *error);
/* Among analyses of that name, prefers one that is valid for `arch`. */
const struct analysis *analysis_find(const struct definitions *definitions, const char *name,
                                     const char *arch, struct error *error);
bool analysis_is_valid(const struct definitions *definitions, const struct analysis *analysis,
                       const char *arch);
const struct architecture *architecture_find(const struct definitions *definitions,
                                             const char *name);
/* The last one that lists this processor, or NULL. */
const struct architecture *architecture_of_processor(const struct definitions *definitions,
                                                     const char *processor_id);
/* The id for what a user typed, which may be a processor's id. NULL if it is unknown. */
const char *arch_from_user(const struct definitions *definitions, const char *name,
                           struct error *error);
/* Whether `arch` is `general`, or like it at any remove. */
bool arch_is_like(const struct definitions *definitions, const char *arch, const char *general);
/* Adds the nearest known names to the error, and returns false. */
bool arch_suggest(const struct definitions *definitions, const char *name, struct error *error);
/* The architecture's own id, or `name` itself if no definition knows it. */
const char *arch_id(const struct definitions *definitions, const char *name);
/* The next more general architecture; NULL after ANY_ARCH. */
const char *arch_parent(const struct definitions *definitions, const char *arch);
/* The entry for exactly this architecture, or NULL. */
const struct expr *arch_table_at(const struct arch_table *table, const char *arch);
/* The entry for the architecture or the nearest more general one, or NULL. */
const struct expr *arch_table_lookup(const struct definitions *definitions,
                                     const struct arch_table *table, const char *arch);
/* A metric's own formula for `arch`, then the portable one. Returns how many there are. */
size_t metric_formulas(const struct definitions *definitions, const struct metric *metric,
                       const char *arch, const struct expr *formulas[2]);

#endif
