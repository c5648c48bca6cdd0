/* The wrapper of every call that calls.def describes.
 *
 * Another tool may define the MPI_ names and pass each call on by its PMPI_ name. Both names are
 * wrapped, and only the outer call counts. So that tool and inst each get every call once, even
 * where the tool is part of the program and its MPI_ names are never imported.
 *
 * A call from Fortran is begun at its own name, which gives the site. The binding turns it into the
 * call in C, whose wrapper takes it over. So no Fortran handle, status or sentinel is ever read. */
#include "wrappers/wrappers.h"
#include "core/ending.h"
#include "wrappers/binding/bindings.h"
#include "wrappers/mpi/account.h"
#include "wrappers/mpi/files.h"
#include "wrappers/mpi/library.h"
#include "wrappers/mpi/lifetime.h"
#include "wrappers/mpi/unseen.h"

#include <errno.h>

enum { ABORT_CODE = 1 };

/* Even where the call is not measured, as in a callback, since the handle will be used again. */
static void forget_handle(const struct arguments *arguments)
{
    if (!mpi_enter())
        return;
    if (has_argument(arguments, ARG_OLD_REQUEST))
        request_forget(arguments);
    else
        communicator_forget(arguments);
    mpi_leave();
}

static struct outcome wrap_lifetime(const struct arguments *arguments, struct mpi_call *measured)
{
    const struct mpi_function *function = arguments->function;
    const word place = has_argument(arguments, ARG_SESSION) ? argument(arguments, ARG_SESSION) : 0;
    word session =
        place && function->role == ROLE_CLOSES_SESSION && mpi.is_known ? handle_in(place, 0) : 0;
    const word result = call_forward_words(arguments->call, function->words);
    const int error = errno;
    if (mpi_call_end(measured, TIMING_FULL)) {
        if ((int)result == 0 && mpi.is_known)
            account_for(arguments, measured, (struct claim){0});
        mpi_leave();
    }
    if ((int)result == 0 && function->role == ROLE_OPENS_SESSION) {
        library_find(arguments->call->binding);
        session = place && mpi.is_known ? handle_in(place, 0) : 0;
    }
    if ((int)result == 0)
        lifetime_note(arguments->call, session);
    errno = error;
    return call_return(result);
}

/* A collective's time is compared between ranks, call by call. */
static ALWAYS_INLINE enum timing timing_of(const struct mpi_function *function)
{
    return function->role == ROLE_FILE               ? TIMING_FULL
           : function->pattern >= PATTERN_NEIGHBOURS ? TIMING_EXACT
                                                     : TIMING_ANY;
}

static ALWAYS_INLINE struct outcome wrap(struct call *call, const struct mpi_function *function,
                                         bool is_large)
{
    enum { FREED = 1 << ARG_OLD_COMMUNICATOR | 1 << ARG_OLD_WINDOW | 1 << ARG_OLD_REQUEST };
    const struct arguments arguments = {call, function, is_large};
    const bool is_known = mpi.is_known;
    if (UNLIKELY(function->role == ROLE_ABORTS))
        ending_record(ENDING_ABORT, (int)call_word(call, ABORT_CODE));
    if (UNLIKELY(function->present & FREED) && is_known)
        forget_handle(SHARED(&arguments));
    struct mpi_call measured;
    if (!mpi_call_begin(&measured, function->name, (uintptr_t)call, call->return_address, false))
        return call_pass(call);
    if (UNLIKELY(function->role >= ROLE_INITS))
        return wrap_lifetime(SHARED(&arguments), &measured);

    struct claim claim = {0};
    uint64_t status[LARGEST_STATUS / sizeof(uint64_t)] = {0}, bytes = 0;
    if (is_known && has_argument(&arguments, ARG_REQUESTS)) {
        if (mpi_enter()) {
            claim = requests_claim(SHARED(&arguments), &measured);
            mpi_leave();
        }
    } else if (is_known && has_argument(&arguments, ARG_STATUS) &&
               argument(&arguments, ARG_STATUS) == mpi.is.no_status) {
        set_argument(&arguments, ARG_STATUS, (word)status);
    }
    struct file_call file;
    const bool is_io =
        UNLIKELY(function->role == ROLE_FILE) && file_call_begin(&file, function->name, call);

    const word result = call_forward_words(call, function->words);

    if (is_io)
        file_call_end(&file, call, (int)result == 0);
    if (mpi_call_end(&measured, timing_of(function))) {
        if (LIKELY((int)result == 0 && is_known))
            bytes = account_for(&arguments, &measured, claim);
        else if (claim.count)
            requests_release(claim, SHARED(&arguments));
        mpi_leave();
    }
    if (is_io && bytes)
        file_call_add_bytes(&file, bytes);
    return call_return(result);
}

