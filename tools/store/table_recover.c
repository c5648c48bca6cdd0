#include "tools/store/table_recover.h"

#include <stdlib.h>
#include <string.h>

/* As many as fit in an item. */
enum { MOST_COLUMNS = UINT16_MAX / sizeof(double) };

struct declaration {
    uint32_t number;
    struct part_table table;
    bool is_sound;
};

struct declarations {
    struct declaration *items;
    size_t count;
};

static size_t position_of(const struct declarations *all, uint32_t number)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].number == number)
            return i;
    return NO_INDEX;
}

static void add_table(struct declarations *all, const struct item *item)
{
    struct table_record record;
    item_copy(item, 0, &record, sizeof record);
    const size_t width = record.column_count <= MOST_COLUMNS ? record.column_count : 0;
    *APPEND(all->items, all->count) =
        (struct declaration){.number = record.number,
                             .table = {.name = must_strdup(item->strings[0]),
                                       .dimensions = record.dimensions,
                                       .columns = must_alloc(width, sizeof(struct part_column)),
                                       .column_count = width}};
}

static void add_column(const struct declarations *all, const struct item *item)
{
    struct column_record record;
    item_copy(item, 0, &record, sizeof record);
    const size_t at = position_of(all, record.table);
    if (at == NO_INDEX || record.position >= all->items[at].table.column_count)
        return;
    struct part_column *column = &all->items[at].table.columns[record.position];
    if (!column->name)
        *column = (struct part_column){must_strdup(item->strings[0]),
                                       must_strdup(item->strings[1]),
                                       must_strdup(item->strings[2]),
                                       must_strdup(item->strings[3]),
                                       record.combine,
                                       record.scope,
                                       record.inclusive != 0,
                                       record.listed != 0};
}

static bool is_sound(const struct part_table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (!table->columns[i].name)
            return false;
    return part_table_is_consistent(table, 0, 0);
}

static int by_name(const void *left, const void *right)
{
    const struct declaration *a = left, *b = right;
    const int order = strcmp(a->table.name, b->table.name);
    return order ? order : ORDER_BY(a->number, b->number);
}

static struct declarations read_declarations(const struct snapshot *snapshot)
{
    struct declarations all = {0};
    struct item item;
    for (size_t cursor = 0; snapshot_next(snapshot, &cursor, &item);)
        if (item.tag == ITEM_TABLE)
            add_table(&all, &item);
    if (!all.count)
        return all;
    for (size_t cursor = 0; snapshot_next(snapshot, &cursor, &item);)
        if (item.tag == ITEM_COLUMN)
            add_column(&all, &item);
    qsort(all.items, all.count, sizeof *all.items, by_name);
    for (size_t i = 0; i < all.count; i++)
        all.items[i].is_sound =
            is_sound(&all.items[i].table) &&
            (i == 0 || strcmp(all.items[i - 1].table.name, all.items[i].table.name) != 0);
    return all;
}

static void declarations_clear(struct declarations *all)
{
    for (size_t i = 0; i < all->count; i++)
        part_table_clear(&all->items[i].table);
    free(all->items);
}

void tables_recover_declarations(struct part *part, const struct snapshot *snapshot)
{
    struct declarations all = read_declarations(snapshot);
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].is_sound)
            part_table_declare_like(APPEND(part->tables, part->table_count), &all.items[i].table);
    declarations_clear(&all);
}

/* What a filtered function did goes to its caller, as its samples do. */
static void add_row(const struct naming *naming, struct part_table *table, const struct item *item)
{
    uint32_t keys[MOST_KEYS];
    const size_t keys_size = part_table_key_count(table) * sizeof *keys,
                 values_size = table->column_count * sizeof(double),
                 region = part_table_key_of(table, DIMENSION_REGION),
                 stack = part_table_key_of(table, DIMENSION_STACK);
    item_copy(item, 0, keys, keys_size);
    if (item->fixed_size < keys_size + values_size ||
        (region != NO_INDEX && keys[region] >= naming->path_count) ||
        (stack != NO_INDEX && naming->frame_count && keys[stack] >= naming->frame_count))
        return;
    keys[0] = (uint32_t)naming->part->process_count - 1;
    if (region != NO_INDEX)
        keys[region] = naming->paths[keys[region]].region;
    if (stack != NO_INDEX && naming->frame_count)
        keys[stack] = naming->frames[keys[stack]];
    part_table_add_row(table, keys, NULL);
    item_copy(item, keys_size, table->values + (table->row_count - 1) * table->column_count,
              values_size);
}

void tables_recover_rows(struct naming *naming, const struct snapshot *snapshot)
{
    struct declarations all = read_declarations(snapshot);
    struct item item;
    for (size_t cursor = 0; snapshot_next(snapshot, &cursor, &item);) {
        if (item.tag != ITEM_VALUES)
            continue;
        uint32_t number;
        item_copy(&item, 0, &number, sizeof number);
        const size_t at = position_of(&all, number);
        if (at != NO_INDEX && all.items[at].is_sound)
            add_row(naming, part_find_table(naming->part, all.items[at].table.name), &item);
    }
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].is_sound)
            continue;
        char *note = must_format("the table '%s' is declared wrongly or twice, and left out",
                                 all.items[i].table.name);
        strings_add_once(&naming->notes, note);
        free(note);
    }
    declarations_clear(&all);
}
