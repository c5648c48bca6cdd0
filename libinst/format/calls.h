/* The tables on MPI calls and OpenMP waits that the tool reads by name, to estimate waiting.
 * docs/file-format.md says what their columns mean. A later version may add columns at the end. */
#ifndef INST_FORMAT_CALLS_H
#define INST_FORMAT_CALLS_H

#include "format/tables.h"

extern const struct table mpi_sites, mpi_untimed, mpi_sizes, mpi_peers, mpi_episodes, mpi_matches,
    mpi_approaches, lock_sites;

/* Where a stored row has its keys, after the process. The detail is a size or a call. */
enum { CALLER_THREAD = 1, CALLER_REGION, CALLER_SITE, CALLER_DETAIL };

enum { SITE_CALLS, SITE_TIME, SITE_MESSAGES, SITE_BYTES, SITE_FRUITLESS_TIME };
enum { UNTIMED_CALLS, UNTIMED_ERROR };
enum { SIZE_CALLS, SIZE_TIME, SIZE_BYTES };
enum { PEER_CALLS, PEER_BYTES, PEER_FETCHES, PEER_FETCHED_BYTES };
enum {
    EPISODE_OWN_TIME,
    EPISODE_TWO_WAY_TIME,
    EPISODE_WHOLE_TIME,
    EPISODE_MESSAGES,
    EPISODE_QUICK_OWN_TIME,
    EPISODE_QUICK_WHOLE_TIME,
    EPISODE_QUICK_MESSAGES,
    EPISODE_QUICK_BYTES,
    EPISODE_COLUMNS,
};
enum { MATCH_TIME, MATCH_GAP, MATCH_CHANCE, MATCH_MEMBERS };
enum { LOCK_CALLS, LOCK_TIME, LOCK_CONSTRUCT };

/* These numbers are stored. */
enum lock_construct { CONSTRUCT_CRITICAL, CONSTRUCT_LOCK, CONSTRUCT_ORDERED, CONSTRUCT_COUNT };
/* The key of a rank outside MPI_COMM_WORLD, or past the limit. */
enum { OTHER_PEERS = INT32_MAX };

/* Messages of 2^(k-1) to 2^k - 1 bytes are of class k, and empty ones of class 0. */
enum { SIZE_CLASSES = 65 };
static inline uint32_t size_class(uint64_t bytes)
{
    return bytes ? 64 - (uint32_t)__builtin_clzll(bytes) : 0;
}

#endif
