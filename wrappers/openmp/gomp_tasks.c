/* Tasks, which libgomp runs inside barriers.
 *
 * libgomp copies a task's data and writes into it, so that cannot be swapped for a closure.
 * Instead each task function gets a stand-in of its own from a fixed set. */
#include "wrappers/openmp/gomp.h"

enum { STAND_INS = 1024 };
static _Atomic outlined originals[STAND_INS];

__attribute__((noinline)) static void run_task(void *data, size_t index)
{
    const outlined function = atomic_load_explicit(&originals[index], memory_order_relaxed);
    struct cell *interrupted = task_begin();
    function(data);
    if (interrupted)
        task_end(interrupted);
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
    note_add(
        "the program has more than 1024 task constructs; tasks of the rest may count as waiting");
    return function;
}

static struct outcome on_task(struct call *call)
{
    call_set_word(call, 0, (word)stand_in_for((outlined)call_word(call, 0)));
    return call_pass(call);
}

/* Unless it is `nogroup`, a taskloop waits for its tasks. */
static struct outcome on_task_loop(struct call *call)
{
    enum { FLAGS = 5, FLAG_NOGROUP = 1 << 11 };
    const struct outcome unwaited = on_task(call);
    if ((call_word(call, FLAGS) & FLAG_NOGROUP) || !wait_begin(WAIT_OTHER, (uintptr_t)call))
        return unwaited;
    gomp_forward(call);
    wait_end(WAIT_OTHER, NULL);
    return call_return(0);
}

const struct wrapper task_wrappers[] = {
    {"GOMP_task", on_task, NULL},
    WITH_WORDS("GOMP_taskloop", on_task_loop, 11),
    WITH_WORDS("GOMP_taskloop_ull", on_task_loop, 11),
    {0},
};
