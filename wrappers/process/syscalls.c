/* syscall(), which programs use where their C library is older than the kernel. */
#include "wrappers/io/posix.h"
#include "wrappers/process/process.h"
#include "wrappers/wrappers.h"

#include <sys/syscall.h>

static struct outcome on_syscall(struct call *call)
{
    switch ((int)call_word(call, 0)) {
    case SYS_exit_group:
        return process_exit(call, 1);
    case SYS_execve:
        return process_exec(call, 1, 3);
    case SYS_execveat:
        return process_exec(call, NO_INDEX, 4);
    case SYS_prctl:
        return process_prctl(call, 1);
    case SYS_close:
        return process_close(call, 1);
    case SYS_fcntl:
    case SYS_fstat:
        return process_descriptor_call(call, 1);
    case CLOSE_RANGE:
        return process_close_range(call, 1);
#ifdef SYS_dup2
    case SYS_dup2:
#endif
    case SYS_dup3:
        return process_dup_onto(call, 1);
    case SYS_unshare:
        return process_unshare(call, 1);
    case SYS_setns:
        return process_setns(call, 1);
    case SYS_sigaltstack:
        return process_sigaltstack(call, 1);
    default:
        return posix_system_call(call);
    }
}

const struct wrapper syscall_wrappers[] = {{"syscall", on_syscall, NULL}, {0}};
