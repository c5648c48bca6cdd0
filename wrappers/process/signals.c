/* Keeps inst's signal handlers and stack invisible. Open MPI and Python, among others, only install
 * their own where they find the default. */
#include "core/signals.h"
#include "core/stacks.h"
#include "wrappers/process/process.h"
#include "wrappers/wrappers.h"

static struct outcome on_sigaction(struct call *call)
{
    const int number = (int)call_word(call, 0);
    struct sigaction *old = (struct sigaction *)call_word(call, 2);
    const word result = call_forward(call);
    if ((int)result == 0 && old)
        signal_conceal(number, old);
    if ((int)result == 0 && call_word(call, 1))
        signal_adopt(number);
    return call_return(result);
}

static struct outcome on_signal(struct call *call)
{
    const int number = (int)call_word(call, 0);
    struct sigaction old = {.sa_handler = (void (*)(int))call_forward(call)};
    if (old.sa_handler != SIG_ERR) {
        signal_conceal(number, &old);
        signal_adopt(number);
    }
    return call_return((word)old.sa_handler);
}

struct outcome process_sigaltstack(struct call *call, size_t first)
{
    const word result = call_forward(call);
    if ((int)result == 0) {
        signal_stack_conceal((stack_t *)call_word(call, first + 1));
        signals_follow_stacks();
    }
    return call_return(result);
}

static struct outcome on_sigaltstack(struct call *call)
{
    return process_sigaltstack(call, 0);
}

/* Under strict ISO C, signal() becomes __sysv_signal(). */
const struct wrapper signal_wrappers[] = {
    {"sigaction", on_sigaction, NULL},     {"__sigaction", on_sigaction, NULL},
    {"signal", on_signal, NULL},           {"bsd_signal", on_signal, NULL},
    {"ssignal", on_signal, NULL},          {"sysv_signal", on_signal, NULL},
    {"__sysv_signal", on_signal, NULL},    {"sigset", on_signal, NULL},
    {"sigaltstack", on_sigaltstack, NULL}, {0}};
