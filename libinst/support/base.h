/* Memory and errors, for every folder.
 *
 * The error convention: a function that can fail returns false or NULL and, if it takes a
 * `struct error`, leaves a sentence for the user there. Destructors accept NULL.
 * Running out of memory is not reported that way: see `out_of_memory_hook`. */
#ifndef INST_SUPPORT_BASE_H
#define INST_SUPPORT_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define EXPORTED __attribute__((visibility("default")))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* Thread-local data that the loader never allocates, so that signal handlers may use it. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define HIDDEN __attribute__((visibility("hidden")))
/* For the hot path, where the caller's constants are to fold or a return is dear. */
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NO_INDEX SIZE_MAX
/* What a qsort() comparison returns for these two. */
#define ORDER_BY(a, b) (((a) > (b)) - ((a) < (b)))

struct error {
    char text[1024];
};

/* Fills `error` and returns false. */
bool fail(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Called when a `must_` allocation fails; it must not return. Without one, the process exits. */
extern void (*out_of_memory_hook)(void);

/* Zeroed memory, with room for APPEND to carry on from `count`. */
void *must_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *must_realloc(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *must_strdup(const char *text) __attribute__((returns_nonnull));
char *must_strndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *must_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
void *array_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Adds a zeroed element to a heap array and yields its address. */
#define APPEND(items, count)                                                                       \
    ((items) = array_grow((items), (count), sizeof *(items)), &(items)[(count)++])

/* gettid(), which glibc has only from 2.30 on. */
pid_t kernel_thread_id(void);

#define HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);

#endif
