/* The MPI library of this process, without its header: which binary interface it has, and the
 * queries that inst puts to it. None of those sends a message.
 *
 * An error in a query would end the job. So inst asks only after a call has succeeded, and only
 * about arguments that the standard makes significant on this rank. */
#ifndef INST_WRAPPERS_MPI_LIBRARY_H
#define INST_WRAPPERS_MPI_LIBRARY_H

#include "wrappers/binding/call.h"

enum { UNDEFINED = -32766, LARGEST_STATUS = 32 };

struct interface {
    bool has_pointers; /* as handles, and not 32-bit numbers */
    word world, byte, no_communicator, no_window, no_status;
    size_t status_size;
    int32_t proc_null, root, thread_multiple, cartesian, graph;
};

extern struct mpi_library {
    atomic_bool is_known; /* nothing else is valid until then */
    struct interface is;
    int (*Type_size_x)(word type, int64_t *size);
    int (*Get_count)(word status, word type, int *count);
    int (*Get_elements_x)(word status, word type, int64_t *count);
    int (*Test_cancelled)(word status, int *answer);
    int (*Query_thread)(int *level);
    int (*Comm_test_inter)(word communicator, int *answer);
    int (*Comm_group)(word communicator, word *group);
    int (*Comm_remote_group)(word communicator, word *group);
    int (*Win_get_group)(word window, word *group);
    int (*Group_size)(word group, int *size);
    int (*Group_rank)(word group, int *rank);
    int (*Group_translate_ranks)(word from, int count, const int *ranks, word to, int *results);
    int (*Group_free)(word *group);
    int (*Topo_test)(word communicator, int *topology);
    int (*Cartdim_get)(word communicator, int *dimensions);
    int (*Cart_shift)(word communicator, int dimension, int step, int *from, int *to);
    int (*Graph_neighbors_count)(word communicator, int rank, int *count);
    int (*Dist_graph_neighbors_count)(word communicator, int *in, int *out, int *is_weighted);
    int (*Group_from_session_pset)(word session, const char *name, word *group); /* or NULL */
} mpi HIDDEN;

/* Once MPI has started, by a call through this binding. */
void library_find(const struct binding *binding);

/* A register that holds a number may have anything in its upper half. */
static inline word handle_from(word given)
{
    return mpi.is.has_pointers ? given : (uint32_t)given;
}

static inline word handle_in(word array, size_t index)
{
    return mpi.is.has_pointers ? ((const word *)array)[index] : ((const uint32_t *)array)[index];
}

/* With no elements the type may be MPI_DATATYPE_NULL. */
static inline uint64_t library_bytes_of(int64_t elements, word type)
{
    int64_t size = 0;
    if (elements > 0)
        mpi.Type_size_x(type, &size);
    return size > 0 ? (uint64_t)elements * (uint64_t)size : 0;
}

/* Every status holds bytes, so this needs no datatype, which may be partly filled or freed. */
static inline uint64_t library_bytes_received(word status)
{
    int few = 0;
    int64_t many = 0;
    mpi.Get_count(status, mpi.is.byte, &few);
    if (LIKELY(few >= 0))
        return (uint64_t)few;
    mpi.Get_elements_x(status, mpi.is.byte, &many);
    return many > 0 ? (uint64_t)many : 0;
}

#endif
