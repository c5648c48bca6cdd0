/* From a table's rows to values, each with its quality.
 *
 * An event may have other names on other processor models, so it is first bound to the columns that
 * hold it. A metric is its formula over such events and the row's measures, worked out for each
 * model in the row and then pooled. Metrics share their terms, which are cached for the row that
 * was last asked about. */
#ifndef INST_TOOLS_QUERY_VALUES_H
#define INST_TOOLS_QUERY_VALUES_H

#include "tools/query/table.h"

struct values;

/* The columns that hold one event, whatever they call it. */
struct event_binding {
    char *name, *absence;
    const char *unit;
    struct index_set columns;
};

/* The table and definitions must outlive it. `whole` is the first of the job's rows, and the
 * `constants` override the run's. */
struct values *values_create(const struct query_table *table, const struct query_row *whole,
                             const struct definitions *definitions,
                             const struct strings *constants);
void values_destroy(struct values *values);
/* The binding belongs to `values`, and is the same for the same name. */
const struct event_binding *values_bind_event(struct values *values, const char *name);
/* A constant of the launch's first processor model, or NaN. */
double values_constant(const struct values *values, const char *name);

/* A value's note lasts as long as `values`. */
struct value values_measure(const struct values *values, const struct query_row *row,
                            enum measure measure);
struct value values_declared(const struct values *values, const struct query_row *row,
                             const char *name);
struct value values_event(const struct values *values, const struct query_row *row,
                          const struct event_binding *event);
struct value values_metric(struct values *values, const struct query_row *row,
                           const struct metric *metric);
/* Whether the metric is past its threshold, and the seconds that this costs. */
bool values_is_flagged(struct values *values, const struct query_row *row,
                       const struct metric *metric);
bool values_hold(struct values *values, const struct query_row *row, const struct metric *metric,
                 const struct expr *condition);
double values_stake(struct values *values, const struct query_row *row,
                    const struct metric *metric);

#endif
