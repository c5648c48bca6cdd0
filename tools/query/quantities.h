/* What a query has a value of in each row: the listed measures, then the events that were asked
 * for, the table's other events, and the metrics in the order of their analyses. */
#ifndef INST_TOOLS_QUERY_QUANTITIES_H
#define INST_TOOLS_QUERY_QUANTITIES_H

#include "tools/query/values.h"

/* An event, a metric, or with neither a measure. */
struct quantity {
    const char *name, *unit;
    const struct event_binding *event;
    const struct metric *metric;
    enum measure measure; /* MEASURE_DECLARED goes by `name` */
    uint32_t tags;
    bool was_requested;
};

struct quantities {
    struct quantity *items;
    size_t count;
};

struct quantity quantity_of_measure(enum measure measure);
struct quantity quantity_of_metric(const struct metric *metric);
/* A derived or declared one, by name. False if the run has none such. */
bool quantity_of_any_measure(const struct summary *summary, const char *name,
                             struct quantity *quantity);
bool quantity_is_measure(const struct quantity *quantity);
bool quantity_is(const struct quantity *quantity, enum measure measure);

/* The caller frees the items. */
struct quantities quantities_list(const struct query_table *table, struct values *values,
                                  const struct strings *requested_events,
                                  const struct view *outline);
/* By its exact name, else by any spelling or alias. NULL if there is none. */
const struct quantity *quantities_find(const struct quantities *quantities,
                                       const struct definitions *definitions, const char *name);

#endif
