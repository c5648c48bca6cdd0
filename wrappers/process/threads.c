/* Has every new thread measured from its start, whoever makes it. OpenMP's workers are the
 * exception: they get their lanes from their teams.
 *
 * Opening a thread's counters takes a low descriptor for a moment. The creator waits for that, so
 * that what it opens next gets the number that it would have. Where the CPUs are so busy that this
 * would hold it up, it soon stops waiting. */
#include "core/attach.h"
#include "core/modules.h"
#include "core/process.h"
#include "sources/openmp/openmp.h"
#include "support/clock.h"
#include "wrappers/wrappers.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_STARTING = 4096 };
/* In nanoseconds. What waits take beyond the usual may add up to the spare time, and a share of the
 * run. */
enum { USUAL_WAIT = 300000, SPARE_TIME = 10000000, RUN_IN_DELAYS = 200 };

/* A thread on its way. The ticket is odd while this is taken. */
static struct start {
    _Atomic uint32_t ticket;
    word (*function)(word);
    word argument;
    const void *label;
} starts[MOST_STARTING];

void (*before_new_thread)(void);

static void give_back(struct start *start)
{
    const int error = errno;
    start->ticket++;
    syscall(SYS_futex, &start->ticket, FUTEX_WAKE_PRIVATE, 1);
    errno = error;
}

/* The last call is a jump, so the thread's stack is as it would have been. */
static word run_thread(struct start *start)
{
    word (*const function)(word) = start->function;
    const word argument = start->argument;
    thread_attach(start->label);
    give_back(start);
    return function(argument);
}

static struct start *take_start(uint32_t *ticket)
{
    for (struct start *start = starts; start < starts + MOST_STARTING; start++) {
        uint32_t free = start->ticket & ~UINT32_C(1);
        if (atomic_compare_exchange_strong(&start->ticket, &free, *ticket = free + 1))
            return start;
    }
    return NULL;
}

static void await_start(struct start *start, uint32_t ticket)
{
    static _Atomic int64_t first_at, delayed;
    const int error = errno;
    const int64_t began_at = clock_nanoseconds();
    atomic_compare_exchange_strong(&first_at, &(int64_t){0}, began_at);
    const int64_t spare = SPARE_TIME + (began_at - first_at) / RUN_IN_DELAYS - delayed;
    const int64_t until = began_at + (spare < SPARE_TIME ? spare : SPARE_TIME);
    for (int64_t left; start->ticket == ticket && (left = until - clock_nanoseconds()) > 0;)
        syscall(SYS_futex, &start->ticket, FUTEX_WAIT_PRIVATE, ticket,
                &(struct timespec){.tv_nsec = left});
    const int64_t delay = clock_nanoseconds() - began_at - USUAL_WAIT;
    delayed += delay > 0 ? delay : 0;
    errno = error;
}

/* Every std::thread starts in the same function of libstdc++. Its argument's third virtual
 * function, after the two destructors, is named for the user's code. */
static const void *label_of(word function, word argument)
{
    return argument && modules_is_named((uintptr_t)function, "libstdc++.so")
               ? (*(const void *const *const *)argument)[2]
               : (const void *)function;
}

/* The function and its argument are the words from `first` on. Both calls return 0 for success. */
static struct outcome create(struct call *call, size_t first)
{
    if (before_new_thread)
        before_new_thread();
    uint32_t ticket;
    struct start *start = process_is_measured() && !team_is_forming() ? take_start(&ticket) : NULL;
    if (!start)
        return call_pass(call);
    start->function = (word(*)(word))call_word(call, first);
    start->argument = call_word(call, first + 1);
    start->label = label_of(call_word(call, first), start->argument);
    call_set_word(call, first, (word)run_thread);
    call_set_word(call, first + 1, (word)start);
    const word result = call_forward(call);
    if ((int)result == 0)
        await_start(start, ticket);
    else
        give_back(start);
    return call_return(result);
}

static struct outcome on_pthread_create(struct call *call)
{
    return create(call, 2);
}

static struct outcome on_thrd_create(struct call *call)
{
    return create(call, 1);
}

const struct wrapper thread_wrappers[] = {
    {"pthread_create", on_pthread_create, NULL}, {"thrd_create", on_thrd_create, NULL}, {0}};