static struct outcome wrap_any(struct call *call, bool is_large)
{
    return wrap(call, call_detail(call), is_large);
}

static struct outcome from_c(struct call *call)
{
    return wrap_any(call, false);
}

static struct outcome from_large_c(struct call *call)
{
    return wrap_any(call, true);
}

static struct outcome from_fortran(struct call *call)
{
    const struct mpi_function *function = call_detail(call);
    if (UNLIKELY(function->role == ROLE_ABORTS))
        ending_record(ENDING_ABORT, *(const int *)call_word(call, ABORT_CODE));
    struct mpi_call measured;
    if (!mpi_call_begin(&measured, function->name, (uintptr_t)call, call->return_address, true))
        return call_pass(call);
    /* Fortran adds the error code, and a hidden length for each string. */
    const word result = call_forward_words(call, function->words + 1U + function->strings);
    /* It is still open only if the binding made no call in C. */
    if (UNLIKELY(mpi_call_end(&measured, TIMING_FULL))) {
        const int error = errno;
        mpi_leave();
        if (function->role >= ROLE_INITS)
            lifetime_note(call, 0);
        errno = error;
    }
    return call_return(result);
}

#define AS(symbol, wrapper, Name) {symbol, wrapper, &mpi_functions[FUNCTION_##Name]},
#define CALL(Name, name, letters, role, pattern, rule)                                             \
    AS("MPI_" #Name, from_c, Name)                                                                 \
    AS("MPI_" #Name "_c", from_large_c, Name)                                                      \
    AS("mpi_" #name "_", from_fortran, Name)                                                       \
    AS("mpi_" #name "_f08_", from_fortran, Name)                                                   \
    AS("mpi_" #name "_f08ts_", from_fortran, Name)                                                 \
    AS("mpi_" #name "_f08ts_large_", from_fortran, Name)                                           \
    AS("mpi_" #name "_c_f08ts_", from_fortran, Name)
static const struct wrapper public_names[] = {
#include "wrappers/mpi/calls.def"
    /* What `use mpi` calls when the base address is a c_ptr. */
    {"mpi_win_allocate_cptr_", from_fortran, &mpi_functions[FUNCTION_Win_allocate]},
    {"mpi_win_allocate_shared_cptr_", from_fortran, &mpi_functions[FUNCTION_Win_allocate_shared]},
    {0},
};
#undef CALL

/* Fortran's pmpi_ names lead to the C ones. */
#define CALL(Name, name, letters, role, pattern, rule)                                             \
    AS("PMPI_" #Name, from_c, Name) AS("PMPI_" #Name "_c", from_large_c, Name)
static const struct wrapper profiling_names[] = {
#include "wrappers/mpi/calls.def"
    {0},
};

#undef CALL

/* The calls that programs make most often each have a copy of wrap() of their own. */
#define CALL(Name, lower, letters, its_role, its_pattern, its_rule)                                \
    __attribute__((unused)) static struct outcome wrap_##Name(struct call *call)                   \
    {                                                                                              \
        const struct mpi_function function =                                                       \
            function_with((struct mpi_function){.name = mpi_functions[FUNCTION_##Name].name,       \
                                                .number = FUNCTION_##Name,                         \
                                                .role = ROLE_##its_role,                           \
                                                .pattern = PATTERN_##its_pattern,                  \
                                                .rule = RULE_##its_rule},                          \
                          letters);                                                                \
        return wrap(call, &function, false);                                                       \
    }
#include "wrappers/mpi/calls.def"
/* clang-format off */
#define FREQUENT(EACH)                                                                             \
    EACH(Send) EACH(Recv) EACH(Sendrecv) EACH(Isend) EACH(Irecv) EACH(Wait) EACH(Waitall)          \
    EACH(Waitany) EACH(Test) EACH(Testall) EACH(Testany) EACH(Testsome) EACH(Iprobe) EACH(Improbe) \
    EACH(Allreduce) EACH(Barrier) EACH(Bcast)
/* clang-format on */
#define PUBLIC(Name) AS("MPI_" #Name, wrap_##Name, Name)
#define PROFILING(Name) AS("PMPI_" #Name, wrap_##Name, Name)
static const struct wrapper frequent_public_names[] = {FREQUENT(PUBLIC){0}},
                            frequent_profiling_names[] = {FREQUENT(PROFILING){0}};

void mpi_watch(void)
{
    functions_prepare();
    bindings_add(public_names, ANY_LIBRARY);
    bindings_add(profiling_names, OTHER_LIBRARY);
    bindings_add(frequent_public_names, ANY_LIBRARY);
    bindings_add(frequent_profiling_names, OTHER_LIBRARY);
    unseen_watch_calls();
}
