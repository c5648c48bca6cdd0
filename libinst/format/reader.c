/* A block whose checksum fails was torn by a kill, is being written, or is damaged. Which of these
 * cannot always be told, so the reader reports what such a block has cost, and nothing else. */
#include "format/reader.h"

#include "support/clock.h"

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
/* A block that is being written is whole a moment later. */
enum { MOST_READINGS = 3, PAUSE_NANOSECONDS = 10000000 };

/* Bytes that should be a block. The header may be anything. */
struct broken_block {
    struct block_header header;
    size_t length;
};

struct scan {
    struct journal *journal;
    const char *end;
    struct broken_block *broken;
    size_t broken_count;
    uint32_t newer_version;
};

static bool has_magic(const struct block_header *header)
{
    return memcmp(header->magic, JOURNAL_MAGIC, sizeof header->magic) == 0;
}

static bool read_header(int descriptor, off_t offset, struct block_header *header)
{
    return pread(descriptor, header, sizeof *header, offset) == sizeof *header && has_magic(header);
}

bool journal_recognize(const char *path)
{
    struct block_header header;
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
static struct snapshot *newest(struct journal *journal, const struct block_header *header)
{
    const size_t at = position_of(journal, header->process);
    if (at == journal->snapshot_count)
        return APPEND(journal->snapshots, journal->snapshot_count);
    return journal->snapshots[at].header.sequence < header->sequence ? &journal->snapshots[at]
                                                                     : NULL;
}

static bool is_known_version(uint32_t version)
{
    return version >= OLDEST_JOURNAL_VERSION && version <= JOURNAL_VERSION;
}

static bool is_whole(const struct block_header *header, const char *items, size_t room)
{
    return has_magic(header) && is_known_version(header->version) && header->size <= room &&
           header->checksum == block_checksum(header, items);
}

/* The header says whose a block is and how new, so a flipped bit there could pass the newest
 * snapshot off as an old one. The checksum tells which bit it is. */
static bool mend_header(struct block_header *header, const char *items, size_t room)
{
    unsigned char *bytes = (unsigned char *)header;
    for (size_t bit = 0; bit < 8 * sizeof *header; bit++) {
        const unsigned char mask = (unsigned char)(1U << bit % 8);
        bytes[bit / 8] ^= mask;
        if (is_whole(header, items, room))
            return true;
        bytes[bit / 8] ^= mask;
    }
    return false;
}

/* A block ends with its capacity, unless a short write has let the next one start before that. The
 * version's zero bytes keep a text in the block from passing for the next. */
static const char *block_end(const struct scan *scan, const char *block,
                             const struct block_header *header, size_t used)
{
    const bool fits = has_magic(header) && header->capacity >= used &&
                      header->capacity < (size_t)(scan->end - block);
    const char *limit = fits ? block + header->capacity : scan->end;
    const size_t start_size = offsetof(struct block_header, state);
    struct block_header start;
    for (const char *next = block + used;; next++) {
        next = memmem(next, (size_t)(limit - next), JOURNAL_MAGIC, sizeof start.magic);
        if (!next || (size_t)(limit - next) < start_size)
            return limit;
        memcpy(&start, next, start_size);
        if (is_known_version(start.version))
            return next;
    }
}

static void take_block(struct journal *journal, const struct block_header *header,
                       const char *items)
{
    struct snapshot *snapshot = header->state == BLOCK_DEFINITIONS ? NULL : newest(journal, header);
    if (snapshot)
        *snapshot = (struct snapshot){*header, items};
    if (header->state == BLOCK_DEFINITIONS && header->size && !items[header->size - 1])
        journal->definitions = items;
}

/* Returns where the next block starts. */
static const char *scan_block(struct scan *scan, const char *block)
{
    struct block_header header = {0};
    const size_t left = (size_t)(scan->end - block);
    const size_t header_size = left < sizeof header ? left : sizeof header;
    const char *items = block + header_size;
    const size_t room = left - header_size;
    memcpy(&header, block, header_size);
    if (header_size == sizeof header &&
        (is_whole(&header, items, room) || mend_header(&header, items, room))) {
        take_block(scan->journal, &header, items);
        return block_end(scan, block, &header, sizeof header + header.size);
    }
    if (has_magic(&header) && header.version > JOURNAL_VERSION)
        scan->newer_version = header.version;
    const char *next = block_end(scan, block, &header, header_size);
    *APPEND(scan->broken, scan->broken_count) =
        (struct broken_block){header, (size_t)(next - block)};
    return next;
}

/* Each process writes the definitions, so a whole copy may be there. */
static bool repeats_definitions(const struct journal *journal, const struct block_header *header)
{
    return journal->definitions &&
           is_whole(header, journal->definitions, strlen(journal->definitions) + 1);
}

/* What the block has cost, which the caller frees, or NULL if nothing worth telling. */
static char *describe_loss(const struct journal *journal, const struct broken_block *block)
{
    const struct block_header *header = &block->header;
    if (block->length < sizeof *header || !has_magic(header))
        return must_strdup("a stretch of it is damaged, and may have held newer results");
    const bool is_short =
        block->length - sizeof *header < header->size && block->length < header->capacity;
    const char *state = is_short ? "cut short" : "damaged";
    if (header->state == BLOCK_DEFINITIONS)
        return repeats_definitions(journal, header)
                   ? NULL
                   : must_format("the user's definitions are %s, and left out", state);
    const size_t at = position_of(journal, header->process);
    if (at == journal->snapshot_count)
        return must_format("the only snapshot of rank %d is %s, and left out", header->rank, state);
    /* A block that was never written to its end is what a kill or a full disk ordinarily leaves. */
    if (is_short || header->sequence <= journal->snapshots[at].header.sequence)
        return NULL;
    return must_format("the newest snapshot of rank %d is damaged or half written, so an earlier "
                       "one is shown",
                       header->rank);
}

static char *describe_losses(const struct scan *scan)
{
    char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < scan->broken_count; i++) {
        char *loss = describe_loss(scan->journal, &scan->broken[i]);
        if (loss && count++ == 0)
            first = loss;
        else
            free(loss);
    }
    if (count < 2)
        return first;
    char *all = must_format("%s; %zu blocks in all cannot be read", first, count);
    free(first);
    return all;
}

