#include "sources/mpi/matches.h"

#include "core/lanes.h"
#include "core/pages.h"
#include "support/clock.h"
#include "support/seqlock.h"

#include <math.h>

enum { MOST_MATCHES = 512, APPROACH_REGIONS = 3, LEAST_PART_OF_APPROACH = 32 };
/* Looking at a path takes a few nanoseconds, so this keeps the cost under 0.5%. */
enum { MICROSECONDS_PER_PATH = 2, LEAST_PATHS = 8 };

/* The regions in which a thread spent most of its own time on the way to a call, the longest
 * first. The program's is left out. */
struct approach {
    uint32_t paths[APPROACH_REGIONS];
    int64_t ticks[APPROACH_REGIONS];
};

struct match {
    struct arrival arrival;
    uint32_t name, members;
    int64_t weight;
    struct approach approach;
};

static struct kept {
    uint64_t priorities[MOST_MATCHES];
    size_t lowest;
    _Atomic size_t count;
    _Atomic uint64_t dropped; /* the highest priority that is not here */
    struct slot {
        _Atomic uint32_t version;
        struct match match;
    } slots[MOST_MATCHES];
} * _Atomic kept;

/* In each cell. */
struct review {
    int64_t seen, inside; /* its time at the last review, and its children's since then */
};

static const struct room *per_region, *per_lane;
static int64_t ticks_per_path;

void matches_use_rooms(struct room *of_region, struct room *of_lane)
{
    of_region->size = sizeof(struct review);
    of_lane->size = sizeof(int64_t);
    per_region = of_region;
    per_lane = of_lane;
    ticks_per_path = clock_rough_ticks(MICROSECONDS_PER_PATH);
}

static void approach_add(struct approach *approach, uint32_t path, int64_t ticks)
{
    size_t at = APPROACH_REGIONS;
    for (; at && approach->ticks[at - 1] < ticks; at--) {
        if (at < APPROACH_REGIONS) {
            approach->paths[at] = approach->paths[at - 1];
            approach->ticks[at] = approach->ticks[at - 1];
        }
    }
    if (at < APPROACH_REGIONS) {
        approach->paths[at] = path;
        approach->ticks[at] = ticks;
    }
}

/* Children have higher numbers than their parents, and so come first. */
__attribute__((noinline)) static void review_lane(const struct arrival *arrival, int64_t since,
                                                  struct approach *approach)
{
    const struct lane *lane = arrival->caller->lane;
    for (uint32_t path = path_count(); --path > 0;) {
        const struct cell *cell = lane_cell(lane, path);
        if (!cell)
            continue;
        struct review *review = room_in(cell, per_region);
        const int64_t time = stopwatch_read(PEEK(cell->time), arrival->ended_at) + cell->lingered;
        const int64_t more = time - review->seen;
        int64_t own = more - review->inside;
        *review = (struct review){time, 0};
        const struct cell *parent = lane_cell(lane, cell->path->parent->id);
        if (parent)
            ((struct review *)room_in(parent, per_region))->inside += more;
        if (cell == arrival->caller->cell)
            own -= arrival->ended_at - arrival->began_at;
        if (own > (arrival->began_at - since) / LEAST_PART_OF_APPROACH)
            approach_add(approach, path, own);
    }
}

/* The finalizer of SplitMix64. */
static inline uint64_t mixed(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

__attribute__((noinline)) RACY static void keep(const struct match *match, uint64_t priority)
{
    if (!kept)
        kept = pages_alloc(sizeof *kept);
    struct kept *all = kept;
    if (!all)
        return;
    const size_t count = PEEK(all->count), at = count < MOST_MATCHES ? count : all->lowest;
    if (count == MOST_MATCHES) {
        const bool is_lowest = priority <= all->priorities[at];
        POKE(all->dropped, is_lowest ? priority : all->priorities[at]);
        if (is_lowest)
            return;
    }
    seqlock_write_begin(&all->slots[at].version);
    all->slots[at].match = *match;
    seqlock_write_end(&all->slots[at].version);
    all->priorities[at] = priority;
    PUBLISH(all->count, count + (count < MOST_MATCHES));
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; count + 1 >= MOST_MATCHES && i < MOST_MATCHES; i++)
        if (all->priorities[i] < least)
            least = all->priorities[all->lowest = i];
}

