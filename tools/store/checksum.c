#include "tools/store/checksum.h"

#include "support/dict.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TRAILER_MAGIC "INSTCSUM"
/* The superblock that inst writes, of version 2, says at this offset where HDF5's bytes end. */
enum { HDF5_END_OFFSET = 28, BLOCK_BYTES = 256 * 1024 };

struct trailer {
    char magic[8];
    uint64_t hash; /* of all before the trailer */
};

static bool hash_file(int descriptor, off_t size, uint64_t *hash)
{
    char *block = must_realloc(NULL, BLOCK_BYTES, 1);
    bool ok = true;
    *hash = HASH_START;
    for (off_t at = 0; ok && at < size; at += BLOCK_BYTES) {
        const size_t length = size - at < BLOCK_BYTES ? (size_t)(size - at) : BLOCK_BYTES;
        ok = pread(descriptor, block, length, at) == (ssize_t)length;
        if (ok)
            *hash = hash_bytes(*hash, block, length);
    }
    free(block);
    return ok;
}

bool checksum_append(int descriptor)
{
    struct trailer trailer;
    memcpy(trailer.magic, TRAILER_MAGIC, sizeof trailer.magic);
    const off_t size = lseek(descriptor, 0, SEEK_END);
    if (size < 0 || !hash_file(descriptor, size, &trailer.hash))
        return false;
    errno = ENOSPC; /* for a short write */
    return pwrite(descriptor, &trailer, sizeof trailer, size) == sizeof trailer;
}

/* Either of two signs will do, so that damage to one does not turn checking off. */
static bool read_trailer(int descriptor, off_t offset, struct trailer *trailer)
{
    int64_t end;
    return pread(descriptor, trailer, sizeof *trailer, offset) == sizeof *trailer &&
           (memcmp(trailer->magic, TRAILER_MAGIC, sizeof trailer->magic) == 0 ||
            (pread(descriptor, &end, sizeof end, HDF5_END_OFFSET) == sizeof end && end == offset));
}

enum checksum checksum_verify(int descriptor)
{
    /* A merged file may be opened once for each of its parts. */
    static struct dict passed;
    struct stat status;
    struct trailer trailer;
    if (fstat(descriptor, &status) != 0)
        return CHECKSUM_FAILS;
    const off_t size = status.st_size - (off_t)sizeof trailer;
    if (!read_trailer(descriptor, size, &trailer))
        return CHECKSUM_ABSENT;
    const uint64_t key[] = {status.st_dev, status.st_ino, (uint64_t)status.st_ctim.tv_sec,
                            (uint64_t)status.st_ctim.tv_nsec, trailer.hash};
    uint64_t hash;
    if (dict_find(&passed, key, sizeof key) == NO_INDEX &&
        (!hash_file(descriptor, size, &hash) || hash != trailer.hash))
        return CHECKSUM_FAILS;
    *dict_place(&passed, key, sizeof key) = 0;
    return CHECKSUM_HOLDS;
}
