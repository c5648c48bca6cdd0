#include "sources/usage/accounts.h"

#include "core/shortcut.h"
#include "counters/allowance.h"
#include "support/clock.h"
#include "support/descriptors.h"
#include "support/seqlock.h"
#include "support/task_files.h"

#include <errno.h>
#include <math.h>
#include <time.h>

enum { READING_MICROSECONDS = 10000, READINGS_IN_A_ROW = 5, LONGEST_READING_MICROSECONDS = 30 };
/* Less time off the CPU than this is the clocks' disagreement. */
#define LEAST_ABSENCE 5e-6

struct thread_account {
    _Atomic uint32_t version;
    bool is_open, is_counted, has_queue;
    pid_t id;
    int32_t queue; /* the handle of its schedstat file, or -1 */
    uint32_t readings;
    int64_t occupied[OCCUPATION_COUNT]; /* in ticks, at the last reading */
    struct reading last;
    struct habit habits[OCCUPATION_COUNT];
};

/* Two threads can be in one lane for a moment, so these are atomic, and in nanoseconds. */
struct lane_account {
    _Atomic int64_t parts[PART_COUNT], on_cpu, queued, kernel_ticks, user_ticks, threads;
    atomic_bool lacks_queue;
};

static const struct room *thread_room, *lane_room;

size_t accounts_thread_size(void)
{
    return sizeof(struct thread_account);
}

size_t accounts_lane_size(void)
{
    return sizeof(struct lane_account);
}

void accounts_use_rooms(const struct room *per_thread, const struct room *per_lane)
{
    thread_room = per_thread;
    lane_room = per_lane;
}

/* The kernel's clocks of a thread, named as its MAKE_THREAD_CPUCLOCK does. */
enum cpu_clock { ALL_TICKS, USER_TICKS, ON_CPU };

static bool read_clock(pid_t id, enum cpu_clock clock, double *seconds)
{
    struct timespec time = {0};
    const bool ok = clock_gettime((clockid_t)(~(uint32_t)id << 3 | 4 | clock), &time) == 0;
    *seconds = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
    return ok;
}

/* Fills the stretch since the account's last reading, and moves the account to its end. */
static bool read_stretch(const struct thread *thread, struct thread_account *account, int64_t now,
                         struct reading *stretch)
{
    const struct reading last = account->last;
    struct reading next = last;
    if (!read_clock(account->id, ON_CPU, &next.on_cpu) ||
        !read_clock(account->id, USER_TICKS, &next.user_ticks) ||
        !read_clock(account->id, ALL_TICKS, &next.kernel_ticks))
        return false;
    next.kernel_ticks -= next.user_ticks;
    const double tick = clock_seconds_per_tick();
    double absence = last.on_cpu - next.on_cpu;
    int64_t in_call;
    const struct shortcut *shortcut = shortcut_under_way(thread, now, &in_call);
    for (enum occupation each = 0; each < OCCUPATION_COUNT; each++) {
        int64_t ticks = stopwatch_read(PEEK(thread->occupied[each]), now);
        if (shortcut)
            ticks += each == shortcut->occupation ? in_call : each == OCCUPATION_OWN ? -in_call : 0;
        absence += stretch->occupied[each] =
            fmax(0, tick * (double)(ticks - account->occupied[each]));
        account->occupied[each] = ticks;
    }
    uint64_t queued;
    if (absence > LEAST_ABSENCE && account->has_queue &&
        (account->has_queue = task_file_second_number(account->queue, &queued)))
        next.queued = 1e-9 * (double)queued;
    stretch->on_cpu = next.on_cpu - last.on_cpu;
    stretch->queued = next.queued - last.queued;
    stretch->kernel_ticks = next.kernel_ticks - last.kernel_ticks;
    stretch->user_ticks = next.user_ticks - last.user_ticks;
    account->last = next;
    return true;
}

static void add_stretch(struct lane_account *sums, struct thread_account *account,
                        const struct reading *stretch)
{
    double parts[PART_COUNT];
    habits_learn(account->habits, stretch);
    split_stretch(stretch, account->habits, parts);
    for (enum part part = 0; part < PART_COUNT; part++)
        sums->parts[part] += (int64_t)(1e9 * parts[part]);
    sums->on_cpu += (int64_t)(1e9 * stretch->on_cpu);
    sums->queued += (int64_t)(1e9 * stretch->queued);
    sums->kernel_ticks += (int64_t)(1e9 * stretch->kernel_ticks);
    sums->user_ticks += (int64_t)(1e9 * stretch->user_ticks);
    sums->threads += !account->is_counted;
    sums->lacks_queue |= !account->has_queue;
    account->is_counted = true;
}

