#include "wrappers/mpi/unseen.h"

#include "core/notes.h"
#include "core/rank.h"
#include "support/text.h"
#include "wrappers/binding/bindings.h"
#include "wrappers/mpi/functions.h"

#include <stdio.h>
#include <string.h>

/* Nothing is known of a library's own extensions, except that queries ask what it supports. */
static bool may_communicate(const char *symbol)
{
    const char *name = symbol + (symbol[0] == 'P');
    return starts_with(name, "MPIX_") && !strcasestr(name, "query");
}

static struct outcome on_unlisted_call(struct call *call)
{
    rank_mpi_missed();
    note_add("the program called MPIX_ extensions, which inst does not measure");
    return call_pass(call);
}

void unseen_watch_calls(void)
{
    static const struct wrapper unlisted = {"MPIX_", on_unlisted_call, NULL};
    bindings_add_fallback(&unlisted, may_communicate);
}

static bool is_hidden(const char *function, const char *ending)
{
    char profiling[64];
    snprintf(profiling, sizeof profiling, "P%s%s", function, ending);
    return program_defines(profiling + strlen("P")) && !program_imports(profiling);
}

void unseen_check_program(void)
{
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        if (is_hidden(mpi_functions[i].name, "") || is_hidden(mpi_functions[i].name, "_c")) {
            rank_mpi_missed();
            note_add("the program has MPI functions of its own that do not call MPI's by their "
                     "PMPI_ names, so inst may not have seen their calls");
            return;
        }
    }
}