void matches_add(struct sequence *sequence, const struct arrival *arrival)
{
    typedef unsigned __int128 wide;
    struct approach approach = {0};
    int64_t *reviewed_at = room_in(arrival->caller->lane, per_lane);
    if (arrival->ended_at - *reviewed_at > ticks_per_path * (path_count() + LEAST_PATHS)) {
        review_lane(arrival, *reviewed_at ? *reviewed_at : arrival->began_at, &approach);
        *reviewed_at = arrival->ended_at;
    }
    const int64_t since =
        sequence->ended_at < arrival->began_at ? sequence->ended_at : arrival->began_at;
    const int64_t weight = 1 + arrival->ended_at - since;
    sequence->ended_at = arrival->ended_at;
    /* Ranks that are out of step soon differ in a function, and from then on match nothing. */
    const uint64_t name = sequence->name = mixed(sequence->name + arrival->function + 1);
    const uint64_t u = (name >> 32) + 1;
    const struct kept *all = PEEK(kept);
    if (LIKELY(all && (wide)weight << 32 <= (wide)PEEK(all->dropped) * u))
        return;
    const wide priority = ((wide)weight << 32) / u;
    keep(&(struct match){*arrival, (uint32_t)name, sequence->members, weight, approach},
         priority < UINT64_MAX ? (uint64_t)priority : UINT64_MAX - 1);
}

/* One that is being replaced is left out of this snapshot. */
RACY static bool read_slot(const struct slot *slot, struct match *match)
{
    const struct seqlock_reader reader = {
        atomic_load_explicit(&slot->version, memory_order_acquire), 0};
    *match = slot->match;
    return reader.version % 2 == 0 && seqlock_read_end(&reader, &slot->version);
}

/* Further digits would only keep the file from being compressed. */
static double rounded(double value, int32_t bits)
{
    int exponent;
    const double fraction = frexp(value, &exponent);
    return ldexp(rint(ldexp(fraction, bits)), exponent - bits);
}

static void emit_match(const struct snapshot *snapshot, const uint32_t tables[2],
                       const struct match *match, double dropped)
{
    enum { FINE = 13, COARSE = 5 };
    const double tick = clock_seconds_per_tick();
    const int64_t ticks = match->arrival.ended_at - match->arrival.began_at;
    const double weight = (double)match->weight;
    const double values[] = {
        [MATCH_TIME] = rounded(tick * (double)ticks, FINE),
        [MATCH_GAP] =
            match->arrival.is_meeting ? NAN : rounded(tick * (double)(match->weight - ticks), FINE),
        [MATCH_CHANCE] = weight < dropped ? rounded(weight / dropped, COARSE) : 1,
        [MATCH_MEMBERS] = match->members};
    uint32_t keys[4] = {[3] = match->name};
    if (!caller_keys(snapshot, match->arrival.caller, keys))
        return;
    journal_put_values(snapshot->writer, tables[0], &mpi_matches, keys, values);
    for (size_t i = 0; i < APPROACH_REGIONS && match->approach.ticks[i]; i++)
        if (match->approach.paths[i] < snapshot->path_count)
            journal_put_values(
                snapshot->writer, tables[1], &mpi_approaches,
                (uint32_t[]){match->approach.paths[i], match->name},
                &(double){rounded(tick * (double)match->approach.ticks[i], COARSE + 3)});
}

void matches_emit(const struct snapshot *snapshot)
{
    const uint32_t tables[] = {journal_put_table(snapshot->writer, &mpi_matches),
                               journal_put_table(snapshot->writer, &mpi_approaches)};
    const struct kept *all = kept;
    struct match match;
    for (size_t i = 0; all && i < all->count; i++)
        if (read_slot(&all->slots[i], &match))
            emit_match(snapshot, tables, &match, (double)PEEK(all->dropped));
}
