#include "tools/store/input_parts.h"

#include "tools/store/wait_tables.h"

#include <stdlib.h>

/* Journals are read once while they fit in about 60 MB, so a running job holds still. */
enum { MOST_KEPT_ROWS = 300000 };

void inputs_add_problem(struct inputs *inputs, char *text)
{
    strings_add_once(&inputs->problems, text);
    free(text);
}

static void record_loss(struct inputs *inputs, const char *path, const struct parts *parts)
{
    if (parts->loss)
        inputs_add_problem(inputs, must_format("%s: %s", path, parts->loss));
}

void inputs_keep_or_drop(struct inputs *inputs, struct input_file *file)
{
    record_loss(inputs, file->path, &file->recovered);
    for (size_t i = 0; i < file->recovered.count; i++)
        inputs->kept_rows += file->recovered.items[i]->row_count;
    if (inputs->kept_rows > MOST_KEPT_ROWS)
        parts_clear(&file->recovered);
}

struct store *inputs_store(struct inputs *inputs, const struct part_ref *ref)
{
    struct error error;
    if (inputs->files[ref->file].is_journal)
        return NULL;
    if (!inputs->open_store || inputs->open_file != ref->file) {
        store_close(inputs->open_store);
        inputs->open_file = ref->file;
        inputs->open_store = store_open(inputs->files[ref->file].path, &error);
        if (!inputs->open_store)
            strings_add_once(&inputs->problems, error.text);
    }
    return inputs->open_store;
}

static struct part *read_again(struct inputs *inputs, const struct part_ref *ref,
                               enum extent extent, struct error *error)
{
    const struct input_file *file = &inputs->files[ref->file];
    fail(error, "%s changed while it was being read; try again", file->path);
    if (!file->is_journal)
        return inputs_store(inputs, ref)
                   ? store_read_part(inputs->open_store, ref->part, extent, error)
                   : NULL;
    struct parts parts;
    struct part *part = NULL;
    if (parts_recover(&parts, file->path, inputs->symbols, error) && ref->part < parts.count) {
        part = parts.items[ref->part];
        parts.items[ref->part] = NULL;
    }
    record_loss(inputs, file->path, &parts);
    parts_clear(&parts);
    return part;
}

bool inputs_read_part(struct inputs *inputs, const struct part_ref *ref, enum extent extent,
                      struct opened_part *opened)
{
    const struct parts *kept = &inputs->files[ref->file].recovered;
    struct error error;
    *opened = (struct opened_part){0};
    opened->part = kept->count ? kept->items[ref->part]
                               : (opened->owned = read_again(inputs, ref, extent, &error));
    if (!opened->part) {
        strings_add_once(&inputs->problems, error.text);
        return false;
    }
    opened->included = must_alloc(opened->part->process_count, sizeof *opened->included);
    for (size_t i = 0; i < opened->part->process_count; i++)
        for (size_t k = 0; k < ref->process_count && !opened->included[i]; k++)
            opened->included[i] = ref->processes[k].id == opened->part->processes[i].record.process;
    return true;
}

void opened_part_close(struct opened_part *opened)
{
    part_with_waits_destroy(opened->with_waits);
    part_destroy(opened->owned);
    free(opened->included);
    *opened = (struct opened_part){0};
}
