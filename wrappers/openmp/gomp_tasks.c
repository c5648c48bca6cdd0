/* Tasks, which libgomp runs inside barriers.
 *
 * libgomp copies a task's data and writes into it, so that cannot be swapped for a closure.
 * Instead each task function gets a stand-in of its own from a fixed set. */
#include "wrappers/openmp/gomp.h"

typedef void (*outlined)(void *);

enum { STAND_INS = 1024 };
static _Atomic outlined originals[STAND_INS];

__attribute__((noinline)) static void run_task(void *data, size_t index)
{
    const outlined function = atomic_load_explicit(&originals[index], memory_order_relaxed);
    const void *before = gomp_running;
    gomp_running = (const void *)function;
    struct cell *interrupted = task_begin();
    function(data);
    if (interrupted)
        task_end(interrupted);
    gomp_running = before;
}

/* clang-format off */
#define HEX_DIGITS(X, p) X(p##0) X(p##1) X(p##2) X(p##3) X(p##4) X(p##5) X(p##6) X(p##7) \
                         X(p##8) X(p##9) X(p##a) X(p##b) X(p##c) X(p##d) X(p##e) X(p##f)
#define HEX_PAIRS(X, p) HEX_DIGITS(X, p##0) HEX_DIGITS(X, p##1) HEX_DIGITS(X, p##2) HEX_DIGITS(X, p##3) \
                        HEX_DIGITS(X, p##4) HEX_DIGITS(X, p##5) HEX_DIGITS(X, p##6) HEX_DIGITS(X, p##7) \
                        HEX_DIGITS(X, p##8) HEX_DIGITS(X, p##9) HEX_DIGITS(X, p##a) HEX_DIGITS(X, p##b) \
                        HEX_DIGITS(X, p##c) HEX_DIGITS(X, p##d) HEX_DIGITS(X, p##e) HEX_DIGITS(X, p##f)
#define EVERY_INDEX(X) HEX_PAIRS(X, 0x0) HEX_PAIRS(X, 0x1) HEX_PAIRS(X, 0x2) HEX_PAIRS(X, 0x3)
#define DEFINE_STAND_IN(index) static void task_##index(void *data) { run_task(data, index); }
#define NAME_STAND_IN(index) task_##index,
EVERY_INDEX(DEFINE_STAND_IN)
static const outlined stand_ins[STAND_INS] = {EVERY_INDEX(NAME_STAND_IN)};
/* clang-format on */

static outlined stand_in_for(outlined function)
{
    for (size_t tries = 0, at = (uintptr_t)function / 16; tries < STAND_INS; tries++, at++) {
        outlined there = atomic_load_explicit(&originals[at % STAND_INS], memory_order_acquire);
        if (there == function ||
            (!there &&
             atomic_compare_exchange_strong(&originals[at % STAND_INS], &there, function)) ||
            there == function)
            return stand_ins[at % STAND_INS];
    }
    session_note(
        "the program has more than 1024 task constructs; tasks of the rest may count as waiting");
    return function;
}

#define TASK(name, waits, parameters, arguments)                                                   \
    EXPORTED void name(outlined function, void *data, void *copy, long size, long alignment,       \
                       UNPACK parameters);                                                         \
    void name(outlined function, void *data, void *copy, long size, long alignment,                \
              UNPACK parameters)                                                                   \
    {                                                                                              \
        static struct entry_cache cache = {#name, NULL};                                           \
        __typeof__(name) *real = gomp_entry(&cache, (const void *)function)->function;             \
        const bool waiting = (waits) && wait_begin();                                              \
        real(stand_in_for(function), data, copy, size, alignment, UNPACK arguments);               \
        if (waiting)                                                                               \
            wait_end();                                                                            \
    }

TASK(GOMP_task, false, (bool deferrable, unsigned flags, void *depend, int priority, void *detach),
     (deferrable, flags, depend, priority, detach))

/* Unless it is `nogroup`, a taskloop waits for its tasks. */
enum { FLAG_NOGROUP = 1 << 11 };
#define TASK_LOOP(name)                                                                            \
    TASK(name, !(flags & FLAG_NOGROUP),                                                            \
         (unsigned flags, unsigned long tasks, int priority, long start, long end, long step),     \
         (flags, tasks, priority, start, end, step))
TASK_LOOP(GOMP_taskloop)
TASK_LOOP(GOMP_taskloop_ull)
