#include "tools/store/table_store.h"

#include "tools/store/schema.h"

#include <stdio.h>
#include <stdlib.h>

#define TABLES "tables"

static const char *const dimension_names[DIMENSION_COUNT] = {
    "thread", "region", "interval", "site", "size", "peer", "file", "stack", "call"};

struct key_layout {
    struct dataset dataset;
    struct member_field fields[MOST_KEYS];
    char names[MOST_KEYS][sizeof "dimension_4294967295"];
};

/* A dimension that only a later version knows is kept under its number. */
static void lay_out_keys(struct key_layout *layout, uint32_t dimensions)
{
    size_t count = 1;
    layout->fields[0] = (struct member_field){"process", 0, FIELD_U32, NULL};
    for (uint32_t dimension = 0; dimension < MOST_KEYS - 1; dimension++) {
        if (!(dimensions >> dimension & 1))
            continue;
        snprintf(layout->names[count], sizeof *layout->names, "dimension_%u", dimension);
        layout->fields[count] = (struct member_field){
            dimension < DIMENSION_COUNT ? dimension_names[dimension] : layout->names[count],
            count * sizeof(uint32_t), FIELD_U32, NULL};
        count++;
    }
    layout->dataset = (struct dataset){"keys", count * sizeof(uint32_t), layout->fields, count};
}

bool tables_are_stored(hid_t group)
{
    return H5Lexists(group, TABLES, H5P_DEFAULT) != 0;
}

static bool write_table(hid_t tables, const struct part_table *table)
{
    struct key_layout keys;
    lay_out_keys(&keys, table->dimensions);
    const hid_t group = H5Gcreate2(tables, table->name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    const bool ok =
        attribute_write_number(group, "dimensions", table->dimensions) &&
        dataset_write(group, &declared_column_dataset, table->columns, table->column_count) &&
        dataset_write(group, &keys.dataset, table->keys, table->row_count) &&
        matrix_write(group, "values", H5T_NATIVE_DOUBLE, table->values, table->row_count,
                     table->column_count);
    H5Gclose(group);
    return ok;
}

bool tables_write(hid_t group, const struct part *part)
{
    const hid_t tables = H5Gcreate2(group, TABLES, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    bool ok = tables >= 0;
    for (size_t i = 0; ok && i < part->table_count; i++)
        ok = write_table(tables, &part->tables[i]);
    H5Gclose(tables);
    return ok && dataset_write(group, &label_dataset, part->labels, part->label_count);
}

struct reading {
    struct part *part;
    const char *names; /* or NULL for all */
};

static herr_t read_table(hid_t tables, const char *name, const H5L_info_t *link, void *into)
{
    (void)link;
    const struct reading *reading = into;
    struct part *part = reading->part;
    if (reading->names && !is_one_of(name, reading->names))
        return 0;
    const hid_t group = H5Gopen2(tables, name, H5P_DEFAULT);
    const int64_t dimensions = attribute_read_number(group, "dimensions");
    struct part_table *table = APPEND(part->tables, part->table_count);
    *table = (struct part_table){.name = must_strdup(name), .dimensions = (uint32_t)dimensions};
    struct key_layout keys;
    lay_out_keys(&keys, table->dimensions);
    const bool ok =
        dimensions == table->dimensions &&
        (table->columns = dataset_read(group, &declared_column_dataset, &table->column_count)) &&
        (table->keys = dataset_read(group, &keys.dataset, &table->row_count)) &&
        (table->values = matrix_read(group, "values", H5T_NATIVE_DOUBLE, table->row_count,
                                     table->column_count));
    H5Gclose(group);
    return ok ? 0 : -1;
}

bool tables_read_some(hid_t group, struct part *part, const char *names)
{
    return H5Literate_by_name(group, TABLES, H5_INDEX_NAME, H5_ITER_INC, NULL, read_table,
                              &(struct reading){part, names}, H5P_DEFAULT) >= 0;
}

bool tables_read(hid_t group, struct part *part)
{
    return tables_read_some(group, part, NULL) &&
           (part->labels = dataset_read(group, &label_dataset, &part->label_count));
}
