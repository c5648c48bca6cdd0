#include "sources/io/file_names.h"

#include "core/pages.h"

#include <stdatomic.h>
#include <string.h>

enum { MOST_SINGLE_FILES = 1000, MOST_FOLDERS = 64, BUCKETS = 2048 };
_Static_assert(ANY_FILE + MOST_SINGLE_FILES + 2 * MOST_FOLDERS < MOST_FILES, "numbers must fit");

static const char *_Atomic names[MOST_FILES] = {[ANY_FILE] = "/"};
static _Atomic uint32_t last_number = ANY_FILE;
/* A hash table of numbers, with linear probing. */
static _Atomic uint16_t buckets[BUCKETS];

const char *file_name(uint32_t number)
{
    return names[number];
}

static uint16_t add_name(const char *path, size_t length, uint32_t highest)
{
    uint32_t last = last_number;
    char *copy = last < highest ? arena_alloc(length + 1) : NULL;
    if (!copy)
        return NO_FILE;
    memcpy(copy, path, length);
    while (!atomic_compare_exchange_weak(&last_number, &last, last + 1))
        if (last >= highest)
            return NO_FILE;
    names[last + 1] = copy;
    return (uint16_t)(last + 1);
}

/* The number of the path's first `length` bytes. A new one is at most `highest`, or NO_FILE. */
static uint32_t find_or_add(const char *path, size_t length, uint32_t highest)
{
    uint16_t added = NO_FILE;
    for (size_t at = hash_bytes(HASH_START, path, length);; at++) {
        uint16_t number = buckets[at % BUCKETS];
        if (!number && !added && !(added = add_name(path, length, highest)))
            return NO_FILE;
        if (!number && atomic_compare_exchange_strong(&buckets[at % BUCKETS], &number, added))
            return added;
        const char *name = names[number];
        if (strncmp(name, path, length) == 0 && !name[length])
            return number;
    }
}

/* Each level up may add half as many folders as the one below it. */
uint32_t file_number(const char *path)
{
    uint32_t highest = ANY_FILE + MOST_SINGLE_FILES, more = MOST_FOLDERS;
    for (size_t length = strlen(path); length > 1; highest += more, more /= 2) {
        const uint32_t number = find_or_add(path, length, highest);
        if (number)
            return number;
        for (length--; length > 1 && path[length - 1] != '/';)
            length--;
    }
    return ANY_FILE;
}
