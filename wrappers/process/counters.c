/* prctl() can stop or start all the counters that a thread has opened. The program means its own,
 * so inst's are put back as they were. */
#include "core/quiet.h"
#include "support/descriptors.h"
#include "wrappers/process/process.h"
#include "wrappers/wrappers.h"

#include <sys/prctl.h>

struct outcome process_prctl(struct call *call, size_t first)
{
    const int option = (int)call_word(call, first);
    if (option != PR_TASK_PERF_EVENTS_DISABLE && option != PR_TASK_PERF_EVENTS_ENABLE)
        return call_pass(call);
    const word result = call_forward(call);
    struct quiet saved;
    quiet_begin(&saved);
    descriptors_restore_counters();
    quiet_end(&saved);
    return call_return(result);
}

static struct outcome on_prctl(struct call *call)
{
    return process_prctl(call, 0);
}

const struct wrapper counter_wrappers[] = {{"prctl", on_prctl, NULL}, {0}};
