#include "tools/query/groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct grouper {
    struct query *query;
    struct query_table *table;
    enum grouping group_by;
    group_visitor visit;
    void *context;
    void *sums;             /* by key, of the node or thread that is being gathered */
    struct query_row *rows; /* for those sums */
    struct spread *spreads;
    size_t spread_count;
};

static void spread_add(struct spread *spread, struct value value, int64_t member)
{
    if (value.quality == QUALITY_UNAVAILABLE) {
        if (!spread->missing++ && !spread->count)
            spread->least = spread->most = value;
        return;
    }
    if (!spread->count || value.number < spread->least.number)
        spread->least = value;
    if (!spread->count || value.number > spread->most.number) {
        spread->most = value;
        spread->most_at = member;
    }
    spread->quality = value.quality > spread->quality ? value.quality : spread->quality;
    spread->sum += value.number;
    spread->variance += value.error * value.error;
    spread->count++;
}

/* Members are estimated independently: error = sqrt(sum of variances) / n. */
struct value spread_mean(const struct spread *spread)
{
    if (!spread->count)
        return spread->most;
    const bool lacks_some = spread->missing && spread->quality == QUALITY_EXACT;
    return (struct value){.number = spread->sum / spread->count,
                          .error = sqrt(spread->variance) / spread->count,
                          .coverage = fmin(spread->least.coverage, spread->most.coverage),
                          .quality = lacks_some ? QUALITY_ESTIMATED : spread->quality,
                          .note = spread->most.note};
}

static void add_member(struct grouper *grouper, const struct query_row *row, int64_t member)
{
    if (!grouper->spreads || row->is_empty)
        return;
    const struct quantities *quantities = query_quantities(grouper->query);
    for (size_t i = 0; i < quantities->count; i++)
        spread_add(&grouper->spreads[row->key * quantities->count + i],
                   query_value(grouper->query, row, &quantities->items[i]), member);
}

static void gather(struct grouper *grouper, const struct query_row *row)
{
    if (!row->is_empty)
        grouper->table->type->add(sums_at(grouper->table, grouper->sums, row->key), row->sums);
}

static void hand_on(struct grouper *grouper, struct group group)
{
    group.spreads = grouper->spreads;
    grouper->visit(grouper->context, &group);
    if (grouper->spreads)
        memset(grouper->spreads, 0, grouper->spread_count * sizeof *grouper->spreads);
}

static void hand_on_gathered(struct grouper *grouper, const char *node, int64_t rank,
                             const struct thread_row *thread)
{
    struct query_table *table = grouper->table;
    for (size_t key = 0; key < table->keys->count; key++)
        grouper->rows[key] =
            query_table_row(table, sums_at(table, grouper->sums, key), key, rank < 0 ? 1 : 0);
    hand_on(grouper, (struct group){node, rank, thread ? (int64_t)thread->thread : -1,
                                    grouper->rows, NULL, thread ? thread->name : NULL});
    for (size_t key = 0; key < table->keys->count; key++)
        if (!grouper->rows[key].is_empty)
            table->type->reset(table, sums_at(table, grouper->sums, key));
}

static void take_as_member(void *context, const struct rank_rows *rank)
{
    struct grouper *grouper = context;
    for (size_t key = 0; key < grouper->table->keys->count; key++) {
        add_member(grouper, &rank->rows[key], rank->rank);
        if (grouper->group_by == GROUP_BY_NODE)
            gather(grouper, &rank->rows[key]);
    }
}

static void take_as_group(void *context, const struct rank_rows *rank)
{
    struct grouper *grouper = context;
    for (size_t i = 0; i < rank->thread_row_count; i++)
        if (!(query_marks(grouper->query, &rank->threads[i].row).flags & ROW_IDLE_THREAD))
            add_member(grouper, &rank->threads[i].row, rank->threads[i].thread);
    hand_on(grouper, (struct group){rank->node, rank->rank, -1, rank->rows, NULL, NULL});
}

static void take_threads(void *context, const struct rank_rows *rank)
{
    for (size_t i = 0; i < rank->thread_row_count; i++) {
        const struct thread_row *row = &rank->threads[i];
        gather(context, &row->row);
        if (i + 1 == rank->thread_row_count || row[1].thread != row->thread)
            hand_on_gathered(context, rank->node, rank->rank, row);
    }
}

static void visit_all(struct grouper *grouper)
{
    struct query_table *table = grouper->table;
    const struct strings *nodes = &results_summary(table->results)->nodes;
    switch (grouper->group_by) {
    case GROUP_BY_JOB:
        if (grouper->spreads)
            table->type->scan(table, NULL, take_as_member, grouper);
        hand_on(grouper, (struct group){NULL, -1, -1, query_rows(grouper->query), NULL, NULL});
        break;
    case GROUP_BY_NODE:
        for (size_t node = 0; node < nodes->count; node++) {
            table->type->scan(table, nodes->items[node], take_as_member, grouper);
            hand_on_gathered(grouper, nodes->items[node], -1, NULL);
        }
        break;
    case GROUP_BY_RANK:
        table->type->scan(table, NULL, take_as_group, grouper);
        break;
    case GROUP_BY_THREAD:
        table->type->scan(table, NULL, take_threads, grouper);
        break;
    }
}

void groups_visit(struct query *query, bool with_spreads, group_visitor visit, void *context)
{
    struct query_table *table = query_table(query);
    const size_t keys = table->keys->count;
    struct grouper grouper = {.query = query,
                              .table = table,
                              .group_by = query_request(query)->group_by,
                              .visit = visit,
                              .context = context,
                              .spread_count = keys * query_quantities(query)->count};
    if (grouper.group_by == GROUP_BY_NODE || grouper.group_by == GROUP_BY_THREAD) {
        grouper.sums = sums_create(table, keys);
        grouper.rows = must_alloc(keys, sizeof *grouper.rows);
    }
    const bool has_members = grouper.group_by == GROUP_BY_JOB ? table->type->scan != NULL
                                                              : grouper.group_by != GROUP_BY_THREAD;
    if (with_spreads && has_members)
        grouper.spreads = must_alloc(grouper.spread_count, sizeof *grouper.spreads);
    visit_all(&grouper);
    sums_destroy(table, grouper.sums, keys);
    free(grouper.rows);
    free(grouper.spreads);
}

size_t group_root(const struct group *group, const struct regions *keys)
{
    for (size_t key = 1; group->rank >= 0 && regions_have_programs(keys) && key < keys->count;
         key++)
        if (!group->rows[key].is_empty)
            return key;
    return 0;
}
