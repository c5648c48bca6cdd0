#include "core/heap.h"

#include "core/pages.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

/* The linker's --wrap gives these their names. */
void *own_malloc(size_t size) __asm__("__wrap_malloc");
void *own_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *own_realloc(void *memory, size_t size) __asm__("__wrap_realloc");
void *own_reallocarray(void *memory, size_t count, size_t size) __asm__("__wrap_reallocarray");
char *own_strdup(const char *text) __asm__("__wrap_strdup");
char *own_strndup(const char *text, size_t most) __asm__("__wrap_strndup");
void own_free(void *memory) __asm__("__wrap_free");
void *their_realloc(void *memory, size_t size) __asm__("__real_realloc");
void their_free(void *memory) __asm__("__real_free");

enum { SMALLEST_CLASS = 4, CLASSES = 32, FIRST_CHUNK = 512 * 1024 };

/* Segregated free lists: a block of class k has room for 2^k bytes, and never changes class. */
struct block {
    struct block *next_free;
    size_t class;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block *free_blocks[CLASSES];
static struct chunk {
    char *start;
    size_t size, used;
} chunks[CLASSES];
static _Atomic size_t chunk_count;

void heap_reset_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
}

/* The newest chunk, with this much left. */
static struct chunk *chunk_with(size_t room)
{
    struct chunk *chunk = chunk_count ? &chunks[chunk_count - 1] : NULL;
    if (chunk && chunk->size - chunk->used >= room)
        return chunk;
    const size_t size = ((size_t)FIRST_CHUNK << chunk_count) + room;
    char *start = chunk_count < COUNT_OF(chunks) ? pages_reserve(size) : NULL;
    if (!start)
        return NULL;
    chunk = &chunks[chunk_count];
    *chunk = (struct chunk){start, size, 0};
    chunk_count++;
    return chunk;
}

bool heap_make_room(size_t room)
{
    pthread_mutex_lock(&lock);
    const bool ok = chunk_with(room) != NULL;
    pthread_mutex_unlock(&lock);
    return ok;
}

static struct block *carve(size_t size)
{
    struct chunk *chunk = chunk_with(size);
    if (!chunk)
        return NULL;
    chunk->used += size;
    return (struct block *)(chunk->start + chunk->used - size);
}

/* NULL for what the C library has allocated, as getline() does. */
static struct block *block_of(void *memory)
{
    for (size_t i = 0, count = chunk_count; i < count; i++)
        if ((uintptr_t)memory - (uintptr_t)chunks[i].start < chunks[i].size)
            return (struct block *)memory - 1;
    return NULL;
}

void *own_malloc(size_t size)
{
    size_t class = SMALLEST_CLASS;
    while (class < CLASSES && ((size_t)1 << class) < size)
        class ++;
    struct block *block = NULL;
    pthread_mutex_lock(&lock);
    if (class < CLASSES && (block = free_blocks[class]))
        free_blocks[class] = block->next_free;
    else if (class < CLASSES && (block = carve(sizeof *block + ((size_t)1 << class))))
        block->class = class;
    pthread_mutex_unlock(&lock);
    if (!block && out_of_memory_hook)
        out_of_memory_hook();
    if (!block)
        errno = ENOMEM;
    return block ? block + 1 : NULL;
}

void own_free(void *memory)
{
    struct block *block = block_of(memory);
    if (!block) {
        their_free(memory);
        return;
    }
    pthread_mutex_lock(&lock);
    block->next_free = free_blocks[block->class];
    free_blocks[block->class] = block;
    pthread_mutex_unlock(&lock);
}

static size_t product(size_t count, size_t size)
{
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

void *own_calloc(size_t count, size_t size)
{
    void *memory = own_malloc(product(count, size));
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *own_realloc(void *memory, size_t size)
{
    if (!memory)
        return own_malloc(size);
    const struct block *block = block_of(memory);
    if (!block)
        return their_realloc(memory, size);
    const size_t room = (size_t)1 << block->class;
    void *larger = size <= room ? memory : own_malloc(size);
    if (larger && larger != memory) {
        memcpy(larger, memory, room);
        own_free(memory);
    }
    return larger;
}

void *own_reallocarray(void *memory, size_t count, size_t size)
{
    return own_realloc(memory, product(count, size));
}

char *own_strndup(const char *text, size_t most)
{
    const size_t length = strnlen(text, most);
    char *copy = own_calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *own_strdup(const char *text)
{
    return own_strndup(text, strlen(text));
}
