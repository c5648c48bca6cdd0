#include "sources/mpi/episodes.h"

#include "support/clock.h"

#include <math.h>

/* Episodes are kept in bands of their time per message, four to an octave, from the quickest up. */
enum { BANDS = 12, MOST_HISTORIES = 20000 };
/* The least time may be luck, so the quick episodes are those near the first decile. */
#define DECILE 0.1
#define NEAR_IN_PARTS 1.2
#define NEAR_IN_SECONDS 2e-6

/* Sums over the episodes that a caller took part in. `own` is the caller's part of `whole`. */
struct sums {
    _Atomic int64_t own, whole;
    _Atomic uint64_t messages, bytes;
};

/* Its owner is the caller, and its key the size class of an episode's mean message. */
struct history {
    struct record record;
    struct sums all, bands[BANDS];
    _Atomic int64_t two_way;     /* the part of `all.own` from episodes that sent and received */
    _Atomic uint32_t first_band; /* 0 at first */
};

static struct record_kind histories = {.size = sizeof(struct history), .most = MOST_HISTORIES};

static inline void sums_add(struct sums *sums, int64_t own, int64_t whole, struct volume volume)
{
    BUMP(sums->own, own);
    BUMP(sums->whole, whole);
    BUMP(sums->messages, volume.messages);
    BUMP(sums->bytes, volume.bytes);
}

static inline uint32_t band_of(int64_t ticks)
{
    const uint64_t scaled = 4 * (uint64_t)ticks;
    const uint32_t digits = size_class(scaled), octave = digits > 3 ? digits - 3 : 0;
    return 4 * octave + (uint32_t)(scaled >> octave);
}

static double least_ticks_in(uint32_t band)
{
    return ldexp(4 + band % 4, (int)(band / 4) - 3);
}

static void lower_bands(struct history *history, uint32_t first_band)
{
    static const struct sums none;
    const uint32_t steps = PEEK(history->first_band) - first_band;
    for (uint32_t i = BANDS; i-- > 0;) {
        const struct sums *from = i >= steps ? &history->bands[i - steps] : &none;
        POKE(history->bands[i].own, PEEK(from->own));
        POKE(history->bands[i].whole, PEEK(from->whole));
        POKE(history->bands[i].messages, PEEK(from->messages));
        POKE(history->bands[i].bytes, PEEK(from->bytes));
    }
    POKE(history->first_band, first_band);
}

static struct history *history_of(struct caller *caller, uint32_t size)
{
    struct history *history = registry_find(caller, size);
    if (!history && (history = registry_add(&histories, caller, size)))
        registry_publish(&histories, &history->record);
    return history;
}

/* `whole` and `volume` are the episode's. */
static ALWAYS_INLINE void add_to_history(struct waiter waiter, int64_t whole, struct volume volume)
{
    uint64_t bytes = volume.bytes;
    int64_t ticks = whole;
    if (volume.messages > 1) {
        bytes /= volume.messages;
        ticks /= (int64_t)volume.messages;
    } else {
        volume.messages = 1;
    }
    const uint32_t size = size_class(bytes), band = band_of(ticks > 0 ? ticks : 1);
    struct history *history = waiter.caller->last_history;
    if (UNLIKELY(!history || history->record.key != size) &&
        !(history = waiter.caller->last_history = history_of(waiter.caller, size)))
        return;
    sums_add(&history->all, waiter.ticks, whole, volume);
    if (volume.sends && volume.receives)
        BUMP(history->two_way, waiter.ticks);
    if (UNLIKELY(band < PEEK(history->first_band) || !PEEK(history->first_band)))
        lower_bands(history, band);
    if (band - PEEK(history->first_band) < BANDS)
        sums_add(&history->bands[band - PEEK(history->first_band)], waiter.ticks, whole, volume);
}

