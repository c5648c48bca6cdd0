#include "tools/store/part_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void part_column_copy(struct part_column *into, const struct part_column *from)
{
    *into = *from;
    into->name = must_strdup(from->name);
    into->unit = must_strdup(from->unit);
    into->absence = must_strdup(from->absence);
    into->doubt = must_strdup(from->doubt);
}

bool part_column_is_valid(const struct part_column *column)
{
    return column->name[0] && column->combine <= COMBINE_MIN && column->scope <= COLUMN_OF_NODE;
}

double combine(enum combination method, double first, double second)
{
    if (method == COMBINE_SUM)
        return first + second;
    return (method == COMBINE_MAX ? second > first : second < first) ? second : first;
}

void part_table_declare(struct part_table *table, const struct table *description)
{
    *table = (struct part_table){.name = must_strdup(description->name),
                                 .dimensions = description->dimensions};
    for (size_t i = 0; i < description->column_count; i++) {
        const struct column *column = &description->columns[i];
        *APPEND(table->columns, table->column_count) =
            (struct part_column){must_strdup(column->name),
                                 must_strdup(column->unit),
                                 must_strdup(column->absence ? column->absence : ""),
                                 must_strdup(column->doubt ? column->doubt : ""),
                                 column->combine,
                                 column->scope,
                                 column->inclusive,
                                 column->listed};
    }
}

void part_table_declare_like(struct part_table *table, const struct part_table *model)
{
    *table = (struct part_table){.name = must_strdup(model->name), .dimensions = model->dimensions};
    for (size_t i = 0; i < model->column_count; i++)
        part_column_copy(APPEND(table->columns, table->column_count), &model->columns[i]);
}

void part_table_clear(struct part_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        free(table->columns[i].name);
        free(table->columns[i].unit);
        free(table->columns[i].absence);
        free(table->columns[i].doubt);
    }
    free(table->name);
    free(table->columns);
    free(table->keys);
    free(table->values);
    *table = (struct part_table){0};
}

bool part_tables_are_alike(const struct part_table *first, const struct part_table *second)
{
    bool same = strcmp(first->name, second->name) == 0 && first->dimensions == second->dimensions &&
                first->column_count == second->column_count;
    for (size_t i = 0; same && i < first->column_count; i++) {
        const struct part_column *a = &first->columns[i], *b = &second->columns[i];
        same = strcmp(a->name, b->name) == 0 && strcmp(a->unit, b->unit) == 0 &&
               strcmp(a->absence, b->absence) == 0 && strcmp(a->doubt, b->doubt) == 0 &&
               a->combine == b->combine && a->scope == b->scope && a->inclusive == b->inclusive &&
               a->listed == b->listed;
    }
    return same;
}

bool part_table_has_measures(const struct part_table *table)
{
    return (table->dimensions & ~(BY(THREAD) | BY(REGION))) == 0;
}

size_t part_table_key_count(const struct part_table *table)
{
    return 1 + dimension_count(table->dimensions);
}

size_t part_table_key_of(const struct part_table *table, enum dimension dimension)
{
    const uint32_t bit = UINT32_C(1) << dimension;
    return table->dimensions & bit ? 1 + dimension_count(table->dimensions & (bit - 1)) : NO_INDEX;
}

size_t part_table_column(const struct part_table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].name, name) == 0)
            return i;
    return NO_INDEX;
}

const uint32_t *part_table_keys(const struct part_table *table, size_t row)
{
    return table->keys + row * part_table_key_count(table);
}

const double *part_table_values(const struct part_table *table, size_t row)
{
    return table->values + row * table->column_count;
}

static int compare_keys(const uint32_t *first, const uint32_t *second, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (first[i] != second[i])
            return ORDER_BY(first[i], second[i]);
    return 0;
}

