/* The wrapper of every call that calls.def describes.
 *
 * Another tool may define the MPI_ names and pass each call on by its PMPI_ name. Both names are
 * wrapped, and only the outer call counts. So that tool and inst each get every call once, even
 * where the tool is part of the program and its MPI_ names are never imported. */
#include "wrappers/wrappers.h"
#include "core/ending.h"
#include "core/notes.h"
#include "core/rank.h"
#include "sources/mpi/mpi.h"
#include "wrappers/binding/bindings.h"
#include "wrappers/mpi/files.h"
#include "wrappers/mpi/payload.h"
#include "wrappers/mpi/unseen.h"

#include <errno.h>
#include <stdlib.h>

struct mpi_function {
    const char *name;
    struct payload payload;
    uint8_t arguments, strings; /* in C */
};

static bool succeeded(const struct call *call, enum language language, word result)
{
    const struct mpi_function *function = call_detail(call);
    if (language == LANGUAGE_C)
        return (int)result == 0;
    /* In mpi_f08 the error argument is optional. */
    const int *error = (const int *)call_word(call, function->arguments);
    return !error || *error == 0;
}

/* So that a node which leaves no file can still be named. PMIx answers from what it already has. */
static void learn_hosts(void)
{
    const char *job = rank_wants_hosts() ? getenv("PMIX_NAMESPACE") : NULL;
    int (*is_up)(void) = job ? process_symbol("PMIx_Initialized") : NULL;
    int (*resolve)(const char *, char **) =
        is_up && is_up() ? process_symbol("PMIx_Resolve_nodes") : NULL;
    char *hosts = NULL;
    if (resolve && resolve(job, &hosts) == 0 && hosts)
        rank_set_hosts(hosts);
}

static void account(const struct call *call, enum language language, bool is_large,
                    struct cell *cell, const struct file_call *file, word result)
{
    const struct mpi_function *function = call_detail(call);
    const int error = errno;
    uint64_t bytes;
    int32_t rank, size;
    if (function->payload.rule == RULE_STARTS) {
        /* Fortran's MPI_Init has other arguments, and one that fails does not return. */
        payload_start(call->binding, &rank, &size);
        rank_mpi_started(rank, size);
        learn_hosts();
        unseen_check_program(profiling_wrappers);
    } else if (function->payload.rule == RULE_FINALIZES) {
        rank_mpi_finalized();
    } else if (function->payload.rule == RULE_SPAWNS) {
        note_add("the processes that MPI_Comm_spawn started are not in this result; with inst run "
                 "in front of mpirun, they are measured as a launch of their own");
    } else if (succeeded(call, language, result) &&
               payload_bytes(&function->payload, language, is_large, call, &bytes)) {
        mpi_call_add_bytes(cell, bytes);
        if (file)
            file_call_add_bytes(file, bytes);
    }
    errno = error;
}

static inline struct outcome wrap(struct call *call, enum language language, bool is_large)
{
    const struct mpi_function *function = call_detail(call);
    const struct payload *payload = &function->payload;
    if (UNLIKELY(payload->rule == RULE_ABORTS))
        ending_record(ENDING_ABORT, language == LANGUAGE_C ? (int)call_word(call, 1)
                                                           : *(const int *)call_word(call, 1));
    struct cell *cell = mpi_call_begin(function->name, (uintptr_t)call);
    if (!cell)
        return call_pass(call);
    struct spare_status spare;
    if (payload->rule == RULE_RECEIVED)
        payload_keep_status(payload, language, call, &spare);
    struct file_call file;
    const bool is_io =
        is_file_function(function->name) && file_call_begin(&file, function->name, language, call);
    /* Fortran adds the error code, and a hidden length for each string. */
    const word result = call_forward_words(
        call, function->arguments + (language == LANGUAGE_C ? 0U : 1U + function->strings));
    if (is_io)
        file_call_end(&file, language, call, succeeded(call, language, result));
    mpi_call_end(cell);
    if (payload->rule != RULE_NOTHING)
        account(call, language, is_large, cell, is_io ? &file : NULL, result);
    return call_return(result);
}

static struct outcome from_c(struct call *call)
{
    return wrap(call, LANGUAGE_C, false);
}

static struct outcome from_large_c(struct call *call)
{
    return wrap(call, LANGUAGE_C, true);
}

static struct outcome from_fortran(struct call *call)
{
    return wrap(call, LANGUAGE_FORTRAN, false);
}

#define CALL(Name, name, count, strings, payload)                                                  \
    static const struct mpi_function function_##Name = {"MPI_" #Name, payload, count, strings};
#include "wrappers/mpi/calls.def"
#undef CALL

#define CALL(Name, name, count, strings, payload)                                                  \
    {"MPI_" #Name, from_c, &function_##Name}, {"MPI_" #Name "_c", from_large_c, &function_##Name}, \
        {"mpi_" #name "_", from_fortran, &function_##Name},                                        \
        {"mpi_" #name "_f08_", from_fortran, &function_##Name},
const struct wrapper mpi_wrappers[] = {
#include "wrappers/mpi/calls.def"
    /* What `use mpi` calls when the base address is a c_ptr. */
    {"mpi_win_allocate_cptr_", from_fortran, &function_Win_allocate},
    {"mpi_win_allocate_shared_cptr_", from_fortran, &function_Win_allocate_shared},
    {0},
};
#undef CALL

/* Fortran's pmpi_ names lead to the C ones. */
#define CALL(Name, name, count, strings, payload)                                                  \
    {"PMPI_" #Name, from_c, &function_##Name}, {"PMPI_" #Name "_c", from_large_c, &function_##Name},
const struct wrapper profiling_wrappers[] = {
#include "wrappers/mpi/calls.def"
    {0},
};
