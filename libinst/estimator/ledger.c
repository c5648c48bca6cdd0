#include "estimator/ledger.h"

#include "support/seqlock.h"

#include <math.h>
#include <string.h>

enum {
    FREE_ENTRIES = 1000, /* per group: a thread's first entries are all read */
    SURE_ENTRIES = 8,    /* and so are a region's, and one more for each group */
    REVIEW_EVERY = 8,
    LONGEST_PERIOD = 1 << 20,
    LONG_IN_MEANS = 4,
    LEAST_PART_OF_BUDGET = 3, /* that reads get, or the counts would be worthless */
    /* A drawn entry takes three reads and the boundary after it one, all colder than measured. */
    DRAW_IN_PAIRS = 3,
};

static bool takes_turns(const struct scheme *scheme)
{
    return scheme->group_count > 1;
}

size_t account_size(const struct scheme *scheme)
{
    return sizeof(struct account) + scheme->width * sizeof(struct audit);
}

size_t reader_size(const struct scheme *scheme)
{
    return sizeof(struct reader) + scheme->width * (2 * sizeof(uint64_t) + sizeof(double)) +
           scheme->group_count * sizeof(uint16_t);
}

size_t ledger_size(const struct scheme *scheme)
{
    return sizeof(struct ledger) + 2 * scheme->width * sizeof(uint64_t);
}

void reader_start(struct reader *reader, const struct scheme *scheme, void *context, size_t group,
                  uint64_t seed)
{
    const int64_t now = scheme->now(context);
    /* Turn numbers must not recur in the ledgers that the thread takes over. */
    *reader = (struct reader){.scheme = scheme,
                              .context = context,
                              .random = seed,
                              .read_at = now,
                              .boundary_at = now,
                              .stretch_weight = 1,
                              .turn = {.group = group,
                                       .number = seed | 1,
                                       .began_at = now,
                                       .switch_cost = 8 * scheme->read_cost},
                              .totals = (uint64_t *)(reader + 1)};
    memset(reader->totals, 0, scheme->width * sizeof *reader->totals);
    reader->before = reader->totals + scheme->width;
    reader->top_rate = (double *)(reader->before + scheme->width);
    reader->round = (uint16_t *)(reader->top_rate + scheme->width);
    memcpy(reader->top_rate, scheme->top_rate, scheme->width * sizeof *reader->top_rate);
}

static uint64_t counted_since(const struct reader *reader, const uint64_t *start, size_t total)
{
    const int64_t counted =
        (int64_t)(reader->totals[total] - start[total] - reader->scheme->footprint[total]);
    return counted > 0 ? (uint64_t)counted : 0;
}

/* A stretch that was read for sure, or ends with a long part, stands for itself alone. */
static void audit_stretch(struct reader *reader, int64_t now)
{
    const double weight = reader->stretch_weight,
                 ticks = (double)(now - reader->read_at) + (double)reader->scheme->read_cost;
    const bool is_long = now - reader->boundary_at > reader->scheme->affordable;
    for (size_t i = 0; i < reader->scheme->width; i++) {
        struct audit *audit = &reader->account->audits[i];
        const double count = (double)counted_since(reader, reader->before, i);
        /* The scheme's is only what is thought possible. */
        if (count > reader->top_rate[i] * ticks)
            reader->top_rate[i] = 2 * count / ticks;
        audit->total += count;
        if (!is_long)
            audit_add(audit, weight, count);
        else if (weight == 0)
            audit->unusual += count;
    }
}

/* An unread entry starts, for its bounds, from the last read before it. */
static void note_starts(struct reader *reader)
{
    for (struct ledger *open = reader->innermost; open && !open->has_start; open = open->outer) {
        memcpy(open->counts, reader->totals, reader->scheme->width * sizeof *open->counts);
        open->started_from = reader->read_at;
        open->has_start = true;
    }
}

/* Inlined, since every return after a system call is mispredicted. */
static ALWAYS_INLINE bool read_counters(struct reader *reader, struct ledger *payer, int64_t now)
{
    const struct scheme *scheme = reader->scheme;
    const bool is_audited = reader->stretch_weight != 1 || reader->account->unread_entries;
    note_starts(reader);
    if (is_audited)
        memcpy(reader->before, reader->totals, scheme->width * sizeof *reader->before);
    if (UNLIKELY(!scheme->read(reader->context, reader->totals, now - reader->read_at)))
        return false;
    if (is_audited)
        audit_stretch(reader, now);
    reader->read_at = now;
    reader->account->audited_entries = reader->account->unread_entries;
    if (payer) {
        payer->reads++;
        reader->account->reads++;
    }
    return true;
}

void reader_catch_up(struct reader *reader, int64_t now)
{
    read_counters(reader, reader->innermost, now);
}

