/* Result files in HDF5. A file is a list of parts, and a merged one also has a summary of each
 * launch. It is written under a hidden name, gets a checksum, and is never changed afterwards. */
#ifndef INST_TOOLS_STORE_STORE_H
#define INST_TOOLS_STORE_STORE_H

#include "tools/store/summary.h"

struct store;

/* Whether the file starts like an HDF5 file. */
bool store_recognize(const char *path);
/* Fails if the file does not match its checksum. One without is read in a child process. */
struct store *store_open(const char *path, struct error *error);
/* Writes to a hidden file beside `path`, until store_commit() gives it its name. */
struct store *store_create(const char *path, struct error *error);
/* Closes the store; an uncommitted new file is removed. */
void store_close(struct store *store);
/* Starts sending what has been added to the disk, so that committing has less to wait for. */
void store_start_writing(struct store *store);
/* Closes a new file and moves it into place. With `instead`, an existing file is kept and that
 * name is used. */
bool store_commit(struct store *store, const char *instead, struct error *error);

size_t store_part_count(const struct store *store);
/* How much of a part is read. Each has what the one before has. */
enum extent {
    EXTENT_INDEX,  /* the facts and processes */
    EXTENT_SURVEY, /* the regions, and the tables for a survey */
    EXTENT_WHOLE,
};
struct part *store_read_part(struct store *store, size_t index, enum extent extent,
                             struct error *error);
bool store_add_part(struct store *store, const struct part *part, struct error *error);
/* Copies the part as it is stored, without decompressing it. Fails if `from` has no checksum. */
bool store_copy_part(struct store *store, struct store *from, size_t index, struct error *error);

/* A merged file keeps each launch's summary, so that it opens at once. */
bool store_is_merged(const struct store *store);
bool store_add_summary(struct store *store, const struct summary *summary, struct error *error);
/* NULL past the last one, or if this version of inst has to work it out again. */
struct summary *store_read_summary(struct store *store, size_t index);
/* What sealing or merging could not read, one per line. The caller frees the text. */
char *store_read_problems(const struct store *store);
bool store_write_problems(struct store *store, const char *problems);

#endif
