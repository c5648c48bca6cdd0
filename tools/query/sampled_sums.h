/* What the tables of samples share: sums by key and event, which grow as the parts are read. */
#ifndef INST_TOOLS_QUERY_SAMPLED_SUMS_H
#define INST_TOOLS_QUERY_SAMPLED_SUMS_H

#include "tools/query/table.h"

struct event_sum {
    double events, samples, variance;
};

struct sample_sums {
    struct event_sum *columns;
    size_t width;
};

/* It starts out zeroed. */
struct sampled_sums {
    struct regions keys;
    struct sample_sums *sums; /* by key */
    struct count_column *columns;
    size_t sum_count, column_count;
};

/* These two find or add. An event that failed on any node keeps the first cause. */
size_t sampled_key(struct sampled_sums *all, int32_t parent, uint32_t kind, const char *name,
                   const char *source);
size_t sampled_column(struct sampled_sums *all, size_t model, const struct event *event);
/* Makes them the table's keys, sums and columns. */
void sampled_sums_lend(const struct sampled_sums *all, struct query_table *table);
void sampled_sums_clear(struct sampled_sums *all);

struct event_sum sample_sum(const struct sample_sums *sums, size_t column);
void sample_sums_add(struct sample_sums *sums, size_t column, struct event_sum more);

/* For `struct table_type`. */
double sampled_samples(const void *sums, size_t column);
bool sampled_has_model(const struct query_table *table, const struct query_row *row, size_t model);

#endif
