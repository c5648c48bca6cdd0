#include "core/signals.h"

#include "core/ending.h"
#include "core/notes.h"
#include "core/process.h"
#include "core/stacks.h"
#include "core/threads.h"
#include "support/linkage.h"

#include <errno.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* glibc's own entry, beneath any sanitizer's or other tool's. */
int libc_sigaction(int number, const struct sigaction *action,
                   struct sigaction *old) __asm__("__sigaction");

typedef void (*handler_function)(int, siginfo_t *, void *);

/* What the program has set, for each signal whose action is inst's. */
static struct {
    _Atomic handler_function handler;
    _Atomic int flags;
    sigset_t mask;
    void (*restorer)(void);
} theirs[NSIG];
static atomic_bool is_watching, follows_own_stacks;

static bool is_deadly(int number)
{
    return number != SIGCHLD && number != SIGCONT && number != SIGTSTP && number != SIGTTIN &&
           number != SIGTTOU && number != SIGURG && number != SIGWINCH && number != SIGSTOP &&
           number != SIGKILL;
}

static bool can_be_fault(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE;
}

/* Whether the thread brought it on itself, and cannot go on until it has been dealt with. */
static bool is_synchronous(int number, const siginfo_t *info)
{
    return number == SIGABRT ? info->si_code == SI_TKILL && info->si_pid == getpid()
                             : (can_be_fault(number) || number == SIGTRAP || number == SIGSYS) &&
                                   info->si_code > 0;
}

static bool asks_to_stop(int number)
{
    return number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGQUIT;
}

/* Without inst the process would be gone: a crash no longer counts, and nothing is handled. */
static bool came_too_late(int number, const siginfo_t *info, bool is_handled)
{
    int status;
    if (is_synchronous(number, info) && !errand_is_running())
        ending_await_exit();
    if (!ending_is_past(&status))
        return false;
    while (is_synchronous(number, info) && !errand_is_running())
        syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
    if (!is_handled || asks_to_stop(number) || is_synchronous(number, info))
        syscall(SYS_exit_group, status);
    return true;
}

static bool is_inside(void)
{
    return this_thread && this_thread->activity == ACTIVITY_INSIDE;
}

static void on_deadly_signal(int number, siginfo_t *info, void *context)
{
    if (is_inside() && !errand_is_running() && !is_synchronous(number, info) &&
        signal_postpone(number, info, context))
        return;
    const int error = errno;
    if (!came_too_late(number, info, false) &&
        ending_by_signal(number, is_synchronous(number, info))) {
        /* It acts on return, so that a core dump shows the program's own registers and address. */
        const uint64_t all = UINT64_MAX;
        syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
        libc_sigaction(number, &(const struct sigaction){.sa_handler = SIG_DFL}, NULL);
        sigdelset(&((ucontext_t *)context)->uc_sigmask, number);
        if (!signal_repeat(number, info))
            kill(getpid(), number);
    }
    errno = error;
}

static bool is_put_off(int number, siginfo_t *info, void *context)
{
    if (is_synchronous(number, info) || !(is_inside() || errand_is_running()))
        return false;
    return errand_is_running() && asks_to_stop(number) ? errand_hold(number, info, context)
                                                       : signal_postpone(number, info, context);
}

/* What to do about the kernel having just reset a handler that has SA_RESETHAND. */
enum reset { NOT_RESET, KEEP_RESET, UNDO_RESET };
static void adopt(int number, enum reset reset);

static void on_handled_signal(int number, siginfo_t *info, void *context)
{
    const handler_function handler = theirs[number].handler;
    const int flags = theirs[number].flags;
    const bool is_reset = (unsigned)flags & SA_RESETHAND;
    if (!handler) {
        /* Another thread has just set the default. */
        signal_repeat(number, info);
        return;
    }
    if (came_too_late(number, info, true))
        return;
    if (is_put_off(number, info, context)) {
        if (is_reset)
            adopt(number, UNDO_RESET);
        return;
    }
    char *stack = interrupted_stack(context);
    /* Without inst's signal stack, the handler would run on the interrupted one, or not at all. */
    const bool moves = signal_stack_is_lent(context) && !signal_stack_is_lent(stack) &&
                       (!(flags & SA_ONSTACK) || stack_is_the_threads(stack));
    if (moves && number == SIGSEGV && stack_is_exhausted(stack)) {
        on_deadly_signal(number, info, context);
        return;
    }
    if (is_reset)
        adopt(number, KEEP_RESET);
    const bool may_be_abort = number == SIGABRT && is_synchronous(number, info);
    struct thread *interrupted = is_inside() ? this_thread : NULL;
    /* As a rule this is a jump, so that inst is in no backtrace and takes no stack. */
    if (!moves && !may_be_abort && !interrupted) {
        handler(number, info, context);
        return;
    }
    if (interrupted)
        interrupted->activity = ACTIVITY_INTERRUPTED;
    if (moves)
        signal_stack_call_off(handler, number, info, context);
    else
        handler(number, info, context);
    if (interrupted)
        interrupted->activity = ACTIVITY_INSIDE;
    /* abort() now restores the default behind inst's back. */
    if (may_be_abort)
        ending_expect(ENDING_SIGNAL, SIGABRT);
}

