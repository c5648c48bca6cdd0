/* How a result describes itself. A source declares a table of named columns, and the journal, HDF5,
 * merging and reports carry it from that description alone. */
#ifndef INST_FORMAT_TABLES_H
#define INST_FORMAT_TABLES_H

#include "support/base.h"

/* These numbers are stored. */
enum combination { COMBINE_SUM, COMBINE_MAX, COMBINE_MIN };
enum column_scope {
    COLUMN_OF_THREAD,
    COLUMN_OF_PROCESS,
    COLUMN_OF_NODE, /* every process of a node may give it, and it counts once */
};
enum dimension {
    DIMENSION_THREAD,
    DIMENSION_REGION,
    DIMENSION_INTERVAL,
    DIMENSION_SITE,
    DIMENSION_SIZE,
    DIMENSION_PEER,
    DIMENSION_FILE,
    DIMENSION_STACK,
    DIMENSION_CALL, /* one collective call, by a number that all who made it share */
    DIMENSION_COUNT,
};
#define BY(dimension) (UINT32_C(1) << DIMENSION_##dimension)

struct column {
    const char *name, *unit;
    enum combination combine; /* over threads and ranks */
    enum column_scope scope;
    /* A source gives each region's own value. If this is set, readers add its children's. */
    bool inclusive;
    /* Whether CSV and JSON have it unasked, on the rows that have a value. */
    bool listed;
    /* Why a row would have no value. Without it, an inclusive sum is 0 in a region with no row. */
    const char *absence;
    const char *doubt; /* NULL, or why its values are estimates */
};

/* A row has a key for each dimension, in the order of the enumeration, and a value for each column.
 * Without a region it belongs to the program's row; without a thread, to the whole process. */
struct table {
    const char *name;
    uint32_t dimensions; /* BY(THREAD) | BY(REGION), say */
    const struct column *columns;
    size_t column_count;
};

/* Defines the table of this name, given its dimensions and then its columns. */
#define DEFINE_TABLE(id, keys, ...)                                                                \
    static const struct column id##_columns[] = {__VA_ARGS__};                                     \
    const struct table id = {#id, keys, id##_columns, COUNT_OF(id##_columns)}

static inline size_t dimension_count(uint32_t dimensions)
{
    return (size_t)__builtin_popcount(dimensions);
}

#endif
