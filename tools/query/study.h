/* One launch, with the definitions and the request that it is looked at through. */
#ifndef INST_TOOLS_QUERY_STUDY_H
#define INST_TOOLS_QUERY_STUDY_H

#include "metrics/evaluator.h"
#include "metrics/selection.h"
#include "tools/cli.h"
#include "tools/store/inputs.h"

/* A region's tally over some group of threads. */
struct row_ref {
    const struct tally *tally;
    size_t region;
    size_t nodes; /* whole nodes in the group; 0 for a rank or thread */
};

/* The columns that hold one event, whatever they call it. */
struct event_binding {
    char *name, *not_collected;
    const char *unit;
    struct index_set columns;
};

/* A line of the report: a measure, an event or a metric. */
struct quantity {
    const char *name, *unit;
    enum measure measure; /* MEASURE_COUNT for the others */
    const struct event_binding *event;
    const struct metric *metric;
    uint32_t tags;
    bool was_requested;
};

struct study {
    struct inputs *inputs;
    size_t launch;
    const struct options *options;
    struct summary *summary;
    struct definitions *definitions;
    struct request request;
    struct view view; /* without the optional metrics that this run lacks */
    struct quantity *quantities;
    size_t quantity_count;
    bool is_partial;

    struct model *models;
    struct strings *constants; /* by model */
    struct strings column_keys;
    struct event_binding *events; /* by the definitions' event, then those listed */
    size_t event_count;
    struct strings notes;
    struct row_source source;
    struct row_ref whole, row;
    struct evaluator *evaluator;
};

/* Sets `status` on failure. */
struct study *study_open(struct inputs *inputs, size_t launch, const struct options *options,
                         enum status *status, struct error *error);
/* A study of this summary instead of the launch's own. It takes the summary over. */
struct study *study_of(struct summary *summary, struct inputs *inputs, size_t launch,
                       const struct options *options, struct error *error);
void study_close(struct study *study);
/* The launch that --launch names, else the only or newest real one. NO_INDEX if there is none. */
size_t study_pick_launch(const struct inputs *inputs, const struct options *options,
                         struct error *error);

/* Whether its rows are places in the code, and not regions. */
bool study_is_of_samples(const struct study *study);

/* The job's row for a region. */
struct row_ref study_job_row(const struct study *study, size_t region);
/* The functions after this one read the row that it sets. */
void study_set_row(struct study *study, struct row_ref row);
struct value study_value(struct study *study, const struct quantity *quantity);
struct value study_metric(struct study *study, const struct metric *metric);
bool study_is_flagged(struct study *study, const struct metric *metric);

const struct quantity *study_find_quantity(const struct study *study, const char *name);
/* The tally of what a region did outside its children. `tallies` is by region. */
void study_self_tally(const struct study *study, const struct tally *tallies, size_t region,
                      const struct index_set *children, struct tally *self);
/* Each region's children; free it with children_free(). */
struct index_set *children_of(const struct regions *regions);
void children_free(struct index_set *children, size_t count);
/* Whether each region matches the pattern or is inside one that does; all do without a pattern. A
 * whole name or path matches only itself. */
bool *regions_matching(const struct regions *regions, const char *pattern);
bool study_has_wanted_region(const struct study *study, struct error *error);
bool tally_is_too_short(const struct tally *tally, size_t region);

/* For this folder's own use. */
void study_bind_event(struct study *study, struct event_binding *binding, const char *name);
struct value study_read_event(struct study *study, const struct row_ref *row, size_t model,
                              const struct event_binding *binding);
struct value study_read_measure(const struct study *study, const struct row_ref *row,
                                enum measure measure);
void study_connect(struct study *study);

#endif
