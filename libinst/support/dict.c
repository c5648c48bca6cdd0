#include "support/dict.h"

#include <stdlib.h>
#include <string.h>

struct dict_slot {
    void *key;
    size_t size, position;
};

static struct dict_slot *slot_for(const struct dict *dict, const void *key, size_t size)
{
    for (size_t at = hash_bytes(HASH_START, key, size);; at++) {
        struct dict_slot *slot = &dict->slots[at & (dict->capacity - 1)];
        if (!slot->key || (slot->size == size && memcmp(slot->key, key, size) == 0))
            return slot;
    }
}

static void grow(struct dict *dict)
{
    const struct dict old = *dict;
    dict->capacity = old.capacity ? old.capacity * 2 : 16;
    dict->slots = must_alloc(dict->capacity, sizeof *dict->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *slot_for(dict, old.slots[i].key, old.slots[i].size) = old.slots[i];
    free(old.slots);
}

size_t dict_find(const struct dict *dict, const void *key, size_t size)
{
    const struct dict_slot *slot = dict->count ? slot_for(dict, key, size) : NULL;
    return slot && slot->key ? slot->position : NO_INDEX;
}

size_t *dict_place(struct dict *dict, const void *key, size_t size)
{
    if (dict->count * 2 >= dict->capacity)
        grow(dict);
    struct dict_slot *slot = slot_for(dict, key, size);
    if (!slot->key) {
        *slot = (struct dict_slot){memcpy(must_realloc(NULL, size, 1), key, size), size, NO_INDEX};
        dict->count++;
    }
    return &slot->position;
}

size_t dict_find_text(const struct dict *dict, const char *key)
{
    return dict_find(dict, key, strlen(key));
}

size_t *dict_place_text(struct dict *dict, const char *key)
{
    return dict_place(dict, key, strlen(key));
}

void dict_clear(struct dict *dict)
{
    for (size_t i = 0; i < dict->capacity; i++)
        free(dict->slots[i].key);
    free(dict->slots);
    *dict = (struct dict){0};
}
