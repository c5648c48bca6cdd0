/* Where each thread's time went, and which threads are idle helpers. */
#include "core/threads.h"
#include "core/timeline.h"
#include "sources/usage/accounts.h"
#include "support/clock.h"

#include <math.h>

/* A thread without regions is idle if it was busy for less than this share of the busiest one's
 * time; or only for a moment of a life asleep. The main thread is idle only if, besides, some
 * working thread lasted for most of the run. */
#define IDLE_SHARE 0.02
#define MOMENT 0.02
#define ASLEEP_IN_MOMENTS 5
#define MOST_OF_THE_RUN 0.9

#define OF_THREADS(name, unit, absence, doubt)                                                     \
    {                                                                                              \
        name, unit, COMBINE_SUM, COLUMN_OF_THREAD, false, true, absence, doubt                     \
    }
#define WHOLE "it is only known for a whole thread"
#define QUEUE WHOLE ", and only if its schedstat file in /proc could be kept open"
#define SAMPLED "the kernel's accounts are read every 10 ms, and shared out within that"
static const struct column columns[ACCOUNT_COUNT] = {
    [PART_COMPUTING] = OF_THREADS("split_computing", "s", WHOLE, SAMPLED),
    [PART_KERNEL] = OF_THREADS("split_kernel", "s", WHOLE, SAMPLED),
    [PART_MPI] = OF_THREADS("split_mpi", "s", WHOLE, SAMPLED),
    [PART_OPENMP] = OF_THREADS("split_openmp", "s", WHOLE, SAMPLED),
    [PART_IO] = OF_THREADS("split_io", "s", WHOLE, SAMPLED),
    [PART_QUEUED] = OF_THREADS("split_queued", "s", QUEUE, SAMPLED),
    [PART_ASLEEP] = OF_THREADS("split_asleep", "s", QUEUE, SAMPLED),
    [ACCOUNT_CPU] = OF_THREADS("cpu_time", "s", WHOLE, NULL),
    [ACCOUNT_SYSTEM] = OF_THREADS("system_time", "s", WHOLE, NULL),
    [ACCOUNT_QUEUED] = OF_THREADS("queued_time", "s", QUEUE, NULL),
    [ACCOUNT_THREADS] = OF_THREADS("started_threads", "", WHOLE, NULL),
};
static const struct table table = {"threads", BY(THREAD), columns, ACCOUNT_COUNT};
static const struct table axis = {"split_intervals", BY(INTERVAL), columns, PART_COUNT};

static struct source source;
static int64_t began_at;

/* Behind each lane's account. */
struct on_axis {
    double account[ACCOUNT_COUNT];
    struct credit queued, asleep;
};

static struct on_axis *on_axis_of(const struct lane *lane)
{
    return (struct on_axis *)((char *)room_in(lane, &source.per_lane) + accounts_lane_size());
}

static bool start(const struct settings *settings)
{
    (void)settings;
    source.per_thread.size = accounts_thread_size();
    source.per_lane.size = accounts_lane_size() + sizeof(struct on_axis);
    accounts_use_rooms(&source.per_thread, &source.per_lane);
    return true;
}

static void thread_start(struct thread *self)
{
    accounts_open(self);
    if (began_at)
        accounts_begin(self);
}

static void program_begins(void)
{
    began_at = clock_nanoseconds();
    accounts_begin(this_thread);
}

static double busy_time(const double account[ACCOUNT_COUNT])
{
    double busy = 0;
    for (enum part part = 0; part < PART_QUEUED; part++)
        busy += account[part];
    return busy;
}

/* The main thread's lane comes last. */
static void judge_lanes(void)
{
    const double run = 1e-9 * (double)(clock_nanoseconds() - began_at);
    double busiest = 0, longest_other = 0;
    for (const struct lane *lane = lanes_newest(); lane; lane = lane->next)
        busiest = fmax(busiest, busy_time(on_axis_of(lane)->account));
    for (struct lane *lane = lanes_newest(); lane; lane = lane->next) {
        const double *account = on_axis_of(lane)->account;
        const double busy = busy_time(account), slept = fmax(0, account[PART_ASLEEP]);
        const bool is_starved = account[PART_QUEUED] > fmax(slept, IDLE_SHARE * busiest);
        lane->is_idle =
            !is_starved && !lane->has_regions &&
            (busy < IDLE_SHARE * busiest || busy < fmin(MOMENT, slept / ASLEEP_IN_MOMENTS)) &&
            (lane->index != 0 || longest_other > MOST_OF_THE_RUN * run);
        if (!lane->is_idle)
            longest_other = fmax(longest_other, busy + slept + fmax(0, account[PART_QUEUED]));
    }
}

static void read_axis(double *values)
{
    static double queued, asleep;
    for (const struct lane *lane = lanes_newest(); lane; lane = lane->next)
        accounts_of_lane(lane, on_axis_of(lane)->account);
    judge_lanes();
    for (enum part part = 0; part < PART_COUNT; part++)
        values[part] = 0;
    for (const struct lane *lane = lanes_newest(); lane; lane = lane->next) {
        struct on_axis *own = on_axis_of(lane);
        queued +=
            timeline_credit(PART_QUEUED, lane, &own->queued, fmax(0, own->account[PART_QUEUED]));
        asleep +=
            timeline_credit(PART_ASLEEP, lane, &own->asleep, fmax(0, own->account[PART_ASLEEP]));
        for (enum part part = 0; part < PART_COUNT; part++)
            values[part] += own->account[part];
    }
    if (!isnan(values[PART_ASLEEP])) {
        values[PART_QUEUED] = queued;
        values[PART_ASLEEP] = asleep;
    }
}

static void emit(const struct snapshot *snapshot)
{
    const uint32_t number = journal_put_table(snapshot->writer, &table);
    for (const struct lane *lane = lanes_newest(); lane; lane = lane->next) {
        double account[ACCOUNT_COUNT];
        if (lane->index >= snapshot->lane_count)
            continue;
        accounts_of_lane(lane, account);
        if (lane->is_idle)
            account[PART_QUEUED] = account[PART_ASLEEP] = 0;
        journal_put_values(snapshot->writer, number, &table, &snapshot->threads[lane->index],
                           account);
    }
}

static struct source source = {.name = "threads",
                               .start = start,
                               .thread_start = thread_start,
                               .thread_stop = accounts_close,
                               .program_begins = program_begins,
                               .emit = emit,
                               .axis = &axis,
                               .read_axis = read_axis};
SOURCE(source);
