#include "journal/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SLOT_UNIT = 4096, FIRST_BUFFER = 64 * 1024 };

uint64_t slot_checksum(const struct slot_header *header, const void *items)
{
    return hash_bytes(hash_bytes(HASH_START, items, header->size), header,
                      offsetof(struct slot_header, checksum));
}

void journal_writer_init(struct journal_writer *writer, const char *path, const char *definitions,
                         uint64_t process, int32_t rank)
{
    *writer = (struct journal_writer){
        .path = path,
        .definitions = definitions,
        .descriptor = -1,
        .header = {.version = JOURNAL_VERSION, .process = process, .rank = rank, .pid = getpid()}};
    memcpy(writer->header.magic, JOURNAL_MAGIC, sizeof writer->header.magic);
}

static void *map(size_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void append(struct journal_writer *writer, const void *bytes, size_t size)
{
    if (writer->length + size > writer->capacity) {
        const size_t capacity = 2 * (writer->length + size) + FIRST_BUFFER;
        void *grown = writer->buffer
                          ? mremap(writer->buffer, writer->capacity, capacity, MREMAP_MAYMOVE)
                          : map(capacity);
        if (grown == MAP_FAILED) {
            writer->overflowed = true;
            return;
        }
        writer->buffer = grown;
        writer->capacity = capacity;
    }
    if (size)
        memcpy(writer->buffer + writer->length, bytes, size);
    writer->length += size;
}

void journal_begin(struct journal_writer *writer)
{
    writer->length = 0;
    writer->overflowed = false;
    writer->header.sequence++;
    append(writer, &writer->header, sizeof writer->header);
}

void journal_put(struct journal_writer *writer, enum item_tag tag, const void *fixed,
                 size_t fixed_size, const char *const *strings)
{
    struct item_header item = {(uint16_t)tag, (uint16_t)fixed_size, (uint32_t)fixed_size};
    for (size_t i = 0; strings && strings[i]; i++)
        item.size += (uint32_t)strlen(strings[i]) + 1;
    append(writer, &item, sizeof item);
    append(writer, fixed, fixed_size);
    for (size_t i = 0; strings && strings[i]; i++)
        append(writer, strings[i], strlen(strings[i]) + 1);
}

/* One appending write claims the space, so no lock is needed, and a full disk shows now rather
 * than over a good snapshot. Returns the slot's offset, or -1. */
static off_t append_slot(const struct journal_writer *writer, struct slot_header header,
                         const void *items)
{
    char *image = map(header.capacity);
    if (image == MAP_FAILED)
        return -1;
    header.checksum = slot_checksum(&header, items);
    memcpy(image, &header, sizeof header);
    memcpy(image + sizeof header, items, header.size);
    fcntl(writer->descriptor, F_SETFL, O_APPEND);
    const ssize_t written = write(writer->descriptor, image, header.capacity);
    const int cause = written < 0 ? errno : ENOSPC;
    fcntl(writer->descriptor, F_SETFL, 0);
    munmap(image, header.capacity);
    errno = cause;
    return written == (ssize_t)header.capacity ? lseek(writer->descriptor, 0, SEEK_CUR) - written
                                               : -1;
}

static uint64_t rounded_up(uint64_t size)
{
    return (size + SLOT_UNIT - 1) / SLOT_UNIT * SLOT_UNIT;
}

static bool is_our_file(const struct journal_writer *writer, const struct stat *status)
{
    return status->st_dev == writer->device && status->st_ino == writer->inode;
}

static bool still_at_path(const struct journal_writer *writer)
{
    struct stat status;
    return stat(writer->path, &status) == 0 && is_our_file(writer, &status);
}

/* The program may have closed or reused our descriptor, and a sealer may have taken the file. */
static bool ensure_open(struct journal_writer *writer)
{
    struct stat status;
    const bool ours = writer->descriptor >= 0 && fstat(writer->descriptor, &status) == 0 &&
                      is_our_file(writer, &status);
    if (ours && still_at_path(writer))
        return true;
    if (ours)
        close(writer->descriptor);
    writer->descriptor = open(writer->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (writer->descriptor < 0 || fstat(writer->descriptor, &status) != 0)
        return false;
    writer->descriptor = descriptor_move_aside(writer->descriptor);
    writer->device = status.st_dev;
    writer->inode = status.st_ino;
    memset(writer->slots, 0, sizeof writer->slots);
    if (writer->definitions) {
        struct slot_header header = writer->header;
        header.state = SLOT_DEFINITIONS;
        header.size = strlen(writer->definitions) + 1;
        header.capacity = rounded_up(sizeof header + header.size);
        append_slot(writer, header, writer->definitions);
    }
    return true;
}

static bool write_snapshot(struct journal_writer *writer)
{
    struct slot_header header = writer->header;
    const char *items = writer->buffer + sizeof header;
    header.size = writer->length - sizeof header;
    header.capacity = writer->slots[writer->next_slot].capacity;
    if (header.capacity >= writer->length) {
        header.checksum = slot_checksum(&header, items);
        memcpy(writer->buffer, &header, sizeof header);
        errno = ENOSPC;
        return pwrite(writer->descriptor, writer->buffer, writer->length,
                      writer->slots[writer->next_slot].offset) == (ssize_t)writer->length;
    }
    header.capacity =
        rounded_up(header.state == SLOT_ENDED ? writer->length : writer->length * 3 / 2);
    const off_t offset = append_slot(writer, header, items);
    if (offset >= 0) {
        writer->slots[writer->next_slot].offset = offset;
        writer->slots[writer->next_slot].capacity = header.capacity;
    }
    return offset >= 0;
}

bool journal_commit(struct journal_writer *writer, enum slot_state state)
{
    errno = ENOMEM;
    writer->header.state = state;
    for (int32_t attempt = 0; attempt < 3 && !writer->overflowed; attempt++) {
        if (!ensure_open(writer) || !write_snapshot(writer))
            return false;
        writer->next_slot ^= 1;
        /* Closing any descriptor of a file sends it to an NFS server, where others can read it. */
        close(fcntl(writer->descriptor, F_DUPFD_CLOEXEC, writer->descriptor));
        if (still_at_path(writer))
            return true;
    }
    return false;
}
