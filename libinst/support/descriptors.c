#include "support/descriptors.h"

#include "support/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_DESCRIPTORS = 16384,
    /* The kernel's table grows to the highest number, and every fork copies it. */
    HIGH_ENOUGH = 8192,
    /* No program closes a number and opens its way up to it again in this time, or at this rate. */
    TRUSTED_MICROSECONDS = 20,
    OPENINGS_PER_MICROSECOND = 50,
    CLOSED = 0,
};

/* All counters share one inode, so they are told apart by their ids. */
struct identity {
    uint64_t device, inode, counter;
};

static struct kept {
    _Alignas(128) _Atomic int number;
    _Atomic uint32_t pins;
    _Atomic int closing; /* the number, if the last to unpin it is to close it; -1 if it is gone */
    atomic_bool is_taken;
    _Atomic int64_t trusted_until;
    struct identity identity;
    _Atomic pid_t opener; /* of a counter; else 0 */
    atomic_bool is_member, is_running;
} table[MOST_DESCRIPTORS];
static _Atomic int32_t used;
static _Atomic int lowest = INT32_MAX;

static _Atomic uint32_t opening, placing;

/* Whoever is counted there is a system call or two away from being done. */
static void wait_for_none(const _Atomic uint32_t *count)
{
    for (const int64_t until = *count ? clock_nanoseconds() + 1000000000 : 0;
         *count && clock_nanoseconds() < until;)
        sched_yield();
}

void descriptors_opening_begin(void)
{
    opening++;
    wait_for_none(&placing);
}

void descriptors_opening_end(void)
{
    opening--;
}

/* Opening has the right of way. */
void descriptors_placing_begin(void)
{
    const int64_t until = clock_nanoseconds() + 1000000000;
    for (placing++; opening && clock_nanoseconds() < until; placing++) {
        placing--;
        wait_for_none(&opening);
    }
}

void descriptors_placing_end(void)
{
    placing--;
}

/* A descriptor stays valid when the limit falls below it. */
static int copy_above_limit(int number)
{
    static atomic_flag raising = ATOMIC_FLAG_INIT;
    struct rlimit theirs, meanwhile;
    int copy = -1, attempts = 0;
    for (; atomic_flag_test_and_set(&raising); sched_yield())
        if (++attempts > 100000)
            return -1;
    getrlimit(RLIMIT_NOFILE, &theirs);
    const struct rlimit raised = {theirs.rlim_max, theirs.rlim_max};
    if (theirs.rlim_cur < theirs.rlim_max && prlimit(0, RLIMIT_NOFILE, &raised, &theirs) == 0) {
        copy = fcntl(number, F_DUPFD_CLOEXEC, (int)theirs.rlim_cur);
        if (prlimit(0, RLIMIT_NOFILE, &theirs, &meanwhile) == 0 &&
            meanwhile.rlim_cur != raised.rlim_cur)
            setrlimit(RLIMIT_NOFILE, &meanwhile);
    }
    atomic_flag_clear(&raising);
    return copy;
}

static int copy_aside(int number)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    const int end = limit.rlim_cur < INT32_MAX ? (int)limit.rlim_cur : INT32_MAX;
    int copy = end >= 2 * HIGH_ENOUGH ? fcntl(number, F_DUPFD_CLOEXEC, HIGH_ENOUGH)
                                      : copy_above_limit(number);
    for (int from_end = 1; copy < 0 && from_end <= end / 2; from_end += (from_end + 3) / 4)
        copy = fcntl(number, F_DUPFD_CLOEXEC, end - from_end);
    for (int least = lowest; copy >= 0 && copy < least;)
        if (atomic_compare_exchange_weak(&lowest, &least, copy))
            break;
    return copy;
}

static struct identity identify(int number)
{
    struct identity identity = {0};
    struct stat status;
    if (ioctl(number, PERF_EVENT_IOC_ID, &identity.counter) != 0 && fstat(number, &status) == 0)
        identity = (struct identity){status.st_dev, status.st_ino, 0};
    return identity;
}

static bool is_still_ours(const struct kept *kept, int number)
{
    uint64_t counter = 0;
    struct stat status;
    if (kept->identity.counter)
        return ioctl(number, PERF_EVENT_IOC_ID, &counter) == 0 && counter == kept->identity.counter;
    return fstat(number, &status) == 0 && status.st_dev == kept->identity.device &&
           status.st_ino == kept->identity.inode;
}

/* The number, or CLOSED from now on if it is no longer ours. */
static int checked_number(struct kept *kept)
{
    int number = kept->number;
    while (number != CLOSED && !is_still_ours(kept, number))
        if (atomic_compare_exchange_strong(&kept->number, &number, CLOSED))
            return CLOSED;
    return number;
}