__attribute__((noinline)) static void take_reading(struct thread *self, int64_t now, bool is_last)
{
    struct thread_account *account = room_in(self, thread_room);
    const struct lane *lane = PEEK(self->lane);
    struct reading stretch;
    seqlock_write_begin(&account->version);
    if (account->is_open && lane && read_stretch(self, account, now, &stretch))
        add_stretch(room_in(lane, lane_room), account, &stretch);
    account->is_open &= !is_last;
    seqlock_write_end(&account->version);
    if (++account->readings % READINGS_IN_A_ROW == 0)
        self->accounts_due = now + clock_rough_ticks(READING_MICROSECONDS);
}

void usage_take_reading(struct thread *self, int64_t now)
{
    const int error = errno;
    const struct float_state floats = floats_hold();
    take_reading(self, now, false);
    thread_add_upkeep(self, clock_ticks() - now, clock_rough_ticks(LONGEST_READING_MICROSECONDS));
    floats_restore(floats);
    errno = error;
}

void accounts_open(struct thread *self)
{
    struct thread_account *account = room_in(self, thread_room);
    /* The counters need their descriptors more. */
    int32_t queue = -1;
    if (!allowance_is_scarce() && allowance_take(1) &&
        (queue = task_file_keep(self->id, "/schedstat")) < 0)
        allowance_return(1);
    seqlock_write_begin(&account->version);
    account->is_counted = false;
    account->id = self->id;
    account->queue = queue;
    account->has_queue = queue >= 0;
    account->readings = 0;
    for (enum occupation each = 0; each < OCCUPATION_COUNT; each++)
        account->habits[each] = (struct habit){0};
    seqlock_write_end(&account->version);
}

void accounts_begin(struct thread *self)
{
    struct thread_account *account = room_in(self, thread_room);
    struct reading unused;
    uint64_t queued = 0;
    seqlock_write_begin(&account->version);
    account->has_queue = task_file_second_number(account->queue, &queued);
    account->last = (struct reading){.on_cpu = -INFINITY, .queued = 1e-9 * (double)queued};
    account->is_open = read_stretch(self, account, clock_ticks(), &unused);
    seqlock_write_end(&account->version);
    self->accounts_due = clock_ticks() + clock_rough_ticks(READING_MICROSECONDS);
}

void accounts_close(struct thread *self)
{
    const struct thread_account *account = room_in(self, thread_room);
    take_reading(self, clock_ticks(), true);
    descriptor_close(account->queue);
    if (account->queue >= 0)
        allowance_return(1);
}

RACY static void copy_lane(const struct lane *lane, const struct thread *owner,
                           struct lane_account *sums)
{
    struct reading stretch;
    *sums = *(const struct lane_account *)room_in(lane, lane_room);
    if (!owner || PEEK(owner->lane) != lane)
        return;
    struct thread_account account = *(const struct thread_account *)room_in(owner, thread_room);
    if (account.is_open && read_stretch(owner, &account, clock_ticks(), &stretch))
        add_stretch(sums, &account, &stretch);
}

void accounts_of_lane(const struct lane *lane, double account[ACCOUNT_COUNT])
{
    const struct thread *owner = lane->owner;
    const _Atomic uint32_t *version =
        owner ? &((const struct thread_account *)room_in(owner, thread_room))->version : NULL;
    struct lane_account sums;
    bool is_whole = false;
    for (struct seqlock_reader attempt = {0};
         version && !is_whole && seqlock_read_begin(&attempt, version);) {
        copy_lane(lane, owner, &sums);
        is_whole = seqlock_read_end(&attempt, version);
    }
    if (!is_whole)
        copy_lane(lane, NULL, &sums);
    for (enum part part = 0; part < PART_COUNT; part++)
        account[part] = 1e-9 * (double)sums.parts[part];
    const double own_cpu = fmax(0, account[PART_COMPUTING] + account[PART_KERNEL]),
                 ticks = (double)(sums.kernel_ticks + sums.user_ticks);
    account[PART_KERNEL] = fmin(fmax(0, account[PART_KERNEL]), own_cpu);
    account[PART_COMPUTING] = own_cpu - account[PART_KERNEL];
    account[ACCOUNT_CPU] = 1e-9 * (double)sums.on_cpu;
    account[ACCOUNT_SYSTEM] =
        ticks > 0 ? account[ACCOUNT_CPU] * fmax(0, (double)sums.kernel_ticks) / ticks : 0;
    account[ACCOUNT_QUEUED] = 1e-9 * (double)sums.queued;
    account[ACCOUNT_THREADS] = (double)sums.threads;
    if (sums.lacks_queue)
        account[ACCOUNT_QUEUED] = account[PART_QUEUED] = account[PART_ASLEEP] = NAN;
}