/* The first row whose first `count` keys are not below these. */
static size_t lower_bound(const struct part_table *table, const uint32_t *keys, size_t count)
{
    size_t low = 0, high = table->row_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (compare_keys(part_table_keys(table, middle), keys, count) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t part_table_first_row(const struct part_table *table, size_t process)
{
    return lower_bound(table, (uint32_t[]){(uint32_t)process}, 1);
}

struct row_range part_table_rows(const struct part_table *table, const uint32_t *keys, size_t count)
{
    struct row_range rows = {lower_bound(table, keys, count), 0};
    for (rows.end = rows.first; rows.end < table->row_count; rows.end++)
        if (compare_keys(part_table_keys(table, rows.end), keys, count) != 0)
            break;
    return rows;
}

size_t part_table_find_row(const struct part_table *table, const uint32_t *keys)
{
    const size_t count = part_table_key_count(table), row = lower_bound(table, keys, count);
    return row < table->row_count && compare_keys(part_table_keys(table, row), keys, count) == 0
               ? row
               : NO_INDEX;
}

void part_table_add_row(struct part_table *table, const uint32_t *keys, const double *values)
{
    const size_t row = table->row_count++, key_count = part_table_key_count(table),
                 width = table->column_count;
    table->keys = array_grow(table->keys, row, key_count * sizeof *keys);
    table->values = array_grow(table->values, row, width * sizeof *values);
    memcpy(table->keys + row * key_count, keys, key_count * sizeof *keys);
    for (size_t i = 0; i < width; i++)
        table->values[row * width + i] = values ? values[i] : NAN;
}

static int compare_rows(const struct part_table *table, size_t first, size_t second)
{
    return compare_keys(part_table_keys(table, first), part_table_keys(table, second),
                        part_table_key_count(table));
}

static int by_keys(const void *left, const void *right, void *table)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const int order = compare_rows(table, a, b);
    return order ? order : ORDER_BY(a, b);
}

static void add_to_last_row(struct part_table *table, const double *more)
{
    double *values = table->values + (table->row_count - 1) * table->column_count;
    for (size_t i = 0; i < table->column_count; i++)
        values[i] = isnan(values[i]) || isnan(more[i])
                        ? NAN
                        : combine(table->columns[i].combine, values[i], more[i]);
}

void part_table_sort(struct part_table *table)
{
    struct part_table unsorted = *table;
    size_t *order = must_alloc(unsorted.row_count, sizeof *order);
    for (size_t i = 0; i < unsorted.row_count; i++)
        order[i] = i;
    qsort_r(order, unsorted.row_count, sizeof *order, by_keys, &unsorted);
    table->keys = NULL;
    table->values = NULL;
    table->row_count = 0;
    for (size_t i = 0; i < unsorted.row_count; i++) {
        const double *values = part_table_values(&unsorted, order[i]);
        if (i && compare_rows(&unsorted, order[i - 1], order[i]) == 0)
            add_to_last_row(table, values);
        else
            part_table_add_row(table, part_table_keys(&unsorted, order[i]), values);
    }
    free(unsorted.keys);
    free(unsorted.values);
    free(order);
}

bool part_table_is_consistent(const struct part_table *table, size_t process_count,
                              size_t region_count)
{
    const size_t region = part_table_key_of(table, DIMENSION_REGION);
    /* The name is also that of a group in HDF5. */
    bool ok = table->name[0] && table->name[0] != '.' && !strchr(table->name, '/') &&
              table->column_count > 0;
    for (size_t i = 0; ok && i < table->column_count; i++)
        ok = part_column_is_valid(&table->columns[i]) &&
             part_table_column(table, table->columns[i].name) == i;
    for (size_t row = 0; ok && row < table->row_count; row++) {
        const uint32_t *keys = part_table_keys(table, row);
        ok = keys[0] < process_count && (region == NO_INDEX || keys[region] < region_count) &&
             (row == 0 || compare_rows(table, row - 1, row) < 0);
    }
    return ok;
}
