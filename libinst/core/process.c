#include "core/process.h"

#include <unistd.h>

struct process process;

bool process_is_measured(void)
{
    return process.has_journal && getpid() == process.pid;
}
