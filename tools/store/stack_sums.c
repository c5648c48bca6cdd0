#include "tools/store/stack_sums.h"

#include "format/stacks.h"

#include <stdlib.h>

enum { MOST_FRAMES = 50000 };

bool table_has_stacks(const struct part_table *table)
{
    return starts_with(table->name, STACK_TABLE) && table->dimensions == (BY(REGION) | BY(STACK)) &&
           table->column_count >= STACK_COLUMNS;
}

void stack_sums_add_part(struct stack_sums *sums, const struct part *part, const bool *included)
{
    const struct part_table *table = part_find_table(part, STACK_TABLE);
    if (!table || !table_has_stacks(table) || !table->row_count)
        return;
    const struct stack_sums own = {part->frames, must_alloc(part->frames.count, sizeof(double))};
    for (size_t row = 0; row < table->row_count; row++) {
        const uint32_t *keys = part_table_keys(table, row);
        if (included[keys[0]] && keys[2] < part->frames.count)
            own.times[keys[2]] += 1e-9 * part_table_values(table, row)[STACK_WEIGHT];
    }
    stack_sums_add(sums, &own);
    free(own.times);
}

void stack_sums_add(struct stack_sums *into, const struct stack_sums *from)
{
    size_t *map = must_alloc(from->frames.count, sizeof *map);
    for (size_t i = 0; i < from->frames.count; i++) {
        const struct region *frame = &from->frames.items[i];
        size_t count = into->frames.count;
        const int32_t caller = i ? (int32_t)map[frame->parent] : -1;
        if (count < MOST_FRAMES && (i || !count))
            map[i] = regions_add(&into->frames, caller, frame->kind, frame->name, "");
        else if (i && (map[i] = regions_find(&into->frames, caller, frame->kind, frame->name)) ==
                          NO_INDEX)
            map[i] = (size_t)caller;
        if (into->frames.count > count)
            *APPEND(into->times, count) = 0;
        into->times[map[i]] += from->times[i];
    }
    free(map);
}

void stack_sums_clear(struct stack_sums *sums)
{
    regions_clear(&sums->frames);
    free(sums->times);
}
