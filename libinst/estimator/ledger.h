/* The estimator: which entries of a region are read, and what is kept of the readings.
 *
 * It is pure. The clock, the counters, memory and the random seed are given to it, so the same code
 * runs in the program and in simulation. docs/estimates.md explains the method as a whole.
 *
 * A ledger is one thread's record of one region. Its owner draws, enters and leaves in nested
 * order; any thread may call ledger_totals(). */
#ifndef INST_ESTIMATOR_LEDGER_H
#define INST_ESTIMATOR_LEDGER_H

#include "estimator/subset.h"
#include "estimator/turns.h"

#include <stdatomic.h>

/* What all threads share. Times are in ticks of the caller's clock. */
struct scheme {
    /* Totals have an entry per event and then, if groups take turns, one for the work done. */
    size_t event_count, width, group_count;
    const bool *is_in_group;   /* by group, then event */
    const uint64_t *footprint; /* what a read itself counts */
    const double *top_rate;    /* the most that can be counted in a tick */
    double budget;             /* the share of the time that measuring may take */
    /* What reading shares that with: each entry's own cost, and a share that may be NULL. */
    double entry_cost;
    const _Atomic double *spent_elsewhere;
    bool reads_all;
    int64_t started_at, read_cost;
    int64_t affordable; /* the work that pays for a pair of reads */

    /* Each takes the reader's `context`. */
    int64_t (*now)(void *context);
    /* Adds what was counted in the `ticks` since the last call; NULL `totals` drops it. */
    bool (*read)(void *context, uint64_t *totals, int64_t ticks);
    void (*use_group)(void *context, size_t group);
    /* Zeroed memory for good, or NULL. */
    void *(*allocate)(size_t size);
};

static inline bool scheme_counts(const struct scheme *scheme, size_t group, size_t event)
{
    return scheme->is_in_group[group * scheme->event_count + event];
}

/* What outlasts a thread, for the next one that takes its place and its ledgers. */
struct account {
    uint64_t entries, reads;
    uint32_t hot_ledgers;                     /* those that are read on a subset */
    uint64_t unread_entries, audited_entries; /* the second are those before the last read */
    struct audit audits[];                    /* by total */
};

/* A thread's counters, and where it stands. */
struct reader {
    const struct scheme *scheme;
    void *context;
    struct account *account;
    struct ledger *innermost;
    uint64_t random;
    int64_t read_at, boundary_at;
    /* The weight of the boundary that the last read was for, until the next boundary is read too.
     */
    uint32_t stretch_weight;
    struct turn {
        size_t group;
        uint64_t number, followed; /* its own, and that of the master that it follows */
        const struct ledger *opener;
        int64_t began_at, switch_cost;
        size_t next_in_round;
    } turn;
    uint64_t *totals, *before; /* now, and at the read before */
    double *top_rate;
    uint16_t *round; /* the groups, shuffled */
};

/* Kept only once a region has unread entries. */
struct unread_sums {
    struct stratum usual, lengthy;
    struct {
        struct stratum_sums usual, lengthy;
        double least, most; /* of the unread long entries */
    } totals[];
};

/* A region's share of the turn that it was last entered in. */
struct turn_record {
    uint64_t number;
    size_t group, groups_met;
    double *open;           /* weighted counts, by total */
    uint64_t *credited;     /* the totals up to which the open entry is in `open` */
    struct turn_sums *sums; /* by event */
    bool *has_met;          /* by group */
};

struct ledger {
    struct ledger *outer;
    int64_t entered_at, ticks;
    uint32_t weight;       /* of the open entry: 0 if it is unread, else 1 / its chance */
    uint32_t period, odds; /* of the next: 1 / its chance, and that out of 2^32 - 1; 0 for sure */
    bool is_open, has_start;
    _Atomic uint32_t version; /* of support/seqlock.h */
    uint64_t entries, read_entries, usual_unread, reads;
    int64_t long_after;
    int64_t started_from; /* when `start` was read */
    struct unread_sums *unread;
    struct turn_record *turns;
    /* By total: those at the start of the open entry, and then the sums over read entries. */
    uint64_t counts[];
};

/* Each starts out as that many zeroed bytes. */
size_t account_size(const struct scheme *scheme);
size_t reader_size(const struct scheme *scheme);
size_t ledger_size(const struct scheme *scheme);

void reader_start(struct reader *reader, const struct scheme *scheme, void *context, size_t group,
                  uint64_t seed);
/* Brings the totals up to date, between boundaries. */
void reader_catch_up(struct reader *reader, int64_t now);
/* Drops what was counted since the last read. */
void reader_drop(struct reader *reader, int64_t now);
/* Changes groups. What the open entries have counted so far goes to the turn that ends. */
void reader_switch(struct reader *reader, size_t group, int64_t now);

static inline uint32_t reader_random(struct reader *reader)
{
    reader->random = reader->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(reader->random >> 32);
}

/* Bernoulli sampling: the next entry's weight, which a whole team may share. */
static inline uint32_t ledger_draw(struct reader *reader, const struct ledger *ledger)
{
    return LIKELY(!ledger->period) ? 1 : reader_random(reader) <= ledger->odds ? ledger->period : 0;
}

/* Whether a boundary needs a read even though it was not drawn: the one before it was, or a long
 * time has passed since that one or since any read. */
static inline bool reader_is_due(const struct reader *reader, int64_t now)
{
    const int64_t affordable = reader->scheme->affordable;
    return reader->stretch_weight || now - reader->boundary_at > affordable ||
           now - reader->read_at > 4 * affordable;
}

/* An entry tries the inline function first, which does no floating-point arithmetic, and then
 * these. The first returns when the entry begins. */
int64_t ledger_enter_with_read(struct reader *reader, struct ledger *ledger, uint32_t weight,
                               int64_t now);
void ledger_leave_with_read(struct reader *reader, struct ledger *ledger, int64_t now);

static inline void ledger_open(struct reader *reader, struct ledger *ledger, int64_t now)
{
    ledger->outer = reader->innermost;
    ledger->entered_at = reader->boundary_at = now;
    ledger->is_open = true;
    reader->innermost = ledger;
    reader->account->entries++;
}

static inline bool ledger_try_entering_unread(struct reader *reader, struct ledger *ledger,
                                              uint32_t weight, int64_t now)
{
    if (weight || UNLIKELY(reader_is_due(reader, now)))
        return false;
    ledger->has_start = false;
    ledger_open(reader, ledger, now);
    return true;
}

static inline void ledger_close(struct reader *reader, struct ledger *ledger, int64_t now)
{
    ledger->ticks += now - ledger->entered_at;
    ledger->entries++;
    ledger->is_open = false;
    reader->innermost = ledger->outer;
    reader->boundary_at = now;
}

static inline bool ledger_try_leaving_unread(struct reader *reader, struct ledger *ledger,
                                             int64_t now)
{
    if (ledger->weight ||
        UNLIKELY(reader->stretch_weight || now - ledger->entered_at > reader->scheme->affordable))
        return false;
    ledger->usual_unread++;
    reader->account->unread_entries++;
    ledger_close(reader, ledger, now);
    return true;
}

#endif
