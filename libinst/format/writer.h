/* Writes one process's snapshots. Everything here is safe in a signal handler, for one caller at
 * a time, who must block SIGXFSZ. */
#ifndef INST_FORMAT_WRITER_H
#define INST_FORMAT_WRITER_H

#include "format/layout.h"
#include "format/tables.h"

#include <stdatomic.h>

struct journal_writer {
    const char *path;
    const char *definitions; /* or NULL */
    struct block_header header;
    int32_t descriptor;     /* a handle, or -1 */
    atomic_bool is_retired; /* another writer has ended the run, so no new file is to be started */
    dev_t device;
    ino_t inode;
    struct {
        off_t offset;
        uint64_t capacity;
    } blocks[2];
    size_t next_block;
    char *buffer;
    size_t length, capacity;
    uint32_t table_count; /* in this snapshot */
    bool overflowed, is_on_nfs;
};

/* The strings must outlive the writer. */
void journal_writer_init(struct journal_writer *writer, const char *path, const char *definitions,
                         uint64_t process, int32_t rank);
void journal_writer_clear(struct journal_writer *writer);
void journal_begin(struct journal_writer *writer);
/* `strings` ends with NULL, or is NULL. */
void journal_put(struct journal_writer *writer, enum item_tag tag, const void *fixed,
                 size_t fixed_size, const char *const *strings);
/* Declares a table in this snapshot, and returns its number. */
uint32_t journal_put_table(struct journal_writer *writer, const struct table *table);
/* Adds a row to the table of that number: a key for each dimension, and a value or NaN for each
 * column. A region's key is its path's number, and a thread's the number that reports show. */
void journal_put_values(struct journal_writer *writer, uint32_t number, const struct table *table,
                        const uint32_t *keys, const double *values);
/* Names a key of this process, such as a file's, in all tables with that dimension. */
void journal_put_label(struct journal_writer *writer, enum dimension dimension, uint32_t key,
                       const char *name);
/* Writes the items since journal_begin(). On failure errno is set, and earlier snapshots are whole.
 */
bool journal_commit(struct journal_writer *writer, enum block_state state);

#endif