void reader_drop(struct reader *reader, int64_t now)
{
    if (!reader->scheme->read(reader->context, NULL, now - reader->read_at))
        return;
    reader->read_at = reader->boundary_at = now;
    reader->account->reads++;
    if (reader->innermost)
        reader->innermost->reads++;
}

static struct turn_record *turn_record_create(const struct scheme *scheme)
{
    const size_t vectors = scheme->width * (sizeof(double) + sizeof(uint64_t));
    const size_t sums = scheme->event_count * sizeof(struct turn_sums);
    struct turn_record *record =
        scheme->allocate(sizeof *record + vectors + sums + scheme->group_count);
    if (record) {
        record->open = (double *)(record + 1);
        record->credited = (uint64_t *)(record->open + scheme->width);
        record->sums = (struct turn_sums *)(record->credited + scheme->width);
        record->has_met = (bool *)(record->sums + scheme->event_count);
    }
    return record;
}

static void close_turn(const struct scheme *scheme, struct turn_record *record)
{
    const double work = record->open[scheme->event_count];
    for (size_t e = 0; e < scheme->event_count; e++)
        turn_sums_add(&record->sums[e], work, scheme_counts(scheme, record->group, e),
                      record->open[e]);
    memset(record->open, 0, scheme->width * sizeof *record->open);
}

/* Adds what a read entry has counted since it began, or since the last change of groups. */
static void credit_turn(const struct reader *reader, const struct ledger *ledger)
{
    const struct scheme *scheme = reader->scheme;
    struct turn_record *record = ledger->turns;
    if (record->number != reader->turn.number)
        close_turn(scheme, record);
    record->number = reader->turn.number;
    record->group = reader->turn.group;
    record->groups_met += !record->has_met[record->group];
    record->has_met[record->group] = true;
    for (size_t i = 0; i < scheme->width; i++)
        record->open[i] += ledger->weight * (double)counted_since(reader, record->credited, i);
    memcpy(record->credited, reader->totals, scheme->width * sizeof *record->credited);
}

void reader_switch(struct reader *reader, size_t group, int64_t now)
{
    const struct scheme *scheme = reader->scheme;
    if (!read_counters(reader, reader->innermost, now))
        return;
    for (struct ledger *open = reader->innermost; open; open = open->outer) {
        seqlock_write_begin(&open->version);
        if (open->weight && open->turns)
            credit_turn(reader, open);
        seqlock_write_end(&open->version);
    }
    if (group != reader->turn.group)
        scheme->use_group(reader->context, group);
    const int64_t after = scheme->now(reader->context), usual = reader->turn.switch_cost;
    /* Capped, since the thread may have been off its processor. */
    const int64_t cost = after - now < 4 * usual ? after - now : 4 * usual;
    if (group != reader->turn.group)
        reader->turn.switch_cost = (3 * usual + cost) / 4 + 1;
    reader->account->reads += (uint64_t)(cost / scheme->read_cost);
    if (reader->innermost)
        reader->innermost->reads += (uint64_t)(cost / scheme->read_cost);
    reader->turn.group = group;
    reader->turn.number++;
    reader->turn.began_at = reader->read_at = after;
    reader->boundary_at += after - now;
}

int64_t ledger_enter_with_read(struct reader *reader, struct ledger *ledger, uint32_t weight,
                               int64_t now)
{
    const struct scheme *scheme = reader->scheme;
    /* Drawn or not, an entry after a pause must not stand for others that followed none. */
    if (weight != 1 && (now - reader->boundary_at > scheme->affordable ||
                        now - reader->read_at > 4 * scheme->affordable))
        weight = 1;
    bool ok = read_counters(reader, ledger, now);
    /* A rare read runs cold, and would count more of itself than the footprint allows for. */
    if (ok && weight > 1) {
        reader->stretch_weight = 1;
        ok = read_counters(reader, ledger, now);
    }
    if (UNLIKELY(takes_turns(scheme) && !ledger->turns))
        ledger->turns = turn_record_create(scheme);
    seqlock_write_begin(&ledger->version);
    ledger->weight = reader->stretch_weight = ok ? weight : 0;
    memcpy(ledger->counts, reader->totals, scheme->width * sizeof *ledger->counts);
    if (ledger->turns)
        memcpy(ledger->turns->credited, reader->totals, scheme->width * sizeof *ledger->counts);
    ledger->has_start = true;
    ledger->started_from = reader->read_at = now = scheme->now(reader->context);
    ledger_open(reader, ledger, now);
    seqlock_write_end(&ledger->version);
    return now;
}

