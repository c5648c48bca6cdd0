/* Reads a journal, whole or torn, while it is being written or after. */
#ifndef INST_FORMAT_READER_H
#define INST_FORMAT_READER_H

#include "format/layout.h"

struct snapshot {
    struct block_header header;
    const char *items;
};

struct journal {
    char *bytes;
    struct snapshot *snapshots; /* each process's newest whole one */
    size_t snapshot_count;
    const char *definitions; /* or NULL */
    char *loss;              /* what its unreadable blocks have cost, for the user; or NULL */
};

/* Whether the file starts like a journal. */
bool journal_recognize(const char *path);
struct journal *journal_read(const char *path, struct error *error);
void journal_destroy(struct journal *journal);
/* Whether at least `ranks` ranks have written, and every process has ended. Reads headers only, and
 * is safe in a signal handler. */
bool journal_is_complete(const char *path, size_t ranks);

enum { MAX_ITEM_STRINGS = 4 };
struct item {
    enum item_tag tag;
    const char *fixed;
    size_t fixed_size;
    const char *strings[MAX_ITEM_STRINGS]; /* "" where there are fewer */
};

/* `cursor` starts at 0. */
bool snapshot_next(const struct snapshot *snapshot, size_t *cursor, struct item *item);
/* Copies part of the item's fixed bytes; what the item is too short for is zeroed. */
void item_copy(const struct item *item, size_t offset, void *into, size_t size);

#endif
