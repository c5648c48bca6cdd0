#include "tools/store/input_parts.h"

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

struct store *inputs_store(struct inputs *inputs, const struct share *share)
{
    struct error error;
    if (inputs->files[share->file].is_journal)
        return NULL;
    if (!inputs->open_store || inputs->open_file != share->file) {
        store_close(inputs->open_store);
        inputs->open_file = share->file;
        inputs->open_store = store_open(inputs->files[share->file].path, &error);
        if (!inputs->open_store)
            strings_add_once(&inputs->problems, error.text);
    }
    return inputs->open_store;
}

static struct part *read_again(struct inputs *inputs, const struct share *share,
                               struct error *error)
{
    const struct input_file *file = &inputs->files[share->file];
    fail(error, "%s changed while it was being read; try again", file->path);
    if (!file->is_journal)
        return inputs_store(inputs, share)
                   ? store_read_part(inputs->open_store, share->part, true, error)
                   : NULL;
    struct parts parts;
    struct part *part = NULL;
    if (parts_recover(&parts, file->path, inputs->symbols, error) && share->part < parts.count) {
        part = parts.items[share->part];
        parts.items[share->part] = NULL;
    }
    record_loss(inputs, file->path, &parts);
    parts_clear(&parts);
    return part;
}

bool inputs_read_part(struct inputs *inputs, const struct share *share, struct loan *loan)
{
    const struct parts *kept = &inputs->files[share->file].recovered;
    struct error error;
    *loan = (struct loan){0};
    loan->part =
        kept->count ? kept->items[share->part] : (loan->owned = read_again(inputs, share, &error));
    if (!loan->part) {
        strings_add_once(&inputs->problems, error.text);
        return false;
    }
    loan->included = must_alloc(loan->part->process_count, sizeof *loan->included);
    for (size_t i = 0; i < loan->part->process_count; i++)
        for (size_t k = 0; k < share->process_count && !loan->included[i]; k++)
            loan->included[i] = share->processes[k].id == loan->part->processes[i].record.process;
    return true;
}

void loan_return(struct loan *loan)
{
    part_destroy(loan->owned);
    free(loan->included);
    *loan = (struct loan){0};
}
