#include "sources/mpi/traffic.h"

#include "core/lanes.h"
#include "core/notes.h"
#include "core/sites.h"
#include "support/clock.h"

enum { MOST_CALLERS = 50000, MOST_PEERS = 1024 };

struct peer {
    struct record record; /* its key is the world rank */
    struct {
        _Atomic uint64_t messages, bytes;
    } sent, fetched;
};

/* A cell has a bounded number of bins, and of callers past the limit. */
static struct record_kind callers = {.size = sizeof(struct caller), .most = UINT32_MAX},
                          bins = {.size = sizeof(struct size_bin), .most = UINT32_MAX},
                          peers = {.size = sizeof(struct peer), .most = MOST_PEERS + 1};

static struct caller *add_caller(const struct lane *lane, const struct cell *cell,
                                 const void *return_address)
{
    const uint32_t site = callers.count < MOST_CALLERS ? site_number(return_address) : OTHER_SITES;
    const uintptr_t key = site == OTHER_SITES ? UINTPTR_MAX : (uintptr_t)return_address;
    struct caller *caller = registry_find(cell, key);
    if (!caller && (caller = registry_add(&callers, cell, key))) {
        caller->cell = cell;
        caller->lane = lane;
        caller->site = site;
        registry_publish(&callers, &caller->record);
    }
    return caller;
}

struct caller *caller_of(const struct lane *lane, const struct cell *cell,
                         const void *return_address)
{
    struct caller *caller = registry_find(cell, (uintptr_t)return_address);
    return LIKELY(caller) ? caller : add_caller(lane, cell, return_address);
}

/* No return address is as low as a class, so bins and callers can have the same owner. */
struct size_bin *traffic_find_bin(struct caller *caller, uint32_t class)
{
    struct size_bin *bin = registry_find(caller->cell, class);
    if (!bin && (bin = registry_add(&bins, caller->cell, class))) {
        bin->first_caller = caller;
        registry_publish(&bins, &bin->record);
    }
    return bin;
}

static struct peer *add_peer(int32_t rank)
{
    if (peers.count >= MOST_PEERS) {
        note_add("a rank had more than 1024 peers; the later ones are shown as (other ranks)");
        rank = OTHER_PEERS;
    }
    struct peer *peer = registry_find(&peers, (uintptr_t)rank);
    if (!peer && (peer = registry_add(&peers, &peers, (uintptr_t)rank)))
        registry_publish(&peers, &peer->record);
    return peer;
}

void traffic_add_peer(int32_t rank, uint64_t bytes, bool is_fetched)
{
    struct peer *peer = registry_find(&peers, (uintptr_t)rank);
    if (UNLIKELY(!peer) && !(peer = add_peer(rank)))
        return;
    __typeof__(peer->sent) *sums = is_fetched ? &peer->fetched : &peer->sent;
    BUMP(sums->messages, 1);
    BUMP(sums->bytes, bytes);
}

bool caller_keys(const struct snapshot *snapshot, const struct caller *caller, uint32_t keys[3])
{
    if (caller->lane->index >= snapshot->lane_count ||
        caller->cell->path->id >= snapshot->path_count)
        return false;
    keys[0] = snapshot->threads[caller->lane->index];
    keys[1] = caller->cell->path->id;
    keys[2] = caller->site;
    return true;
}

static void emit_caller(const struct snapshot *snapshot, uint32_t table,
                        const struct caller *caller)
{
    const double tick = clock_seconds_per_tick();
    int64_t open;
    if (shortcut_under_way(caller->lane->owner, snapshot->now, &open) != &caller->shortcut)
        open = 0;
    const double values[] = {[SITE_CALLS] = (double)PEEK(caller->calls),
                             [SITE_TIME] = tick * (double)(PEEK(caller->ticks) + open),
                             [SITE_MESSAGES] = (double)PEEK(caller->messages),
                             [SITE_BYTES] = (double)PEEK(caller->bytes),
                             [SITE_FRUITLESS_TIME] =
                                 tick * (double)(PEEK(caller->fruitless_ticks) + open)};
    uint32_t keys[3];
    if (caller_keys(snapshot, caller, keys))
        journal_put_values(snapshot->writer, table, &mpi_sites, keys, values);
}

static void emit_sizes(const struct snapshot *snapshot)
{
    const uint32_t table = journal_put_table(snapshot->writer, &mpi_sizes);
    const double tick = clock_seconds_per_tick();
    for (const struct record *record = bins.newest; record; record = record->older) {
        const struct size_bin *bin = (const struct size_bin *)record;
        const double values[] = {[SIZE_CALLS] = (double)PEEK(bin->messages),
                                 [SIZE_TIME] = tick * (double)PEEK(bin->ticks),
                                 [SIZE_BYTES] = (double)PEEK(bin->bytes)};
        uint32_t keys[3];
        if (!caller_keys(snapshot, bin->first_caller, keys))
            continue;
        keys[2] = (uint32_t)record->key;
        journal_put_values(snapshot->writer, table, &mpi_sizes, keys, values);
    }
}

static void emit_peers(const struct snapshot *snapshot)
{
    const uint32_t table = journal_put_table(snapshot->writer, &mpi_peers);
    for (const struct record *record = peers.newest; record; record = record->older) {
        const struct peer *peer = (const struct peer *)record;
        const double values[] = {[PEER_CALLS] = (double)PEEK(peer->sent.messages),
                                 [PEER_BYTES] = (double)PEEK(peer->sent.bytes),
                                 [PEER_FETCHES] = (double)PEEK(peer->fetched.messages),
                                 [PEER_FETCHED_BYTES] = (double)PEEK(peer->fetched.bytes)};
        journal_put_values(snapshot->writer, table, &mpi_peers, &(uint32_t){(uint32_t)record->key},
                           values);
    }
}

void traffic_emit_bytes(const struct snapshot *snapshot)
{
    static const struct column bytes = {
        .name = "bytes", .unit = "bytes", .listed = true, .absence = "only MPI calls move bytes"};
    static const struct table table = {"mpi", BY(THREAD) | BY(REGION), &bytes, 1};
    const uint32_t number = journal_put_table(snapshot->writer, &table);
    for (const struct record *record = callers.newest; record; record = record->older) {
        const struct caller *caller = (const struct caller *)record;
        uint32_t keys[3];
        if (PEEK(caller->messages) && caller_keys(snapshot, caller, keys))
            journal_put_values(snapshot->writer, number, &table, keys,
                               &(double){(double)PEEK(caller->bytes)});
    }
}

static void emit_untimed(const struct snapshot *snapshot)
{
    const uint32_t table = journal_put_table(snapshot->writer, &mpi_untimed);
    for (const struct record *record = callers.newest; record; record = record->older) {
        const struct caller *caller = (const struct caller *)record;
        const double error = time_doubt_error(&caller->doubt);
        uint32_t keys[3];
        if (error > 0 && caller_keys(snapshot, caller, keys))
            journal_put_values(snapshot->writer, table, &mpi_untimed, keys,
                               (double[]){[UNTIMED_CALLS] = (double)PEEK(caller->doubt.calls),
                                          [UNTIMED_ERROR] = clock_seconds_per_tick() * error});
    }
}

uint32_t traffic_emit(const struct snapshot *snapshot)
{
    const uint32_t sites = journal_put_table(snapshot->writer, &mpi_sites);
    for (const struct record *record = callers.newest; record; record = record->older)
        emit_caller(snapshot, sites, (const struct caller *)record);
    emit_untimed(snapshot);
    emit_sizes(snapshot);
    emit_peers(snapshot);
    return sites;
}