int32_t descriptor_keep(int number)
{
    if (number < 0)
        return -1;
    const int copy = copy_aside(number);
    close(number);
    for (int32_t handle = 0; copy >= 0 && handle < MOST_DESCRIPTORS; handle++) {
        struct kept *kept = &table[handle];
        if (kept->is_taken || atomic_exchange(&kept->is_taken, true))
            continue;
        kept->identity = identify(copy);
        kept->trusted_until = 0;
        kept->opener = 0;
        kept->number = copy;
        for (int32_t count = used; count <= handle;)
            if (atomic_compare_exchange_weak(&used, &count, handle + 1))
                break;
        return handle;
    }
    if (copy >= 0)
        close(copy);
    errno = EMFILE;
    return -1;
}

void descriptor_close(int32_t handle)
{
    if (handle < 0)
        return;
    const int error = errno;
    struct kept *kept = &table[handle];
    kept->pins++;
    checked_number(kept);
    const int number = atomic_exchange(&kept->number, CLOSED);
    kept->closing = number == CLOSED ? -1 : number;
    descriptor_unpin(handle);
    errno = error;
}

int descriptor_pin(int32_t handle)
{
    struct kept *kept = &table[handle];
    kept->pins++;
    const int64_t now = clock_ticks();
    int number = kept->number;
    if (UNLIKELY(now > atomic_load_explicit(&kept->trusted_until, memory_order_relaxed))) {
        number = checked_number(kept);
        const int64_t trusted = TRUSTED_MICROSECONDS + number / OPENINGS_PER_MICROSECOND;
        atomic_store_explicit(&kept->trusted_until, now + clock_rough_ticks(trusted),
                              memory_order_relaxed);
    }
    if (LIKELY(number != CLOSED))
        return number;
    errno = EBADF;
    return -1;
}

void descriptor_unpin(int32_t handle)
{
    struct kept *kept = &table[handle];
    const int number =
        --kept->pins == 0 && UNLIKELY(kept->closing) ? atomic_exchange(&kept->closing, 0) : 0;
    if (number > 0)
        close(number);
    if (number)
        kept->is_taken = false;
}

ssize_t descriptor_read(int32_t handle, void *buffer, size_t size)
{
    const ssize_t length = read(descriptor_pin(handle), buffer, size);
    descriptor_unpin(handle);
    return length;
}

ssize_t descriptor_read_start(int32_t handle, void *buffer, size_t size)
{
    const ssize_t length = syscall(SYS_pread64, descriptor_pin(handle), buffer, size, 0);
    descriptor_unpin(handle);
    return length;
}

int descriptor_control(int32_t handle, unsigned long request, uintptr_t argument)
{
    const int result = ioctl(descriptor_pin(handle), request, argument);
    descriptor_unpin(handle);
    if (result == 0 && (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE))
        table[handle].is_running = request == PERF_EVENT_IOC_ENABLE;
    return result;
}

void descriptor_note_counter(int32_t handle, bool is_member, bool is_running)
{
    table[handle].is_member = is_member;
    table[handle].is_running = is_running;
    table[handle].opener = kernel_thread_id();
}

static void control_counters(bool members, bool that_run)
{
    const pid_t self = kernel_thread_id();
    for (int32_t handle = 0; handle < used; handle++) {
        const struct kept *kept = &table[handle];
        if (kept->number != CLOSED && kept->opener == self && kept->is_member == members &&
            kept->is_running == that_run)
            descriptor_control(handle, that_run ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
                               0);
    }
}

/* Those that stop make room on the processor for those that start. A member that starts after its
 * leader may not count until the thread is next scheduled. */
void descriptors_restore_counters(void)
{
    control_counters(false, false);
    control_counters(true, true);
    control_counters(false, true);
}

int descriptors_next(unsigned first)
{
    const int error = errno;
    struct kept *best;
    do {
        best = NULL;
        for (struct kept *kept = table; kept < table + used; kept++)
            if (kept->number != CLOSED && (unsigned)kept->number >= first &&
                (!best || kept->number < best->number))
                best = kept;
    } while (best && checked_number(best) == CLOSED);
    errno = error;
    return best && best->number != CLOSED ? best->number : -1;
}

static struct kept *holder_of(int number)
{
    for (struct kept *kept = table; number >= lowest && kept < table + used; kept++)
        if (kept->number == number && checked_number(kept) == number)
            return kept;
    return NULL;
}

bool descriptors_have(int number)
{
    const int error = errno;
    const bool have = holder_of(number) != NULL;
    errno = error;
    return have;
}

void descriptors_vacate(int number)
{
    struct kept *kept = holder_of(number);
    if (!kept)
        return;
    const int copy = copy_aside(number);
    if (!atomic_compare_exchange_strong(&kept->number, &number, copy < 0 ? CLOSED : copy)) {
        close(copy);
        return;
    }
    wait_for_none(&kept->pins);
    close(number);
}

void descriptors_close_all(void)
{
    for (int32_t handle = 0; handle < used; handle++) {
        table[handle].pins = 1;
        descriptor_unpin(handle);
        descriptor_close(handle);
    }
}
