/* Keeps inst's signal handlers invisible. Open MPI and Python, among others, only install their
 * own where they find the default. */
#include "runtime/runtime.h"
#include "wrappers/next.h"

#include <errno.h>

typedef void (*handler_t)(int);

static void *_Atomic real_sigaction, *_Atomic real_signal, *_Atomic real_sysv_signal;

/* These are called from signal handlers, where dlsym is not safe. */
__attribute__((constructor)) static void resolve_early(void)
{
    next_cached(&real_sigaction, "sigaction", NULL);
    next_cached(&real_signal, "signal", NULL);
    next_cached(&real_sysv_signal, "__sysv_signal", NULL);
}

EXPORTED int sigaction(int number, const struct sigaction *restrict action,
                       struct sigaction *restrict old)
{
    __typeof__(sigaction) *real = next_cached(&real_sigaction, "sigaction", NULL);
    const bool restores_default = action && action->sa_handler == SIG_DFL;
    const int status = real(number, action, old);
    if (status == 0 && old && fatal_handler_is_ours(old->sa_handler))
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    if (status == 0 && restores_default)
        fatal_watch(number);
    return status;
}

static handler_t set_handler(handler_t (*real)(int, handler_t), int number, handler_t handler)
{
    const handler_t old = real(number, handler);
    if (old != SIG_ERR && handler == SIG_DFL)
        fatal_watch(number);
    return fatal_handler_is_ours(old) ? SIG_DFL : old;
}

EXPORTED handler_t signal(int number, handler_t handler)
{
    return set_handler(next_cached(&real_signal, "signal", NULL), number, handler);
}

/* What signal() becomes under strict ISO C. */
EXPORTED handler_t __sysv_signal(int number, handler_t handler)
{
    return set_handler(next_cached(&real_sysv_signal, "__sysv_signal", NULL), number, handler);
}
