#include "tools/views/html/stack_data.h"

#include "tools/query/remarks.h"
#include "tools/query/stack_table.h"
#include "tools/views/writer.h"

#include <stdlib.h>

enum { MOST_FRAMES = 2000 };

struct frames {
    json_t *array, *functions;
    struct dict function_index;
};

static size_t add_frame(struct frames *frames, size_t caller, const char *label, const char *name)
{
    size_t *function = dict_place_text(&frames->function_index, name);
    if (*function == NO_INDEX) {
        *function = json_array_size(frames->functions);
        json_array_append_new(frames->functions, json_pack("{so so}", "label", name_to_json(label),
                                                           "name", name_to_json(name)));
    }
    json_array_append_new(frames->array,
                          json_pack("[I I]", (json_int_t)caller, (json_int_t)*function));
    return json_array_size(frames->array) - 1;
}

/* By key, the frame that gets its time. The callees that are too small share one, so that their
 * time is not taken for their caller's own. The caller frees the array. */
static size_t *choose_frames(struct query *query, struct frames *frames)
{
    const struct regions *keys = query_keys(query);
    size_t *order = keys_by_value(query, query_first_event(query)),
           *positions = must_alloc(keys->count, sizeof *positions),
           *others = must_alloc(keys->count, sizeof *others);
    bool *is_kept = must_alloc(keys->count, sizeof *is_kept);
    is_kept[0] = true;
    for (size_t i = 0; i + 1 < keys->count && i < MOST_FRAMES; i++)
        for (size_t key = order[i]; !is_kept[key]; key = (size_t)keys->items[key].parent)
            is_kept[key] = true;
    add_frame(frames, 0, query_label(query, 0), "");
    for (size_t key = 1; key < keys->count; key++) {
        const size_t caller = (size_t)keys->items[key].parent;
        if (!is_kept[key] && is_kept[caller] && !others[caller])
            others[caller] = add_frame(frames, positions[caller], "[others]", "[others]");
        positions[key] = is_kept[key]      ? add_frame(frames, positions[caller],
                                                       query_label(query, key), keys->items[key].name)
                         : is_kept[caller] ? others[caller]
                                           : positions[caller];
    }
    free(is_kept);
    free(others);
    free(order);
    return positions;
}

json_t *stacks_to_json(struct sheet *sheet)
{
    struct breakdown breakdown;
    json_t *json = NULL;
    struct query *query =
        sheet_query(sheet, request_for_stacks(query_request(sheet->query), &table_of_stacks),
                    &breakdown, &json);
    if (!query)
        return json;
    struct frames frames = {json_array(), json_array(), {0}};
    struct strings names = {0}, remarks = {0};
    size_t *positions = choose_frames(query, &frames);
    strings_split(&names, "self variance", " ");
    remarks_on_table(query, &remarks);
    json = json_pack("{so so so so}", "frames", frames.array, "functions", frames.functions,
                     "remarks", remarks_to_json(&remarks), "breakdown",
                     breakdown_to_json(sheet, &breakdown, positions, &names));
    dict_clear(&frames.function_index);
    strings_clear(&names);
    free(positions);
    query_close(query);
    return json;
}
