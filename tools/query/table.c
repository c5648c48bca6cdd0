#include "tools/query/table.h"

#include <stdlib.h>

struct query_table *query_table_open(struct results *results, const struct query_request *request,
                                     struct error *error)
{
    struct query_table *table = must_alloc(1, sizeof *table);
    *table = (struct query_table){.type = request->table, .results = results};
    if (request->group_by != GROUP_BY_JOB && !table->type->scan)
        fail(error, "this table is only known for the whole job");
    else if (table->type->open(table, request, error))
        return table;
    query_table_close(table);
    return NULL;
}

void query_table_close(struct query_table *table)
{
    if (!table)
        return;
    if (table->state && table->type->close)
        table->type->close(table);
    strings_clear(&table->notes);
    free(table->wanted);
    free(table);
}

struct query_row query_table_row(struct query_table *table, const void *sums, size_t key,
                                 size_t nodes)
{
    return (struct query_row){sums, key, nodes, ++table->rows_made,
                              table->type->is_empty && table->type->is_empty(sums)};
}

void *sums_at(const struct query_table *table, void *sums, size_t index)
{
    return (char *)sums + index * table->type->sums_size;
}

void *sums_create(const struct query_table *table, size_t count)
{
    void *sums = must_alloc(count, table->type->sums_size);
    for (size_t i = 0; i < count; i++)
        table->type->reset(table, sums_at(table, sums, i));
    return sums;
}

void sums_destroy(const struct query_table *table, void *sums, size_t count)
{
    for (size_t i = 0; sums && i < count; i++)
        table->type->release(sums_at(table, sums, i));
    free(sums);
}