static double reading_budget(const struct scheme *scheme, const struct account *account,
                             double elapsed)
{
    const double spent = (scheme->spent_elsewhere ? PEEK(*scheme->spent_elsewhere) : 0) +
                         scheme->entry_cost * (double)account->entries / (elapsed + 1);
    return fmax(scheme->budget - spent, scheme->budget / LEAST_PART_OF_BUDGET);
}

/* Sets how often the region's next entries are read. Half of the reads' budget goes by the regions'
 * time and half evenly to those that need it; overspending, as nested regions cause, tightens both.
 */
static void review(const struct reader *reader, struct ledger *ledger, int64_t now)
{
    const struct scheme *scheme = reader->scheme;
    struct account *account = reader->account;
    const double pair = 2 * (double)scheme->read_cost,
                 groups = fmax(1, (double)scheme->group_count);
    const double elapsed = (double)(now - scheme->started_at),
                 budget = reading_budget(scheme, account, elapsed), allowed = budget * elapsed + 1;
    const double full_cost = pair * (double)ledger->entries, own = budget * (double)ledger->ticks;
    const double even = allowed / (account->hot_ledgers + !ledger->long_after);
    double period = 1;
    if (pair * ((double)account->entries - FREE_ENTRIES * groups) > allowed &&
        (double)ledger->entries > SURE_ENTRIES + groups && full_cost > own &&
        full_cost > even / 4) {
        const double spent =
            (pair / 2 * (double)account->reads - pair * FREE_ENTRIES * groups) / allowed;
        period =
            1 + DRAW_IN_PAIRS * full_cost / ((own + even) / 2) * (spent > 1 ? spent * spent : 1);
        account->hot_ledgers += !ledger->long_after;
        ledger->long_after = 1 + LONG_IN_MEANS * ledger->ticks / (int64_t)ledger->entries;
    }
    ledger->period = period < 2 ? 0 : (uint32_t)fmin(period, LONGEST_PERIOD);
    ledger->odds = ledger->period ? UINT32_MAX / ledger->period : 0;
}

static struct unread_sums *unread_sums_of(const struct scheme *scheme, struct ledger *ledger)
{
    if (!ledger->unread)
        ledger->unread = scheme->allocate(sizeof *ledger->unread +
                                          scheme->width * sizeof *ledger->unread->totals);
    return ledger->unread;
}

static void add_drawn(const struct reader *reader, struct ledger *ledger, bool is_long)
{
    struct unread_sums *sums = unread_sums_of(reader->scheme, ledger);
    if (!sums)
        return;
    stratum_add(is_long ? &sums->lengthy : &sums->usual, ledger->weight);
    for (size_t i = 0; i < reader->scheme->width; i++)
        stratum_sums_add(is_long ? &sums->totals[i].lengthy : &sums->totals[i].usual,
                         ledger->weight, (double)counted_since(reader, ledger->counts, i));
}

/* The entry counted at most what lies between the reads around it. It counted at least that, less
 * the most that the time before it can have held. So it is never given a neighbour's counts. */
static bool add_bounds(const struct reader *reader, struct ledger *ledger)
{
    struct unread_sums *sums = unread_sums_of(reader->scheme, ledger);
    const double before = (double)(ledger->entered_at - ledger->started_from);
    for (size_t i = 0; sums && i < reader->scheme->width; i++) {
        const double most = (double)counted_since(reader, ledger->counts, i);
        sums->totals[i].most += most;
        sums->totals[i].least += fmax(0, most - ceil(before * reader->top_rate[i]));
    }
    if (sums)
        sums->lengthy.unread++;
    return sums != NULL;
}

void ledger_leave_with_read(struct reader *reader, struct ledger *ledger, int64_t now)
{
    const struct scheme *scheme = reader->scheme;
    const uint32_t weight = ledger->weight;
    const int64_t ticks = now - ledger->entered_at;
    const bool ok = read_counters(reader, ledger, now);
    const bool is_long = ticks > scheme->affordable && ticks > ledger->long_after;
    seqlock_write_begin(&ledger->version);
    if (ok && weight) {
        for (size_t i = 0, width = scheme->width; i < width; i++)
            ledger->counts[width + i] += counted_since(reader, ledger->counts, i);
        ledger->read_entries++;
        if (ledger->turns)
            credit_turn(reader, ledger);
        if (weight > 1)
            add_drawn(reader, ledger, is_long);
    } else if (!ok || !is_long || !add_bounds(reader, ledger)) {
        ledger->usual_unread++;
        reader->account->unread_entries++;
        reader->account->audited_entries += ok;
    }
    ledger->weight = 0;
    reader->stretch_weight = ok ? weight : 0;
    ledger_close(reader, ledger, now);
    seqlock_write_end(&ledger->version);
    if (!scheme->reads_all && weight && (ledger->period || ledger->entries % REVIEW_EVERY == 1))
        review(reader, ledger, now);
}
