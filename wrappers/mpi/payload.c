#include "wrappers/mpi/payload.h"

#include "wrappers/binding/bindings.h"

enum { MPICH_COMM_WORLD = 0x44000000, MPICH_STATUS_IGNORE = 1, OPEN_MPI_STATUS_IGNORE = 0 };
enum { MPICH_PROC_NULL = -1, OPEN_MPI_PROC_NULL = -2 };

static struct {
    bool known, is_open_mpi;
    int (*type_size)(word type, int64_t *size);
    int (*get_count)(word status, word type, int *count);
    int (*get_large_count)(word status, word type, int64_t *count); /* from MPI 4 on */
    int (*rank)(word communicator, int *rank);
    int (*size)(word communicator, int *size);
    int (*is_inter)(word communicator, int *answer);
    /* Open MPI's Fortran handles are numbers and its C handles pointers; MPICH's are the same. */
    word (*type_to_c)(int handle), (*communicator_to_c)(int handle);
    const void *fortran_ignore[3];
} mpi;

void payload_start(const struct binding *init, int32_t *rank, int32_t *size)
{
    mpi.type_size = binding_symbol(init, "PMPI_Type_size_x");
    mpi.get_count = binding_symbol(init, "PMPI_Get_count");
    mpi.get_large_count = binding_symbol(init, "PMPI_Get_count_c");
    mpi.rank = binding_symbol(init, "PMPI_Comm_rank");
    mpi.size = binding_symbol(init, "PMPI_Comm_size");
    mpi.is_inter = binding_symbol(init, "PMPI_Comm_test_inter");
    const void *world = process_symbol("ompi_mpi_comm_world");
    mpi.is_open_mpi = world != NULL;
    if (mpi.is_open_mpi) {
        mpi.type_to_c = binding_symbol(init, "PMPI_Type_f2c");
        mpi.communicator_to_c = binding_symbol(init, "PMPI_Comm_f2c");
        mpi.fortran_ignore[0] = process_symbol("mpi_fortran_status_ignore_");
    } else {
        void *const *ignore = process_symbol("MPI_F_STATUS_IGNORE");
        mpi.fortran_ignore[1] = ignore ? *ignore : NULL;
        mpi.fortran_ignore[2] = process_symbol("MPIR_F08_MPI_STATUS_IGNORE_OBJ");
    }
    mpi.known = mpi.type_size && mpi.get_count && mpi.rank && mpi.size && mpi.is_inter &&
                (mpi.is_open_mpi ? mpi.type_to_c && mpi.communicator_to_c
                                 : process_symbol("MPIR_Dup_fn") != NULL);
    *rank = *size = 0;
    if (mpi.known) {
        mpi.rank(mpi.is_open_mpi ? (word)world : MPICH_COMM_WORLD, rank);
        mpi.size(mpi.is_open_mpi ? (word)world : MPICH_COMM_WORLD, size);
    }
}

static bool is_ignored(enum language language, word status)
{
    if (language == LANGUAGE_C)
        return status == (mpi.is_open_mpi ? OPEN_MPI_STATUS_IGNORE : MPICH_STATUS_IGNORE);
    for (size_t i = 0; i < COUNT_OF(mpi.fortran_ignore); i++)
        if (status == (word)mpi.fortran_ignore[i])
            return true;
    return false;
}

void payload_keep_status(const struct payload *payload, enum language language, struct call *call,
                         struct spare_status *spare)
{
    *spare = (struct spare_status){0};
    if (mpi.known && is_ignored(language, call_word(call, payload->other)))
        call_set_word(call, payload->other, (word)spare);
}

/* A call's arguments, which Fortran passes by reference. */
struct arguments {
    enum language language;
    bool is_large;
    const struct call *words;
};

static int integer_at(struct arguments call, size_t position)
{
    return call.language == LANGUAGE_C ? (int)call_word(call.words, position)
                                       : *(const int *)call_word(call.words, position);
}

static int64_t count_at(struct arguments call, size_t position)
{
    return call.is_large ? (int64_t)call_word(call.words, position) : integer_at(call, position);
}

/* One rank's entry in an array of counts. */
static int64_t count_in(struct arguments call, size_t position, int rank)
{
    const word counts = call_word(call.words, position);
    return call.is_large ? ((const int64_t *)counts)[rank] : ((const int *)counts)[rank];
}

static word handle_at(struct arguments call, size_t position, word (*to_c)(int))
{
    if (call.language == LANGUAGE_C)
        return call_word(call.words, position);
    return to_c ? to_c(integer_at(call, position)) : (word)integer_at(call, position);
}

/* With no elements the type may be MPI_DATATYPE_NULL, and asking its size would abort the job. */
static uint64_t bytes_of(struct arguments call, int64_t elements, size_t type)
{
    int64_t size = 0;
    if (elements > 0)
        mpi.type_size(handle_at(call, type, mpi.type_to_c), &size);
    return size > 0 ? (uint64_t)(elements * size) : 0;
}

static bool collective_bytes(const struct payload *payload, struct arguments call, uint64_t *bytes)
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
    int64_t elements = 0;
    if (payload->rule == RULE_EACH_OF)
        for (int i = 0; i < size; i++)
            elements += count_in(call, count, i);
    else if (payload->rule == RULE_OWN || (payload->rule == RULE_OWN_OF && is_root))
        elements = count_in(call, count, rank);
    else
        elements = count_at(call, count) * (payload->rule == RULE_TO_EACH ? size : 1);
    *bytes = bytes_of(call, elements, is_root ? payload->root_type : payload->type);
    return true;
}

/* Both MPIs lay a Fortran status out like a C one. The count comes just before the type. */
static int64_t received_elements(const struct payload *payload, struct arguments call)
{
    if (count_at(call, payload->type - 1U) <= 0)
        return 0;
    const word status = call_word(call.words, payload->other),
               type = handle_at(call, payload->type, mpi.type_to_c);
    int64_t many = 0;
    int few = 0;
    if (call.is_large && mpi.get_large_count)
        return mpi.get_large_count(status, type, &many) == 0 ? many : 0;
    return mpi.get_count(status, type, &few) == 0 ? few : 0;
}

bool payload_bytes(const struct payload *payload, enum language language, bool is_large,
                   const struct call *words, uint64_t *bytes)
{
    const struct arguments call = {language, is_large, words};
    if (!mpi.known || payload->rule < RULE_BUFFER)
        return false;
    if (payload->rule >= RULE_TO_EACH)
        return collective_bytes(payload, call, bytes);
    int64_t elements = 1;
    if (payload->rule == RULE_RECEIVED) {
        elements = received_elements(payload, call);
    } else if (payload->rule != RULE_BUFFER &&
               integer_at(call, payload->other) ==
                   (mpi.is_open_mpi ? OPEN_MPI_PROC_NULL : MPICH_PROC_NULL)) {
        elements = 0;
    } else if (payload->rule != RULE_ELEMENT) {
        elements = count_at(call, payload->count);
    }
    *bytes = bytes_of(call, elements, payload->type);
    return true;
}
