/* A hash table from byte strings to array positions. It starts out zeroed and copies its keys. */
#ifndef INST_SUPPORT_DICT_H
#define INST_SUPPORT_DICT_H

#include "support/base.h"

struct dict {
    struct dict_slot *slots;
    size_t count, capacity;
};

/* The position stored for the key, or NO_INDEX. */
size_t dict_find(const struct dict *dict, const void *key, size_t size);
/* Where the key's position is kept, holding NO_INDEX if the key is new. Valid until the next call.
 */
size_t *dict_place(struct dict *dict, const void *key, size_t size);
size_t dict_find_text(const struct dict *dict, const char *key);
size_t *dict_place_text(struct dict *dict, const char *key);
void dict_clear(struct dict *dict);

#endif
