#include "tools/query/signals.h"

#include <signal.h>
#include <stdio.h>

#define NAMED(signal) [signal] = #signal

/* The C library has no such list before glibc 2.32. */
static const char *const names[] = {
    NAMED(SIGHUP),    NAMED(SIGINT),  NAMED(SIGQUIT),  NAMED(SIGILL),  NAMED(SIGTRAP),
    NAMED(SIGABRT),   NAMED(SIGBUS),  NAMED(SIGFPE),   NAMED(SIGKILL), NAMED(SIGUSR1),
    NAMED(SIGSEGV),   NAMED(SIGUSR2), NAMED(SIGPIPE),  NAMED(SIGALRM), NAMED(SIGTERM),
    NAMED(SIGSTKFLT), NAMED(SIGCHLD), NAMED(SIGCONT),  NAMED(SIGSTOP), NAMED(SIGTSTP),
    NAMED(SIGTTIN),   NAMED(SIGTTOU), NAMED(SIGURG),   NAMED(SIGXCPU), NAMED(SIGXFSZ),
    NAMED(SIGVTALRM), NAMED(SIGPROF), NAMED(SIGWINCH), NAMED(SIGPOLL), NAMED(SIGPWR),
    NAMED(SIGSYS)};

struct signal_name signal_name(int32_t signal)
{
    struct signal_name name;
    const bool is_listed = signal >= 0 && (size_t)signal < COUNT_OF(names) && names[signal];
    if (signal >= SIGRTMIN && signal <= SIGRTMAX)
        snprintf(name.text, sizeof name.text, "SIGRTMIN+%d", signal - SIGRTMIN);
    else
        snprintf(name.text, sizeof name.text, "%s", is_listed ? names[signal] : "SIG?");
    return name;
}