static bool is_ours(const struct sigaction *action)
{
    return action->sa_sigaction == on_deadly_signal || action->sa_sigaction == on_handled_signal;
}

void signal_conceal(int number, struct sigaction *action)
{
    enum { OUR_FLAGS = SA_SIGINFO | SA_ONSTACK };
    if (!is_ours(action))
        return;
    const int flags = theirs[number].flags;
    const bool stands_in = action->sa_sigaction == on_deadly_signal;
    action->sa_sigaction = stands_in ? NULL : theirs[number].handler;
    action->sa_flags = stands_in ? flags : (action->sa_flags & ~OUR_FLAGS) | (flags & OUR_FLAGS);
    if (stands_in) {
        action->sa_mask = theirs[number].mask;
        action->sa_restorer = theirs[number].restorer;
    }
}

/* Turns the program's action into the one that the kernel is to have. The program's own signal
 * stack may be too small for any frame, so it is used only when it asks, or after an overflow. */
static void stand_between(int number, struct sigaction *action)
{
    const bool is_default = action->sa_handler == SIG_DFL;
    /* The kernel spares the first process of a namespace all but faults. */
    if (action->sa_handler == SIG_IGN ||
        (is_default && (!is_deadly(number) || (process.pid == 1 && !can_be_fault(number)))))
        return;
    theirs[number].handler = action->sa_sigaction;
    theirs[number].flags = action->sa_flags;
    theirs[number].mask = action->sa_mask;
    theirs[number].restorer = action->sa_restorer;
    const bool are_all_lent = !program_has_signal_stack();
    if (is_default) {
        sigfillset(&action->sa_mask);
        sigdelset(&action->sa_mask, number);
        action->sa_flags =
            SA_NODEFER | SA_RESTART | (are_all_lent || number == SIGSEGV ? SA_ONSTACK : 0);
    } else if (number == SIGSEGV && are_all_lent) {
        action->sa_flags |= SA_ONSTACK;
    }
    action->sa_flags |= SA_SIGINFO;
    action->sa_sigaction = is_default ? on_deadly_signal : on_handled_signal;
}

static void adopt(int number, enum reset reset)
{
    static atomic_flag lock = ATOMIC_FLAG_INIT;
    if (!is_watching || getpid() != process.pid)
        return;
    const int error = errno;
    const uint64_t all = UINT64_MAX;
    uint64_t mask;
    struct sigaction action, displaced;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &mask, sizeof all);
    while (atomic_flag_test_and_set(&lock))
        sched_yield();
    bool is_new = libc_sigaction(number, NULL, &displaced) == 0;
    /* What another thread sets meanwhile gets displaced, and is put back in turn. */
    for (bool is_in_place = true; is_new; is_in_place = false) {
        const handler_function seen = displaced.sa_sigaction;
        action = displaced;
        if (!seen && reset != NOT_RESET) {
            action.sa_sigaction = reset == UNDO_RESET ? theirs[number].handler : NULL;
            action.sa_flags = theirs[number].flags;
        }
        signal_conceal(number, &action);
        stand_between(number, &action);
        is_new = (is_ours(&action) || !is_in_place || reset != NOT_RESET) &&
                 libc_sigaction(number, &action, &displaced) == 0 && !is_ours(&displaced) &&
                 displaced.sa_sigaction != seen;
    }
    atomic_flag_clear(&lock);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    errno = error;
}

void signal_adopt(int number)
{
    adopt(number, NOT_RESET);
}

bool signal_is_ignored(int number)
{
    struct sigaction action;
    return libc_sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void adopt_all(void)
{
    for (int number = 1; number < NSIG; number++)
        adopt(number, NOT_RESET);
}

void signals_start(void)
{
    /* Calls within the program cannot be wrapped, and would find inst's handlers. */
    struct linkage program;
    if (linkage_of(&program, (const void *)getauxval(AT_PHDR)) &&
        linkage_find(&program, "sigaction", NULL)) {
        note_add("the program has its own sigaction, as with Clang's sanitizers, so a deadly "
                 "signal keeps only the last snapshot");
        return;
    }
    is_watching = true;
    adopt_all();
}

void signals_follow_stacks(void)
{
    if (program_has_signal_stack() && getpid() == process.pid &&
        !atomic_exchange(&follows_own_stacks, true))
        adopt_all();
}

void signals_leave_child(void)
{
    struct sigaction action;
    for (int number = 1; is_watching && number < NSIG; number++) {
        if (libc_sigaction(number, NULL, &action) == 0 && is_ours(&action)) {
            signal_conceal(number, &action);
            libc_sigaction(number, &action, NULL);
        }
    }
    is_watching = false;
}
