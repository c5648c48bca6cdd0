#include "counters/allowance.h"

#include "counters/backend.h"

#include <stdatomic.h>
#include <sys/resource.h>

static atomic_size_t taken, sets;
THREAD_LOCAL bool allowance_is_modest;

size_t allowance_size(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_max - limit.rlim_cur +
           limit.rlim_cur / (limit.rlim_cur < 256 || allowance_is_modest ? 8 : 2);
}

bool allowance_take(size_t count)
{
    const bool enough = atomic_fetch_add(&taken, count) + count <= allowance_size();
    if (atomic_fetch_add(&sets, 1) < MAX_OPEN_SETS && enough)
        return true;
    allowance_return(count);
    return false;
}

void allowance_return(size_t count)
{
    atomic_fetch_sub(&taken, count);
    atomic_fetch_sub(&sets, 1);
}

bool allowance_is_scarce(void)
{
    return atomic_load(&taken) > allowance_size() / 2 || atomic_load(&sets) > MAX_OPEN_SETS / 2;
}
