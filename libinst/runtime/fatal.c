/* Stands in for the default action of deadly signals: writes a snapshot, then lets them act. */
#include "runtime/quiet.h"
#include "runtime/session.h"

#include <sys/mman.h>

enum { SPARE_STACK = 256 * 1024 };

/* glibc's own entry, which the wrapper of sigaction() does not see. */
int libc_sigaction(int number, const struct sigaction *action,
                   struct sigaction *old) __asm__("__sigaction");

static const int deadly[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT, SIGBUS,  SIGFPE,  SIGUSR1,
                             SIGSEGV, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS};
static atomic_bool watching;

static void on_deadly_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    session_end(ENDING_SIGNAL, number);
    libc_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    /* A fault recurs on return, so the core dump shows the faulting instruction and address. */
    const bool recurs = info && info->si_code > 0 && info->si_code != SI_KERNEL &&
                        (number == SIGSEGV || number == SIGILL || number == SIGFPE);
    if (!recurs)
        raise(number);
}

static const struct sigaction standing_in = {.sa_sigaction = on_deadly_signal,
                                             .sa_flags = SA_SIGINFO | SA_ONSTACK};

bool fatal_handler_is_ours(void (*handler)(int))
{
    return handler == standing_in.sa_handler;
}

void fatal_watch(int number)
{
    struct sigaction current, action = standing_in;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; watching && i < COUNT_OF(deadly); i++)
        if (deadly[i] == number && libc_sigaction(number, NULL, &current) == 0 &&
            current.sa_handler == SIG_DFL)
            libc_sigaction(number, &action, NULL);
}

void fatal_watch_all(void)
{
    watching = true;
    for (size_t i = 0; i < COUNT_OF(deadly); i++)
        fatal_watch(deadly[i]);
}

void fatal_lend_stack(void **spare)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return;
    if (!*spare)
        *spare =
            mmap(NULL, SPARE_STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (*spare != MAP_FAILED)
        sigaltstack(&(stack_t){.ss_sp = *spare, .ss_size = SPARE_STACK}, NULL);
}

void fatal_take_stack_back(const void *spare)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_sp == spare)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}
