#include "format/writer.h"

#include "support/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { BLOCK_UNIT = 4096, FIRST_BUFFER = 64 * 1024 };

uint64_t block_checksum(const struct block_header *header, const void *items)
{
    return hash_bytes(hash_bytes(HASH_START, items, header->size), header,
                      offsetof(struct block_header, checksum));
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

static bool make_room(struct journal_writer *writer, size_t size)
{
    if (size <= writer->capacity)
        return true;
    const size_t capacity = 2 * size + FIRST_BUFFER;
    /* Not mremap, which ThreadSanitizer does not follow. */
    void *grown = map(capacity);
    if (grown == MAP_FAILED)
        return false;
    if (writer->buffer) {
        memcpy(grown, writer->buffer,
               writer->length < writer->capacity ? writer->length : writer->capacity);
        munmap(writer->buffer, writer->capacity);
    }
    writer->buffer = grown;
    writer->capacity = capacity;
    return true;
}

static void append(struct journal_writer *writer, const void *bytes, size_t size)
{
    writer->overflowed |= !make_room(writer, writer->length + size);
    if (size && !writer->overflowed)
        memcpy(writer->buffer + writer->length, bytes, size);
    writer->length += size;
}

void journal_begin(struct journal_writer *writer)
{
    writer->length = 0;
    writer->overflowed = false;
    writer->table_count = 0;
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

uint32_t journal_put_table(struct journal_writer *writer, const struct table *table)
{
    const struct table_record record = {.number = writer->table_count++,
                                        .dimensions = table->dimensions,
                                        .column_count = (uint32_t)table->column_count};
    journal_put(writer, ITEM_TABLE, &record, sizeof record, (const char *[]){table->name, NULL});
    for (uint32_t i = 0; i < record.column_count; i++) {
        const struct column *column = &table->columns[i];
        const struct column_record declared = {.table = record.number,
                                               .position = i,
                                               .combine = column->combine,
                                               .scope = column->scope,
                                               .inclusive = column->inclusive,
                                               .listed = column->listed};
        journal_put(writer, ITEM_COLUMN, &declared, sizeof declared,
                    (const char *[]){column->name, column->unit ? column->unit : "",
                                     column->absence ? column->absence : "", column->doubt, NULL});
    }
    return record.number;
}

void journal_put_label(struct journal_writer *writer, enum dimension dimension, uint32_t key,
                       const char *name)
{
    const struct label_record record = {.dimension = dimension, .key = key, .module = NO_MODULE};
    journal_put(writer, ITEM_LABEL, &record, sizeof record, (const char *[]){name, NULL});
}

void journal_put_values(struct journal_writer *writer, uint32_t number, const struct table *table,
                        const uint32_t *keys, const double *values)
{
    const size_t keys_size = dimension_count(table->dimensions) * sizeof *keys;
    const size_t values_size = table->column_count * sizeof *values;
    const size_t size = sizeof number + keys_size + values_size;
    const struct item_header item = {ITEM_VALUES, (uint16_t)size, (uint32_t)size};
    append(writer, &item, sizeof item);
    append(writer, &number, sizeof number);
    append(writer, keys, keys_size);
    append(writer, values, values_size);
}

/* `image` has the block's items, after room for the header. */
static void put_header(char *image, struct block_header header)
{
    header.checksum = block_checksum(&header, image + sizeof header);
    memcpy(image, &header, sizeof header);
}

static int why_short(int file)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    return (rlim_t)lseek(file, 0, SEEK_CUR) >= limit.rlim_cur ? EFBIG : ENOSPC;
}

/* One appending write claims the space, so no lock is needed, and a full disk shows now rather than
 * over a good snapshot. Returns the block's offset, or -1. */
static off_t append_block(int file, const char *image, uint64_t capacity)
{
    fcntl(file, F_SETFL, O_APPEND);
    const ssize_t written = write(file, image, capacity);
    const int cause = written < 0 ? errno : why_short(file);
    fcntl(file, F_SETFL, 0);
    errno = cause;
    return written == (ssize_t)capacity ? lseek(file, 0, SEEK_CUR) - written : -1;
}

static uint64_t rounded_up(uint64_t size)
{
    return (size + BLOCK_UNIT - 1) / BLOCK_UNIT * BLOCK_UNIT;
}

static bool still_at_path(const struct journal_writer *writer)
{
    struct stat status;
    return stat(writer->path, &status) == 0 && status.st_dev == writer->device &&
           status.st_ino == writer->inode;
}

static void append_definitions(const struct journal_writer *writer, int file)
{
    struct block_header header = writer->header;
    header.state = BLOCK_DEFINITIONS;
    header.size = strlen(writer->definitions) + 1;
    header.capacity = rounded_up(sizeof header + header.size);
    char *image = map(header.capacity);
    if (image == MAP_FAILED)
        return;
    memcpy(image + sizeof header, writer->definitions, header.size);
    put_header(image, header);
    append_block(file, image, header.capacity);
    munmap(image, header.capacity);
}

/* On failure the file that was open stays so. */
static bool open_anew(struct journal_writer *writer)
{
    struct stat status;
    descriptors_opening_begin();
    /* Lustre gives a file one stripe, which makes appending cheap, only if it is created so. But
     * with 9p, a descriptor that was opened to append never stops. */
    const int created = open(writer->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (created >= 0)
        close(created);
    const int32_t opened =
        descriptor_keep(open(writer->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    descriptors_opening_end();
    if (opened < 0)
        return false;
    descriptor_close(writer->descriptor);
    writer->descriptor = opened;
    const int file = descriptor_pin(opened);
    if (fstat(file, &status) == 0) {
        writer->device = status.st_dev;
        writer->inode = status.st_ino;
    }
    struct statfs system;
    writer->is_on_nfs = fstatfs(file, &system) == 0 && system.f_type == NFS_SUPER_MAGIC;
    memset(writer->blocks, 0, sizeof writer->blocks);
    if (writer->definitions)
        append_definitions(writer, file);
    descriptor_unpin(opened);
    return true;
}

static bool write_block(struct journal_writer *writer, int file)
{
    struct block_header header = writer->header;
    header.size = writer->length - sizeof header;
    header.capacity = writer->blocks[writer->next_block].capacity;
    if (header.capacity >= writer->length) {
        put_header(writer->buffer, header);
        const off_t at = writer->blocks[writer->next_block].offset;
        errno = ENOSPC;
        /* The header goes last, so that what a kill tears is a superseded snapshot. */
        return pwrite(file, writer->buffer + sizeof header, header.size,
                      at + (off_t)sizeof header) == (ssize_t)header.size &&
               pwrite(file, writer->buffer, sizeof header, at) == sizeof header;
    }
    header.capacity =
        rounded_up(header.state == BLOCK_ENDED ? writer->length : writer->length * 3 / 2);
    if (!make_room(writer, header.capacity))
        return false;
    memset(writer->buffer + writer->length, 0, header.capacity - writer->length);
    put_header(writer->buffer, header);
    const off_t offset = append_block(file, writer->buffer, header.capacity);
    if (offset >= 0) {
        writer->blocks[writer->next_block].offset = offset;
        writer->blocks[writer->next_block].capacity = header.capacity;
    }
    return offset >= 0;
}

static bool write_snapshot(struct journal_writer *writer)
{
    const int file = descriptor_pin(writer->descriptor);
    const bool ok = file >= 0 && write_block(writer, file);
    writer->next_block ^= ok;
    /* Until then NFS shows it to nobody else. */
    if (ok && writer->is_on_nfs)
        fdatasync(file);
    descriptor_unpin(writer->descriptor);
    return ok;
}

/* The program may have closed the descriptor, and a sealer may have taken the file. */
bool journal_commit(struct journal_writer *writer, enum block_state state)
{
    errno = ENOMEM;
    writer->header.state = state;
    if (writer->overflowed || (writer->descriptor < 0 && !open_anew(writer)))
        return false;
    for (int32_t attempt = 0; attempt < 3; attempt++) {
        const bool is_written = write_snapshot(writer);
        if (!is_written && errno != EBADF)
            return false;
        /* After a chroot, say, the path is out of reach but the file is as good as before. */
        if ((is_written && still_at_path(writer)) || writer->is_retired || !open_anew(writer))
            return is_written;
    }
    return false;
}

void journal_writer_clear(struct journal_writer *writer)
{
    descriptor_close(writer->descriptor);
    if (writer->buffer)
        munmap(writer->buffer, writer->capacity);
}
