/* inst import: from a file of counts to an ordinary result file. A reader for the file's form makes
 * a listing of what it says, whose entries are then combined and assembled into a part. */
#include "metrics/spelling.h"
#include "support/launch.h"
#include "tools/commands/import/assemble.h"
#include "tools/commands/import/forms.h"
#include "tools/commands/target.h"
#include "tools/store/store.h"
#include "tools/support/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct import {
    struct target target;
    struct listing listing;
    struct part *part;
    struct dict event_keys;
    struct error error;
};

static enum countable was_imported(void *context, const char *respelled)
{
    const struct import *import = context;
    char *key = respelled_key(respelled);
    const bool found = dict_find_text(&import->event_keys, key) != NO_INDEX;
    free(key);
    return found ? COUNTABLE_HARDWARE : COUNTABLE_NOT;
}

/* By default a report shows the events, and every ratio that they are enough for. */
static size_t describe_part(struct import *import, const char *path, uint64_t identity)
{
    const struct definitions *definitions = import->target.definitions;
    struct part *part = import->part;
    struct strings metrics = {0}, events = {0};
    struct selection *selection = selection_create(definitions, import->target.arch,
                                                   &import->target.constants, was_imported, import);
    selection->is_recorded = true;
    for (size_t i = 0; i < definitions->metric_count; i++) {
        const struct need *need = selection_need(selection, &definitions->metrics[i]);
        if (need->met && need->events.count > 1)
            strings_add(&metrics, definitions->metrics[i].naming.id);
    }
    for (size_t i = 0; i < part->event_count; i++)
        strings_add(&events, part->events[i].name);
    const struct {
        enum fact fact;
        char *value;
    } facts[] = {{FACT_LAUNCH, must_format("i%09" PRIx64, identity >> 28)},
                 {FACT_NODE, must_strdup("imported")},
                 {FACT_PROGRAM, must_strdup(path_basename(path))},
                 {FACT_PROCESSOR, must_strdup("another machine")},
                 {FACT_ARCH, must_strdup(import->target.arch)},
                 {FACT_ORIGIN, must_strdup("imported")},
                 {FACT_METHOD, must_format("imported from %s", path_basename(path))},
                 {FACT_METRICS, strings_join(&metrics, ",")},
                 {FACT_EVENTS, strings_join(&events, ",")},
                 {FACT_CONSTANTS, must_strdup("smt_on=0,threads_per_core=1")}};
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        free(part->facts[facts[i].fact]);
        part->facts[facts[i].fact] = facts[i].value;
    }
    const size_t ratios = metrics.count;
    selection_destroy(selection);
    strings_clear(&metrics);
    strings_clear(&events);
    return ratios;
}

static bool write_part(struct import *import, const char *path)
{
    struct store *store = store_create(path, &import->error);
    if (store && store_add_part(store, import->part, &import->error))
        return store_commit(store, NULL, &import->error);
    store_close(store);
    return false;
}

static bool import_file(struct import *import, const char *path, const char *output)
{
    char *text = read_text_file(path, &import->error);
    if (!text)
        return false;
    /* The same file imported twice is the same launch, and counts once. */
    const uint64_t identity =
        hash_bytes(hash_bytes(hash_bytes(HASH_START, text, strlen(text)), path, strlen(path)),
                   import->target.arch, strlen(import->target.arch));
    regions_add(&import->part->regions, -1, KIND_PROGRAM, path_basename(path), "");
    struct listing *listing = &import->listing;
    *listing =
        (struct listing){.definitions = import->target.definitions, .arch = import->target.arch};
    const bool ok =
        forms_read(listing, text, &import->error) &&
        assemble_part(import->part, &import->event_keys, listing, identity, &import->error);
    free(text);
    if (!ok)
        return fail(&import->error, "%s:%s", path, import->error.text);
    const size_t ratios = describe_part(import, path, identity);
    if (!write_part(import, output))
        return false;
    for (size_t i = 0; i < listing->skipped.count; i++)
        complain(STATUS_DONE, "skipped '%.100s', which is no count of an event",
                 listing->skipped.items[i]);
    for (size_t i = 0; i < listing->notes.count; i++)
        complain(STATUS_DONE, "%s", listing->notes.items[i]);
    printf("Imported %zu events, enough for %zu ratios%s.\n", import->part->event_count, ratios,
           import->target.is_named ? "" : "; --arch NAME may give more");
    return true;
}

enum status import_command(const struct options *options)
{
    const char *path = options->operands.items[0];
    if (!options->output || same_file(path, options->output))
        return complain(STATUS_USAGE, "inst import needs -o FILE.h5, other than its input");
    struct import import = {.part = part_create()};
    enum status status = STATUS_USAGE;
    if (target_open(&import.target, options, &import.error)) {
        import.target.arch = options->arch ? import.target.arch : ANY_ARCH;
        status = import_file(&import, path, options->output) ? STATUS_DONE : STATUS_FAILED;
    }
    listing_clear(&import.listing);
    target_close(&import.target);
    part_destroy(import.part);
    dict_clear(&import.event_keys);
    return status == STATUS_DONE ? status : complain(status, "%s", import.error.text);
}
