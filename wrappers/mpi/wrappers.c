/* The wrappers that calls.def describes. Each hands its arguments on as words, to the profiling
 * interface's next definition of the same name. */
#include "runtime/runtime.h"
#include "wrappers/mpi/payload.h"
#include "wrappers/next.h"

#include <errno.h>
#include <stdlib.h>

enum { MOST_ARGUMENTS = 14 };

struct mpi_call {
    const char *name;
    struct payload payload;
    uint8_t arguments; /* in C */
};

struct entry_point {
    const struct mpi_call *call;
    const char *symbol;
    enum binding binding;
    void *_Atomic real;
};

/* One binding may be built on another, and MPI-IO on the collectives: only the outer call counts.
 */
static _Thread_local bool in_mpi __attribute__((tls_model("initial-exec")));

/* Passing more words than a function takes is harmless in every Linux ABI that inst runs on. */
typedef int (*any_function)(word, word, word, word, word, word, word, word, word, word, word, word,
                            word, word);

static inline int forward(any_function real, const word *a)
{
    return real(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12],
                a[13]);
}

static bool succeeded(const struct entry_point *entry, const word *arguments, int result)
{
    if (entry->binding == BINDING_C)
        return result == 0;
    /* In mpi_f08 the error argument is optional. */
    const int *error = (const int *)arguments[entry->call->arguments];
    return !error || *error == 0;
}

/* So that a node which leaves no file can still be named. PMIx answers from what it already has. */
static void learn_hosts(const void *caller)
{
    bool is_global;
    const char *job = session_wants_hosts() ? getenv("PMIX_NAMESPACE") : NULL;
    int (*is_up)(void) = job ? next_symbol("PMIx_Initialized", caller, &is_global) : NULL;
    int (*resolve)(const char *, char **) =
        is_up && is_up() ? next_symbol("PMIx_Resolve_nodes", caller, &is_global) : NULL;
    char *hosts = NULL;
    if (resolve && resolve(job, &hosts) == 0 && hosts)
        session_set_hosts(hosts);
}

static void account(const struct entry_point *entry, struct cell *cell, const word *arguments,
                    int result, const void *caller)
{
    const struct payload *payload = &entry->call->payload;
    const int error = errno;
    uint64_t bytes;
    int32_t rank, size;
    if (payload->rule == RULE_STARTS) {
        /* Fortran's MPI_Init has other arguments, and one that fails does not return. */
        payload_start(caller, &rank, &size);
        session_mpi_started(rank, size);
        learn_hosts(caller);
    } else if (payload->rule == RULE_FINALIZES) {
        session_mpi_finalized();
    } else if (succeeded(entry, arguments, result) &&
               payload_bytes(payload, entry->binding, arguments, &bytes)) {
        mpi_call_add_bytes(cell, bytes);
    }
    errno = error;
}

__attribute__((noinline)) static int wrap(struct entry_point *entry, word *arguments,
                                          const void *caller)
{
    const any_function real = next_cached(&entry->real, entry->symbol, caller);
    const struct payload *payload = &entry->call->payload;
    if (UNLIKELY(payload->rule == RULE_ABORTS))
        session_end(ENDING_ABORT,
                    entry->binding == BINDING_C ? (int)arguments[1] : *(const int *)arguments[1]);
    struct cell *cell = in_mpi ? NULL : mpi_call_begin(entry->call->name);
    if (!cell)
        return forward(real, arguments);
    struct spare_status spare;
    if (payload->rule == RULE_RECEIVED)
        payload_keep_status(payload, entry->binding, arguments, &spare);
    in_mpi = true;
    const int result = forward(real, arguments);
    mpi_call_end(cell);
    if (payload->rule != RULE_NOTHING)
        account(entry, cell, arguments, result, caller);
    in_mpi = false;
    return result;
}

/* clang-format off */
#define WORDS_0(X) X(0)
#define WORDS_1(X) X(0)
#define WORDS_2(X) WORDS_1(X), X(1)
#define WORDS_3(X) WORDS_2(X), X(2)
#define WORDS_4(X) WORDS_3(X), X(3)
#define WORDS_5(X) WORDS_4(X), X(4)
#define WORDS_6(X) WORDS_5(X), X(5)
#define WORDS_7(X) WORDS_6(X), X(6)
#define WORDS_8(X) WORDS_7(X), X(7)
#define WORDS_9(X) WORDS_8(X), X(8)
#define WORDS_10(X) WORDS_9(X), X(9)
#define WORDS_11(X) WORDS_10(X), X(10)
#define WORDS_12(X) WORDS_11(X), X(11)
#define WORDS_13(X) WORDS_12(X), X(12)
#define PARAMETER(n) word word##n
#define ARGUMENT(n) word##n
/* Fortran adds the error code, and a hidden length for each string. */
#define FORTRAN_0(X) X(_error)
#define FORTRAN_1(X) X(_error), X(_length)
/* clang-format on */

#define DEFINE(symbol, Name, binding, parameters, ...)                                             \
    EXPORTED int symbol parameters;                                                                \
    int symbol parameters                                                                          \
    {                                                                                              \
        static struct entry_point entry = {&call_##Name, #symbol, binding, NULL};                  \
        word arguments[MOST_ARGUMENTS] = {__VA_ARGS__};                                            \
        return wrap(&entry, arguments, CALLER);                                                    \
    }

#define DEFINE_FORTRAN(symbol, Name, count, strings)                                               \
    DEFINE(symbol, Name, BINDING_FORTRAN,                                                          \
           (WORDS_##count(PARAMETER), FORTRAN_##strings(PARAMETER)), WORDS_##count(ARGUMENT),      \
           FORTRAN_##strings(ARGUMENT))

#define CALL(Name, name, count, strings, payload)                                                  \
    static const struct mpi_call call_##Name = {"MPI_" #Name, payload, count};                     \
    DEFINE(MPI_##Name, Name, BINDING_C, (WORDS_##count(PARAMETER)), WORDS_##count(ARGUMENT))       \
    DEFINE_FORTRAN(mpi_##name##_, Name, count, strings)                                            \
    DEFINE_FORTRAN(mpi_##name##_f08_, Name, count, strings)

#include "wrappers/mpi/calls.def"

/* What `use mpi` calls when the base address is a c_ptr. */
DEFINE_FORTRAN(mpi_win_allocate_cptr_, Win_allocate, 6, 0)
DEFINE_FORTRAN(mpi_win_allocate_shared_cptr_, Win_allocate_shared, 6, 0)
