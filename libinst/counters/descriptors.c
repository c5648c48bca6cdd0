#include "counters/descriptors.h"

#include "counters/backend.h"

#include <stdatomic.h>
#include <sys/resource.h>

static atomic_size_t taken, sets;

size_t descriptors_budget(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur / (limit.rlim_cur < 256 ? 8 : 2);
}

bool descriptors_take(size_t count)
{
    const bool enough = atomic_fetch_add(&taken, count) + count <= descriptors_budget();
    if (atomic_fetch_add(&sets, 1) < MAX_OPEN_SETS && enough)
        return true;
    descriptors_return(count);
    return false;
}

void descriptors_return(size_t count)
{
    atomic_fetch_sub(&taken, count);
    atomic_fetch_sub(&sets, 1);
}

bool descriptors_are_scarce(void)
{
    return atomic_load(&taken) > descriptors_budget() / 2 || atomic_load(&sets) > MAX_OPEN_SETS / 2;
}
