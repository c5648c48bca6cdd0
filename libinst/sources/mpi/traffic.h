/* The calls, time and bytes of MPI by site, by size and by peer. The registry must be locked,
 * except to emit. */
#ifndef INST_SOURCES_MPI_TRAFFIC_H
#define INST_SOURCES_MPI_TRAFFIC_H

#include "core/shortcut.h"
#include "core/source.h"
#include "format/calls.h"
#include "sources/mpi/registry.h"

/* One thread's calls of one function from one site, within one region. */
struct caller {
    struct record record;
    const struct cell *cell;
    const struct lane *lane;
    uint32_t site;
    _Atomic uint64_t calls, messages, bytes;
    _Atomic int64_t ticks, fruitless_ticks; /* the second are of polls that found nothing */
    /* The function's name and the region around it, to know its next call by. */
    const char *name;
    const struct cell *outer;
    struct size_bin *last_bin;
    struct history *last_history;
    struct shortcut shortcut;
    struct time_doubt doubt;
};

struct size_bin {
    struct record record; /* its key is the class, and its owner the cell */
    const struct caller *first_caller;
    _Atomic uint64_t messages, bytes;
    _Atomic int64_t ticks;
};

/* Both give NULL without memory. */
struct caller *caller_of(const struct lane *lane, const struct cell *cell,
                         const void *return_address);
struct size_bin *traffic_find_bin(struct caller *caller, uint32_t class);

/* `ticks` are the message's share of the call's. */
static inline void traffic_add_message(struct caller *caller, uint64_t bytes, int64_t ticks)
{
    struct size_bin *bin = caller->last_bin;
    BUMP(caller->bytes, bytes);
    BUMP(caller->messages, 1);
    if (UNLIKELY(!bin || bin->record.key != size_class(bytes)) &&
        !(bin = caller->last_bin = traffic_find_bin(caller, size_class(bytes))))
        return;
    BUMP(bin->messages, 1);
    BUMP(bin->bytes, bytes);
    BUMP(bin->ticks, ticks);
}

/* For a message to a world rank, or one that is fetched from its window. */
void traffic_add_peer(int32_t peer, uint64_t bytes, bool is_fetched);

/* A table's keys for the thread, region and site. False if they are left for the next snapshot. */
bool caller_keys(const struct snapshot *snapshot, const struct caller *caller, uint32_t keys[3]);
/* The measure `bytes`, which even a process without MPI declares. */
void traffic_emit_bytes(const struct snapshot *snapshot);
/* Returns the number of the table of sites, for a call that is still open. */
uint32_t traffic_emit(const struct snapshot *snapshot);

#endif
