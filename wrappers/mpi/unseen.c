#include "wrappers/mpi/unseen.h"

#include "core/notes.h"
#include "core/rank.h"
#include "support/text.h"
#include "wrappers/binding/bindings.h"

#include <string.h>

/* The standard's calls that may wait for another rank and are not in calls.def. */
#define UNLISTED_CALLS                                                                             \
    "Session_init Session_finalize Session_flush_buffer Session_detach_buffer Buffer_flush "       \
    "Comm_flush_buffer Comm_detach_buffer Request_get_status_all Request_get_status_any "          \
    "Request_get_status_some"

/* Nothing is known of a library's own extensions, except that queries ask what it supports. */
static bool may_communicate(const char *symbol)
{
    const char *name = symbol + (symbol[0] == 'P');
    if (name[0] != 'M')
        return false;
    if (starts_with(name, "MPIX_"))
        return !strcasestr(name, "query");
    return starts_with(name, "MPI_") && is_one_of(name + strlen("MPI_"), UNLISTED_CALLS);
}

static struct outcome on_unlisted_call(struct call *call)
{
    rank_mpi_missed();
    note_add("the program made MPI calls that inst does not measure: MPIX_ extensions, sessions "
             "or calls new in MPI 4.1");
    return call_pass(call);
}

void unseen_watch_calls(void)
{
    static const struct wrapper unlisted = {"MPIX_", on_unlisted_call, NULL};
    bindings_add_fallback(&unlisted, may_communicate);
}

void unseen_check_program(const struct wrapper *profiling)
{
    for (; profiling->symbol; profiling++) {
        if (program_defines(profiling->symbol + strlen("P")) &&
            !program_imports(profiling->symbol)) {
            rank_mpi_missed();
            note_add("the program has MPI functions of its own that do not call MPI's by their "
                     "PMPI_ names, so inst may not have seen their calls");
            return;
        }
    }
}
