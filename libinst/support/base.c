#include "support/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

void (*out_of_memory_hook)(void);

bool fail(struct error *error, const char *format, ...)
{
    /* Formatted apart, so that a message can quote the one it replaces. */
    struct error fresh;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    va_end(arguments);
    *error = fresh;
    return false;
}

static void *checked(void *memory)
{
    if (memory)
        return memory;
    if (out_of_memory_hook)
        out_of_memory_hook();
    fputs("inst: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

void *must_alloc(size_t count, size_t size)
{
    size_t capacity = 1;
    while (capacity < count && capacity < SIZE_MAX / 2)
        capacity *= 2;
    return checked(calloc(capacity, size));
}

void *must_realloc(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, count ? count : 1, size));
}

char *must_strdup(const char *text)
{
    return checked(strdup(text));
}

char *must_strndup(const char *text, size_t length)
{
    return checked(strndup(text, length));
}

char *must_format(const char *format, ...)
{
    /* Not vasprintf(), whose memory would be the C library's choice. */
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = checked(length < 0 ? NULL : malloc((size_t)length + 1));
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void *array_grow(void *items, size_t count, size_t size)
{
    /* Capacities are powers of two, so the count alone tells when an array is full. */
    if (!items || (count & (count - 1)) == 0)
        items = must_realloc(items, count * 2, size);
    memset((char *)items + count * size, 0, size);
    return items;
}

pid_t kernel_thread_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    const unsigned char *at = bytes;
    for (; size >= sizeof(uint64_t); size -= sizeof(uint64_t), at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        hash = (hash ^ word) * odd;
        hash ^= hash >> 32;
    }
    for (; size; size--, at++) {
        hash = (hash ^ *at) * odd;
        hash ^= hash >> 32;
    }
    return hash;
}
