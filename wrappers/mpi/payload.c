#include "wrappers/mpi/payload.h"

#include "wrappers/next.h"

#include <dlfcn.h>

enum { MPICH_COMM_WORLD = 0x44000000, MPICH_STATUS_IGNORE = 1, OPEN_MPI_STATUS_IGNORE = 0 };
enum { MPICH_PROC_NULL = -1, OPEN_MPI_PROC_NULL = -2 };

static struct {
    bool known, is_open_mpi;
    int (*type_size)(word type, int64_t *size);
    int (*get_count)(word status, word type, int *count);
    int (*rank)(word communicator, int *rank);
    int (*size)(word communicator, int *size);
    int (*is_inter)(word communicator, int *answer);
    /* Open MPI's Fortran handles are numbers and its C handles pointers; MPICH's are the same. */
    word (*type_to_c)(int handle), (*communicator_to_c)(int handle);
    const void *fortran_ignore[3];
} mpi;

/* The program's own copy of a variable comes before the library's. */
static void *variable(const char *name, const void *caller)
{
    bool is_global;
    void *address = dlsym(RTLD_DEFAULT, name);
    return address ? address : next_symbol(name, caller, &is_global);
}

void payload_start(const void *caller, int32_t *rank, int32_t *size)
{
    bool is_global;
    mpi.type_size = next_symbol("PMPI_Type_size_x", caller, &is_global);
    mpi.get_count = next_symbol("PMPI_Get_count", caller, &is_global);
    mpi.rank = next_symbol("PMPI_Comm_rank", caller, &is_global);
    mpi.size = next_symbol("PMPI_Comm_size", caller, &is_global);
    mpi.is_inter = next_symbol("PMPI_Comm_test_inter", caller, &is_global);
    const void *world = variable("ompi_mpi_comm_world", caller);
    mpi.is_open_mpi = world != NULL;
    if (mpi.is_open_mpi) {
        mpi.type_to_c = next_symbol("PMPI_Type_f2c", caller, &is_global);
        mpi.communicator_to_c = next_symbol("PMPI_Comm_f2c", caller, &is_global);
        mpi.fortran_ignore[0] = variable("mpi_fortran_status_ignore_", caller);
    } else {
        void *const *ignore = variable("MPI_F_STATUS_IGNORE", caller);
        mpi.fortran_ignore[1] = ignore ? *ignore : NULL;
        mpi.fortran_ignore[2] = variable("MPIR_F08_MPI_STATUS_IGNORE_OBJ", caller);
    }
    mpi.known = mpi.type_size && mpi.get_count && mpi.rank && mpi.size && mpi.is_inter &&
                (mpi.is_open_mpi ? mpi.type_to_c && mpi.communicator_to_c
                                 : variable("MPIR_Dup_fn", caller) != NULL);
    *rank = *size = 0;
    if (mpi.known) {
        mpi.rank(mpi.is_open_mpi ? (word)world : MPICH_COMM_WORLD, rank);
        mpi.size(mpi.is_open_mpi ? (word)world : MPICH_COMM_WORLD, size);
    }
}

static bool is_ignored(enum binding binding, word status)
{
    if (binding == BINDING_C)
        return status == (mpi.is_open_mpi ? OPEN_MPI_STATUS_IGNORE : MPICH_STATUS_IGNORE);
    for (size_t i = 0; i < COUNT_OF(mpi.fortran_ignore); i++)
        if (status == (word)mpi.fortran_ignore[i])
            return true;
    return false;
}

void payload_keep_status(const struct payload *payload, enum binding binding, word *arguments,
                         struct spare_status *spare)
{
    *spare = (struct spare_status){0};
    if (mpi.known && is_ignored(binding, arguments[payload->other]))
        arguments[payload->other] = (word)spare;
}

/* A call's arguments, which Fortran passes by reference. */
struct call {
    enum binding binding;
    const word *arguments;
};

static int integer_at(struct call call, size_t position)
{
    return call.binding == BINDING_C ? (int)call.arguments[position]
                                     : *(const int *)call.arguments[position];
}

static word handle_at(struct call call, size_t position, word (*to_c)(int))
{
    if (call.binding == BINDING_C)
        return call.arguments[position];
    return to_c ? to_c(integer_at(call, position)) : (word)integer_at(call, position);
}

/* With no elements the type may be MPI_DATATYPE_NULL, and asking its size would abort the job. */
static uint64_t bytes_of(struct call call, int64_t elements, size_t type)
{
    int64_t size = 0;
    if (elements > 0)
        mpi.type_size(handle_at(call, type, mpi.type_to_c), &size);
    return size > 0 ? (uint64_t)(elements * size) : 0;
}

static bool collective_bytes(const struct payload *payload, struct call call, uint64_t *bytes)
{
    const bool is_rooted = payload->rule == RULE_OWN_BLOCK || payload->rule == RULE_OWN_OF;
    const word communicator =
        handle_at(call, (size_t)payload->other + is_rooted, mpi.communicator_to_c);
    int is_inter = 1, rank = 0, size = 0;
    mpi.is_inter(communicator, &is_inter);
    if (is_inter)
        return false;
    mpi.rank(communicator, &rank);
    mpi.size(communicator, &size);
    const bool is_root = is_rooted && integer_at(call, payload->other) == rank;
    const size_t count = is_root ? payload->root_count : payload->count;
    const int *counts = (const int *)call.arguments[count];
    int64_t elements = 0;
    if (payload->rule == RULE_EACH_OF)
        for (int i = 0; i < size; i++)
            elements += counts[i];
    else if (payload->rule == RULE_OWN || (payload->rule == RULE_OWN_OF && is_root))
        elements = counts[rank];
    else
        elements = (int64_t)integer_at(call, count) * (payload->rule == RULE_TO_EACH ? size : 1);
    *bytes = bytes_of(call, elements, is_root ? payload->root_type : payload->type);
    return true;
}

bool payload_bytes(const struct payload *payload, enum binding binding, const word *arguments,
                   uint64_t *bytes)
{
    const struct call call = {binding, arguments};
    if (!mpi.known || payload->rule < RULE_BUFFER)
        return false;
    if (payload->rule >= RULE_TO_EACH)
        return collective_bytes(payload, call, bytes);
    int elements = 1;
    if (payload->rule == RULE_RECEIVED) {
        /* Both MPIs lay a Fortran status out like a C one. The count comes just before the type. */
        elements = 0;
        if (integer_at(call, payload->type - 1U) > 0)
            mpi.get_count(arguments[payload->other], handle_at(call, payload->type, mpi.type_to_c),
                          &elements);
    } else if (payload->rule != RULE_BUFFER &&
               integer_at(call, payload->other) ==
                   (mpi.is_open_mpi ? OPEN_MPI_PROC_NULL : MPICH_PROC_NULL)) {
        elements = 0;
    } else if (payload->rule != RULE_ELEMENT) {
        elements = integer_at(call, payload->count);
    }
    *bytes = bytes_of(call, elements, payload->type);
    return true;
}
