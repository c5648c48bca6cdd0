/* A table that a source declared, with the rows of all of a part's processes.
 *
 * Nothing here knows any table by name. A row has keys and a value for each column. The first key
 * is the process's position in the part, and the others are the table's dimensions, in the order of
 * their enumeration. A region's or a stack's key is its position in the part; any other key is as
 * the source gave it. Rows are sorted by their keys, and no two have the same. */
#ifndef INST_TOOLS_STORE_PART_TABLE_H
#define INST_TOOLS_STORE_PART_TABLE_H

#include "format/tables.h"

enum { MOST_KEYS = 1 + 32 };

/* A `struct column` that owns its strings. */
struct part_column {
    char *name, *unit, *absence, *doubt;
    uint32_t combine, scope, inclusive, listed;
};

struct part_table {
    char *name;
    uint32_t dimensions;
    struct part_column *columns;
    size_t column_count, row_count;
    uint32_t *keys;
    double *values; /* NaN where unknown */
};

void part_column_copy(struct part_column *into, const struct part_column *from);
/* Whether its ways of combining are known ones. */
bool part_column_is_valid(const struct part_column *column);
/* Combines two numbers, neither of which is NaN. */
double combine(enum combination method, double first, double second);

/* These make a table without rows. */
void part_table_declare(struct part_table *table, const struct table *description);
void part_table_declare_like(struct part_table *table, const struct part_table *model);
void part_table_clear(struct part_table *table);
bool part_tables_are_alike(const struct part_table *first, const struct part_table *second);
/* Whether it has no dimensions but thread and region, which makes its columns measures. */
bool part_table_has_measures(const struct part_table *table);

size_t part_table_key_count(const struct part_table *table);
/* Where a row's keys have the dimension, or NO_INDEX. */
size_t part_table_key_of(const struct part_table *table, enum dimension dimension);
/* The column's position, or NO_INDEX. */
size_t part_table_column(const struct part_table *table, const char *name);
const uint32_t *part_table_keys(const struct part_table *table, size_t row);
const double *part_table_values(const struct part_table *table, size_t row);
/* A process's rows run from its first to the first of the next position. */
size_t part_table_first_row(const struct part_table *table, size_t process);
/* The rows that begin with these `count` keys. */
struct row_range {
    size_t first, end;
};
struct row_range part_table_rows(const struct part_table *table, const uint32_t *keys,
                                 size_t count);
/* The row with these keys, or NO_INDEX. */
size_t part_table_find_row(const struct part_table *table, const uint32_t *keys);

/* Without `values`, all are unknown. Call part_table_sort() after adding rows out of order. */
void part_table_add_row(struct part_table *table, const uint32_t *keys, const double *values);
/* Rows with the same keys become one, combined as their columns say. */
void part_table_sort(struct part_table *table);
bool part_table_is_consistent(const struct part_table *table, size_t process_count,
                              size_t region_count);

#endif
