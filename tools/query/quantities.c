#include "tools/query/quantities.h"

#include "support/names.h"

#include <string.h>

struct quantity quantity_of_measure(enum measure measure)
{
    return (struct quantity){
        .name = measures[measure].name, .unit = measures[measure].unit, .measure = measure};
}

struct quantity quantity_of_metric(const struct metric *metric)
{
    return (struct quantity){
        .name = metric->naming.name, .unit = metric->unit ? metric->unit : "", .metric = metric};
}

bool quantity_of_any_measure(const struct summary *summary, const char *name,
                             struct quantity *quantity)
{
    const size_t derived = measure_find(name), declared = summary_find_measure(summary, name);
    if (derived != NO_INDEX)
        *quantity = quantity_of_measure((enum measure)derived);
    else if (declared != NO_INDEX)
        *quantity = (struct quantity){.name = summary->declared[declared].name,
                                      .unit = summary->declared[declared].unit,
                                      .measure = MEASURE_DECLARED};
    return derived != NO_INDEX || declared != NO_INDEX;
}

bool quantity_is_measure(const struct quantity *quantity)
{
    return !quantity->event && !quantity->metric;
}

bool quantity_is(const struct quantity *quantity, enum measure measure)
{
    return quantity_is_measure(quantity) && quantity->measure == measure;
}

/* Calls and times have a table of their own in text, so only the others are tagged for the grid. */
static void add_measures(struct quantities *quantities, const struct summary *summary)
{
    static const enum measure first[] = {MEASURE_CALLS, MEASURE_TIME, MEASURE_THREAD_TIME,
                                         MEASURE_WAIT_TIME};
    for (size_t i = 0; i < COUNT_OF(first); i++)
        *APPEND(quantities->items, quantities->count) = quantity_of_measure(first[i]);
    for (size_t i = 0; i < summary->declared_count; i++)
        if (summary->declared[i].listed)
            *APPEND(quantities->items, quantities->count) = (struct quantity){
                .name = summary->declared[i].name,
                .unit = summary->declared[i].unit,
                .measure = MEASURE_DECLARED,
                .tags = summary->declared[i].combine == COMBINE_SUM ? TAG_GRID : 0};
    *APPEND(quantities->items, quantities->count) = quantity_of_measure(MEASURE_OVERHEAD_TIME);
}

static void add_event(struct quantities *quantities, const struct event_binding *event,
                      bool was_requested)
{
    for (size_t i = 0; i < quantities->count; i++)
        if (quantities->items[i].event == event)
            return;
    *APPEND(quantities->items, quantities->count) =
        (struct quantity){.name = event->name,
                          .unit = event->unit,
                          .event = event,
                          .tags = TAG_SUMMARY | TAG_GRID | TAG_SRCASM,
                          .was_requested = was_requested};
}

static bool has_column(const struct quantities *quantities, size_t column)
{
    for (size_t i = 0; i < quantities->count; i++)
        if (quantities->items[i].event &&
            index_set_has(&quantities->items[i].event->columns, column))
            return true;
    return false;
}

struct quantities quantities_list(const struct query_table *table, struct values *values,
                                  const struct strings *requested_events,
                                  const struct view *outline)
{
    struct quantities quantities = {0};
    add_measures(&quantities, results_summary(table->results));
    for (size_t i = 0; i < requested_events->count; i++)
        add_event(&quantities, values_bind_event(values, requested_events->items[i]), true);
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].event.name[0] && !has_column(&quantities, i))
            add_event(&quantities, values_bind_event(values, table->columns[i].event.name), false);
    for (size_t i = 0; i < outline->count; i++) {
        if (!outline->lines[i].metric)
            continue;
        struct quantity *quantity = APPEND(quantities.items, quantities.count);
        *quantity = quantity_of_metric(outline->lines[i].metric);
        quantity->tags = outline->lines[i].tags;
        quantity->was_requested = true;
    }
    return quantities;
}

const struct quantity *quantities_find(const struct quantities *quantities,
                                       const struct definitions *definitions, const char *name)
{
    struct error ignored;
    const struct metric *metric = metric_find(definitions, name, &ignored);
    for (size_t i = 0; i < quantities->count; i++)
        if (strcmp(quantities->items[i].name, name) == 0)
            return &quantities->items[i];
    for (size_t i = 0; i < quantities->count; i++)
        if (names_match(quantities->items[i].name, name) ||
            (metric && quantities->items[i].metric == metric))
            return &quantities->items[i];
    return NULL;
}