static bool scan_journal(struct journal *journal, const char *path, size_t size,
                         struct error *error)
{
    struct scan scan = {.journal = journal, .end = journal->bytes + size};
    for (const char *at = journal->bytes; at < scan.end;)
        at = scan_block(&scan, at);
    journal->loss = describe_losses(&scan);
    free(scan.broken);
    if (journal->snapshot_count)
        return true;
    if (scan.newer_version)
        return fail(error,
                    "%s has journal format %u, and this inst reads up to %d; use a newer inst",
                    path, scan.newer_version, JOURNAL_VERSION);
    if (journal->loss)
        return fail(error, "%s holds no whole snapshot: %s", path, journal->loss);
    return fail(error,
                "%s holds no whole snapshot: it is cut short, or its job has only just started",
                path);
}

static struct journal *read_once(const char *path, struct error *error)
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
    if (scan_journal(journal, path, size, error))
        return journal;
    journal_destroy(journal);
    return NULL;
}

struct journal *journal_read(const char *path, struct error *error)
{
    struct journal *journal = read_once(path, error);
    for (size_t reading = 1; journal && journal->loss && reading < MOST_READINGS; reading++) {
        clock_nap(PAUSE_NANOSECONDS);
        struct journal *again = read_once(path, error);
        if (!again)
            break;
        journal_destroy(journal);
        journal = again;
    }
    return journal;
}

void journal_destroy(struct journal *journal)
{
    if (!journal)
        return;
    free(journal->bytes);
    free(journal->snapshots);
    free(journal->loss);
    free(journal);
}

static bool all_ended(const struct journal *seen, size_t ranks)
{
    size_t distinct = 0;
    for (size_t i = 0; i < seen->snapshot_count; i++) {
        const struct block_header *header = &seen->snapshots[i].header;
        bool replaced = false, repeated = false;
        for (size_t later = i + 1; later < seen->snapshot_count; later++) {
            replaced |= seen->snapshots[later].header.pid == header->pid; /* by an exec */
            repeated |= seen->snapshots[later].header.rank == header->rank;
        }
        if (header->state != BLOCK_ENDED && !replaced)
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
    struct block_header header;
    off_t offset = 0;
    for (; seen.snapshot_count < MOST_PROCESSES && read_header(descriptor, offset, &header) &&
           header.capacity;
         offset += (off_t)header.capacity) {
        if (header.state == BLOCK_DEFINITIONS)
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