void episode_close(struct episode *episode)
{
    for (size_t i = 0; i < episode->waiter_count; i++)
        add_to_history(episode->waiters[i], episode->ticks, episode->volume);
    episode->volume = (struct volume){0};
    episode->ticks = 0;
    episode->waiter_count = 0;
    episode->has_posted = episode->has_completed = false;
}

void episode_post(struct episode *episode, int64_t ticks, struct volume volume)
{
    if (episode->has_completed)
        episode_close(episode);
    volume_add(&episode->volume, volume);
    episode->ticks += ticks;
    episode->has_posted = true;
}

static inline void add_waiter(struct episode *episode, struct caller *caller, int64_t ticks,
                              struct volume volume)
{
    size_t at = 0;
    while (at < episode->waiter_count && episode->waiters[at].caller != caller)
        at++;
    if (UNLIKELY(at == MOST_WAITERS)) {
        episode_close(episode);
        at = 0;
    }
    if (at == episode->waiter_count)
        episode->waiters[episode->waiter_count++] = (struct waiter){caller, 0};
    episode->waiters[at].ticks += ticks;
    episode->ticks += ticks;
    volume_add(&episode->volume, volume);
}

void episode_complete(struct episode *episode, struct caller *caller, int64_t ticks,
                      struct volume volume)
{
    add_waiter(episode, caller, ticks, volume);
    episode->has_completed = true;
}

/* What was posted and stays open, as a standing receive does, must not hold the episode open. */
void episode_block(struct episode *episode, struct caller *caller, int64_t ticks,
                   struct volume volume)
{
    enum { LONGEST = 256 };
    if (episode->has_completed)
        episode_close(episode);
    if (!episode->has_posted) {
        episode_add_alone(caller, ticks, &volume);
        return;
    }
    add_waiter(episode, caller, ticks, volume);
    if (episode->volume.messages > LONGEST)
        episode_close(episode);
}

void episode_add_alone(struct caller *caller, int64_t ticks, const struct volume *volume)
{
    add_to_history((struct waiter){caller, ticks}, ticks, *volume);
}

static void sum_quick_bands(const struct history *history, double tick, double *values)
{
    double limit = INFINITY;
    for (uint32_t i = 0; i < BANDS && tick * least_ticks_in(PEEK(history->first_band) + i) < limit;
         i++) {
        const struct sums *band = &history->bands[i];
        values[EPISODE_QUICK_OWN_TIME] += tick * (double)PEEK(band->own);
        values[EPISODE_QUICK_WHOLE_TIME] += tick * (double)PEEK(band->whole);
        values[EPISODE_QUICK_MESSAGES] += (double)PEEK(band->messages);
        values[EPISODE_QUICK_BYTES] += (double)PEEK(band->bytes);
        if (isinf(limit) && values[EPISODE_QUICK_MESSAGES] >= DECILE * values[EPISODE_MESSAGES])
            limit = NEAR_IN_PARTS * tick * least_ticks_in(PEEK(history->first_band) + i + 1) +
                    NEAR_IN_SECONDS;
    }
}

void episodes_emit(const struct snapshot *snapshot)
{
    const uint32_t table = journal_put_table(snapshot->writer, &mpi_episodes);
    const double tick = clock_seconds_per_tick();
    for (const struct record *record = histories.newest; record; record = record->older) {
        const struct history *history = (const struct history *)record;
        double values[EPISODE_COLUMNS] = {
            [EPISODE_OWN_TIME] = tick * (double)PEEK(history->all.own),
            [EPISODE_TWO_WAY_TIME] = tick * (double)PEEK(history->two_way),
            [EPISODE_WHOLE_TIME] = tick * (double)PEEK(history->all.whole),
            [EPISODE_MESSAGES] = (double)PEEK(history->all.messages)};
        uint32_t keys[4] = {[3] = (uint32_t)record->key};
        sum_quick_bands(history, tick, values);
        if (caller_keys(snapshot, record->owner, keys))
            journal_put_values(snapshot->writer, table, &mpi_episodes, keys, values);
    }
}
