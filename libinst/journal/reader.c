#include "journal/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A journal of more stays unsealed. */
enum { MOST_PROCESSES = 16384 };

static bool read_header(int descriptor, off_t offset, struct slot_header *header)
{
    return pread(descriptor, header, sizeof *header, offset) == sizeof *header &&
           memcmp(header->magic, JOURNAL_MAGIC, sizeof header->magic) == 0;
}

bool journal_recognize(const char *path)
{
    struct slot_header header;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const bool is_journal = read_header(descriptor, 0, &header);
    close(descriptor);
    return is_journal;
}

/* One past the last for a process that is not there. */
static size_t position_of(const struct journal *journal, uint64_t process)
{
    size_t at = 0;
    while (at < journal->snapshot_count && journal->snapshots[at].header.process != process)
        at++;
    return at;
}

/* Returns the process's entry if this header is its newest so far. */
static struct snapshot *newest(struct journal *journal, const struct slot_header *header)
{
    const size_t at = position_of(journal, header->process);
    if (at == journal->snapshot_count)
        return APPEND(journal->snapshots, journal->snapshot_count);
    return journal->snapshots[at].header.sequence < header->sequence ? &journal->snapshots[at]
                                                                     : NULL;
}

/* Slots are found by their magic, not by their lengths, which a short write would falsify. */
static bool scan(struct journal *journal, const char *path, size_t size, struct error *error)
{
    const char *end = journal->bytes + size;
    struct slot_header header;
    uint32_t newer_version = 0;
    for (const char *at = journal->bytes;
         (at = memmem(at, (size_t)(end - at), JOURNAL_MAGIC, sizeof header.magic)) &&
         (size_t)(end - at) >= sizeof header;) {
        memcpy(&header, at, sizeof header);
        const char *items = at + sizeof header;
        if (header.version > JOURNAL_VERSION)
            newer_version = header.version;
        if (header.version != JOURNAL_VERSION || header.size > (size_t)(end - items) ||
            header.checksum != slot_checksum(&header, items)) {
            at++;
            continue;
        }
        at = items + header.size;
        struct snapshot *snapshot =
            header.state == SLOT_DEFINITIONS ? NULL : newest(journal, &header);
        if (snapshot)
            *snapshot = (struct snapshot){header, items};
        if (header.state == SLOT_DEFINITIONS && header.size && !at[-1])
            journal->definitions = items;
    }
    if (journal->snapshot_count)
        return true;
    if (newer_version)
        return fail(error,
                    "%s has journal format %u, and this inst reads up to %d; use a newer inst",
                    path, newer_version, JOURNAL_VERSION);
    return fail(error,
                "%s holds no whole snapshot: it is cut short, or its job has only just started",
                path);
}

struct journal *journal_read(const char *path, struct error *error)
{
    struct stat status;
    FILE *file = fopen(path, "rbe");
    if (!file || fstat(fileno(file), &status) != 0) {
        fail(error, "%s: %s", path, strerror(errno));
        if (file)
            fclose(file);
        return NULL;
    }
    struct journal *journal = must_alloc(1, sizeof *journal);
    journal->bytes = must_realloc(NULL, (size_t)status.st_size, 1);
    const size_t size = fread(journal->bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    if (scan(journal, path, size, error))
        return journal;
    journal_destroy(journal);
    return NULL;
}

void journal_destroy(struct journal *journal)
{
    if (!journal)
        return;
    free(journal->bytes);
    free(journal->snapshots);
    free(journal);
}

static bool all_ended(const struct journal *seen, size_t ranks)
{
    size_t distinct = 0;
    for (size_t i = 0; i < seen->snapshot_count; i++) {
        const struct slot_header *header = &seen->snapshots[i].header;
        bool replaced = false, repeated = false;
        for (size_t later = i + 1; later < seen->snapshot_count; later++) {
            replaced |= seen->snapshots[later].header.pid == header->pid; /* by an exec */
            repeated |= seen->snapshots[later].header.rank == header->rank;
        }
        if (header->state != SLOT_ENDED && !replaced)
            return false;
        distinct += !repeated;
    }
    return distinct && distinct >= ranks;
}

bool journal_is_complete(const char *path, size_t ranks)
{
    const size_t size = MOST_PROCESSES * sizeof(struct snapshot);
    struct journal seen = {
        .snapshots = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    if (seen.snapshots == MAP_FAILED)
        return false;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct slot_header header;
    off_t offset = 0;
    for (; seen.snapshot_count < MOST_PROCESSES && read_header(descriptor, offset, &header) &&
           header.capacity;
         offset += (off_t)header.capacity) {
        if (header.state == SLOT_DEFINITIONS)
            continue;
        const size_t at = position_of(&seen, header.process);
        seen.snapshot_count += at == seen.snapshot_count;
        if (header.sequence > seen.snapshots[at].header.sequence)
            seen.snapshots[at].header = header;
    }
    const bool complete = offset == lseek(descriptor, 0, SEEK_END) && all_ended(&seen, ranks);
    close(descriptor);
    munmap(seen.snapshots, size);
    return complete;
}

bool snapshot_next(const struct snapshot *snapshot, size_t *cursor, struct item *item)
{
    struct item_header header;
    if (*cursor + sizeof header > snapshot->header.size)
        return false;
    memcpy(&header, snapshot->items + *cursor, sizeof header);
    const char *at = snapshot->items + *cursor + sizeof header;
    *cursor += sizeof header + header.size;
    if (*cursor > snapshot->header.size || header.fixed_size > header.size)
        return false;
    *item = (struct item){.tag = header.tag, .fixed = at, .fixed_size = header.fixed_size};
    const char *end = at + header.size;
    at += header.fixed_size;
    for (size_t i = 0; i < MAX_ITEM_STRINGS; i++) {
        const char *stop = memchr(at, '\0', (size_t)(end - at));
        item->strings[i] = stop ? at : "";
        at = stop ? stop + 1 : end;
    }
    return true;
}

void item_copy(const struct item *item, size_t offset, void *into, size_t size)
{
    memset(into, 0, size);
    if (offset < item->fixed_size)
        memcpy(into, item->fixed + offset,
               size < item->fixed_size - offset ? size : item->fixed_size - offset);
}
