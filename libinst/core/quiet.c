#include "core/quiet.h"

#include "core/pages.h"
#include "core/stacks.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { ERRAND_STACK = 512 * 1024 };

THREAD_LOCAL volatile uint64_t postponed_signals;
static THREAD_LOCAL volatile uint32_t errand_depth;
static THREAD_LOCAL siginfo_t held;
static THREAD_LOCAL int held_timer;

static void block_all(sigset_t *before)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, before);
}

void quiet_begin(struct quiet *saved)
{
    saved->error = errno;
    saved->floats = floats_hold();
    block_all(&saved->mask);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved->cancel_state);
}

void quiet_end(const struct quiet *saved)
{
    floats_restore(saved->floats);
    pthread_sigmask(SIG_SETMASK, &saved->mask, NULL);
    pthread_setcancelstate(saved->cancel_state, NULL);
    errno = saved->error;
}

static const int of_failed_writes[] = {SIGPIPE, SIGXFSZ};

void signals_drop_new(const sigset_t *pending_before)
{
    sigset_t pending, one;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(of_failed_writes); i++) {
        const int number = of_failed_writes[i];
        if (sigismember(&pending, number) && !sigismember(pending_before, number)) {
            sigemptyset(&one);
            sigaddset(&one, number);
            sigtimedwait(&one, NULL, &(struct timespec){0});
        }
    }
}

/* Begins and ends with all signals blocked. */
static void do_errand(void (*work)(void *), void *argument, const sigset_t *program_mask)
{
    sigset_t mask = *program_mask, pending;
    const uint64_t postponed_before = postponed_signals;
    /* If this came from the signal stack, the kernel now takes that to be free. */
    stack_t signal_stack;
    const bool is_off = sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &signal_stack) == 0;
    for (size_t i = 0; i < COUNT_OF(of_failed_writes); i++)
        sigaddset(&mask, of_failed_writes[i]);
    sigpending(&pending);
    const uint32_t depth_before = errand_depth++;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    work(argument);
    block_all(NULL);
    errand_depth = depth_before;
    postponed_signals = postponed_before;
    signals_drop_new(&pending);
    if (held.si_signo) {
        syscall(SYS_timer_delete, held_timer);
        signal_repeat(held.si_signo, &held);
        held.si_signo = 0;
    }
    signal_stack.ss_flags &= ~SS_ONSTACK;
    if (is_off && !(signal_stack.ss_flags & SS_DISABLE))
        sigaltstack(&signal_stack, NULL);
}

bool errand_run(void (*work)(void *), void *argument)
{
    /* One stack is kept, so that the last errand finds one even when memory has run out. */
    static char *_Atomic kept;
    struct quiet saved;
    quiet_begin(&saved);
    char *stack = atomic_exchange(&kept, NULL);
    if (stack || (stack = pages_reserve(ERRAND_STACK)))
        stack_call((uintptr_t)work, (uintptr_t)argument, (uintptr_t)&saved.mask, do_errand,
                   stack + ERRAND_STACK);
    pages_free(atomic_exchange(&kept, stack), ERRAND_STACK);
    quiet_end(&saved);
    return stack != NULL;
}

bool errand_is_running(void)
{
    return errand_depth > 0;
}

int signal_remind(int number)
{
    const int error = errno;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = number};
    int timer = -1;
    event._sigev_un._tid = kernel_thread_id();
    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0)
        syscall(SYS_timer_settime, timer, 0,
                &(struct itimerspec){.it_value.tv_sec = SIGNAL_PATIENCE_SECONDS}, NULL);
    errno = error;
    return timer;
}

bool errand_hold(int number, siginfo_t *info, void *context)
{
    if (!held.si_signo) {
        held_timer = signal_remind(number);
        held = *info;
        return true;
    }
    /* Two of one kind count as one, as they would if they were blocked. */
    if (info->si_code != SI_TIMER || info->si_timerid != held_timer)
        return number == held.si_signo || signal_postpone(number, info, context);
    syscall(SYS_timer_delete, held_timer);
    *info = held;
    held.si_signo = 0;
    return false;
}

void errand_note_jump(void)
{
    if (!errand_depth)
        return;
    errand_depth = 0;
    signals_resume();
}

bool signal_repeat(int number, const siginfo_t *info)
{
    const int error = errno;
    const bool ok = syscall(SYS_rt_tgsigqueueinfo, getpid(), kernel_thread_id(), number, info) == 0;
    errno = error;
    return ok;
}

bool signal_postpone(int number, const siginfo_t *info, void *context)
{
    sigset_t set;
    /* It would go behind those of its number that are queued. */
    if (number >= SIGRTMIN && sigpending(&set) == 0 && sigismember(&set, number))
        return false;
    sigset_t before;
    block_all(&before);
    if (!signal_repeat(number, info)) {
        pthread_sigmask(SIG_SETMASK, &before, NULL);
        return false;
    }
    sigaddset(&((ucontext_t *)context)->uc_sigmask, number);
    postponed_signals |= UINT64_C(1) << (number - 1);
    return true;
}

void signals_resume(void)
{
    sigset_t set;
    sigemptyset(&set);
    const uint64_t postponed = __atomic_exchange_n(&postponed_signals, 0, __ATOMIC_RELAXED);
    for (int number = 1; number < NSIG; number++)
        if (postponed >> (number - 1) & 1)
            sigaddset(&set, number);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}
