#include "core/paths.h"

#include "core/modules.h"
#include "core/notes.h"
#include "core/pages.h"
#include "core/process.h"
#include "core/quiet.h"
#include "support/shared.h"

#include <pthread.h>
#include <string.h>

enum { BUCKETS = 2048 };

static const struct path *_Atomic *buckets;
static struct path *by_id[MAX_PATHS];
static _Atomic uint32_t count;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

uint32_t path_count(void)
{
    return count;
}

const struct path *path_at(uint32_t id)
{
    return by_id[id];
}

static struct path *add(const struct path *parent, const struct region_id *region, bool is_fold)
{
    const size_t length = region->key ? 0 : strnlen(region->name, MAX_NAME_LENGTH);
    struct path *path = arena_alloc(sizeof *path + length + 1);
    if (!path)
        return NULL;
    path->region = *region;
    if (!region->key)
        path->region.name = memcpy(path + 1, region->name, length);
    path->parent = parent;
    path->id = count;
    path->depth = parent ? parent->depth + 1 : 0;
    path->is_fold = is_fold;
    path->record = (struct path_record){parent ? parent->id : 0, region->kind, NO_MODULE,
                                        region->is_return_address, 0};
    if (!region->name)
        path->record.module = modules_find_region((uintptr_t)region->key, &path->record.offset);
    by_id[path->id] = path;
    count++;
    return path;
}

bool paths_start(void)
{
    buckets = arena_alloc(BUCKETS * sizeof *buckets);
    return buckets && add(NULL,
                          &(struct region_id){.name = path_basename(process.arguments[0]),
                                              .kind = KIND_PROGRAM},
                          false);
}

static const struct path *find(const struct path *path, const struct path *parent,
                               const struct region_id *region)
{
    for (; path; path = path->next_in_bucket)
        if (path->parent == parent && path->region.key == region->key &&
            path->region.kind == region->kind &&
            (region->key || strncmp(path->region.name, region->name, MAX_NAME_LENGTH) == 0))
            return path;
    return NULL;
}

static bool is_past_limit(const struct path *parent, const struct region_id *region)
{
    const bool is_named = region->kind == KIND_USER || region->kind == KIND_FUNCTION;
    return parent->depth >= MAX_DEPTH || count >= (is_named ? MAX_NAMED_PATHS : MAX_PLAIN_PATHS) ||
           (region->kind == KIND_USER && parent->named_children >= MAX_NAMES_PER_PARENT);
}

static const struct path *add_fold(const struct path *parent)
{
    const bool too_deep = parent->depth >= MAX_DEPTH;
    note_add(too_deep ? "regions nest more than 100 deep; the rest are in the row (deeper regions)"
                      : "there are more than 2000 names under one region or 16000 in all; the rest "
                        "are in the row (other regions)");
    const struct region_id region = {.name = too_deep ? "(deeper regions)" : "(other regions)",
                                     .kind = KIND_USER};
    if (!parent->fold)
        by_id[parent->id]->fold = add(parent, &region, true);
    return parent->fold;
}

const struct path *path_child(const struct path *parent, const struct region_id *region)
{
    const uint64_t seed = HASH_START + parent->id;
    const uint64_t hash =
        region->key ? hash_bytes(seed, &region->key, sizeof region->key)
                    : hash_bytes(seed, region->name, strnlen(region->name, MAX_NAME_LENGTH));
    const struct path *_Atomic *bucket = &buckets[hash % BUCKETS];
    const struct path *found = find(*bucket, parent, region);
    if (found)
        return found;
    if (parent->fold && is_past_limit(parent, region))
        return parent->fold;
    struct quiet saved;
    quiet_begin(&saved);
    pthread_mutex_lock(&adding);
    found = find(*bucket, parent, region);
    if (!found && is_past_limit(parent, region)) {
        found = add_fold(parent);
    } else if (!found) {
        struct path *path = add(parent, region, false);
        if (path) {
            by_id[parent->id]->named_children += region->kind == KIND_USER;
            path->next_in_bucket = *bucket;
            *bucket = path;
            found = path;
        }
    }
    pthread_mutex_unlock(&adding);
    quiet_end(&saved);
    return found;
}
