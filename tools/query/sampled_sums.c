#include "tools/query/sampled_sums.h"

#include "tools/query/keys.h"

#include <stdlib.h>
#include <string.h>

size_t sampled_key(struct sampled_sums *all, int32_t parent, uint32_t kind, const char *name,
                   const char *source)
{
    const size_t key = regions_add(&all->keys, parent, kind, name, source);
    if (key == all->sum_count)
        *APPEND(all->sums, all->sum_count) = (struct sample_sums){0};
    return key;
}

size_t sampled_column(struct sampled_sums *all, size_t model, const struct event *event)
{
    for (size_t i = 0; i < all->column_count; i++) {
        struct event *known = &all->columns[i].event;
        if (all->columns[i].model != model || strcmp(known->name, event->name) != 0)
            continue;
        if (!known->cause[0]) {
            free(known->cause);
            known->cause = must_strdup(event->cause);
        }
        return i;
    }
    struct count_column *column = APPEND(all->columns, all->column_count);
    event_copy(&column->event, event);
    column->model = (uint32_t)model;
    return all->column_count - 1;
}

void sampled_sums_lend(const struct sampled_sums *all, struct query_table *table)
{
    table->keys = &all->keys;
    table->job_sums = all->sums;
    table->wanted = keys_matching(table->keys, NULL);
    table->columns = all->columns;
    table->column_count = all->column_count;
    table->asked_events = "";
    table->absence = "was not sampled in this run; add --sample for it";
}

void sampled_sums_clear(struct sampled_sums *all)
{
    for (size_t key = 0; key < all->sum_count; key++)
        free(all->sums[key].columns);
    for (size_t column = 0; column < all->column_count; column++) {
        free(all->columns[column].event.name);
        free(all->columns[column].event.unit);
        free(all->columns[column].event.cause);
    }
    regions_clear(&all->keys);
    free(all->sums);
    free(all->columns);
}

struct event_sum sample_sum(const struct sample_sums *sums, size_t column)
{
    return column < sums->width ? sums->columns[column] : (struct event_sum){0};
}

void sample_sums_add(struct sample_sums *sums, size_t column, struct event_sum more)
{
    while (sums->width <= column)
        *APPEND(sums->columns, sums->width) = (struct event_sum){0};
    sums->columns[column].events += more.events;
    sums->columns[column].samples += more.samples;
    sums->columns[column].variance += more.variance;
}

double sampled_samples(const void *sums, size_t column)
{
    return sample_sum(sums, column).samples;
}

bool sampled_has_model(const struct query_table *table, const struct query_row *row, size_t model)
{
    for (size_t column = 0; column < table->column_count; column++)
        if (table->columns[column].model == model &&
            (row->key == 0 || sample_sum(row->sums, column).events > 0))
            return true;
    return false;
}
