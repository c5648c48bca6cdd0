#include "wrappers/mpi/lifetime.h"

#include "core/notes.h"
#include "core/rank.h"
#include "sources/mpi/mpi.h"
#include "wrappers/binding/bindings.h"
#include "wrappers/mpi/library.h"
#include "wrappers/mpi/unseen.h"

#include <stdlib.h>

enum { MOST_SESSIONS = 64 };

static atomic_bool has_world;
static _Atomic word sessions[MOST_SESSIONS]; /* the open ones, and 0 */
static _Atomic int32_t open_count;           /* of them all, and the world */

bool lifetime_world(word *group)
{
    *group = 0;
    if (has_world)
        return mpi.Comm_group(mpi.is.world, group) == 0;
    for (size_t i = 0; i < MOST_SESSIONS && mpi.Group_from_session_pset; i++) {
        const word session = sessions[i];
        if (session)
            return mpi.Group_from_session_pset(session, "mpi://WORLD", group) == 0;
    }
    return false;
}

static void replace_session(word from, word to)
{
    for (size_t i = 0; i < MOST_SESSIONS; i++)
        if (atomic_compare_exchange_strong(&sessions[i], &(word){from}, to))
            return;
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

static void note_start(const struct call *call, bool is_session, word session)
{
    library_find(call->binding);
    int rank = 0, size = 0, level = 0;
    word group;
    if (is_session)
        replace_session(0, handle_from(session));
    else
        has_world = true;
    if (mpi.is_known && !is_session)
        mpi.Query_thread(&level);
    if (is_session || !mpi.is_known || level == mpi.is.thread_multiple)
        registry_is_shared = true;
    if (open_count++)
        return;
    if (mpi.is_known && lifetime_world(&group)) {
        mpi.Group_rank(group, &rank);
        mpi.Group_size(group, &size);
        mpi.Group_free(&group);
    }
    rank_mpi_started(rank, size);
    learn_hosts();
    unseen_check_program();
}

void lifetime_note(const struct call *call, word session)
{
    const enum role role = ((const struct mpi_function *)call_detail(call))->role;
    if (role == ROLE_INITS || role == ROLE_OPENS_SESSION)
        note_start(call, role == ROLE_OPENS_SESSION, session);
    if (role == ROLE_FINALIZES)
        has_world = false;
    if (role == ROLE_CLOSES_SESSION)
        replace_session(handle_from(session), 0);
    if ((role == ROLE_FINALIZES || role == ROLE_CLOSES_SESSION) && --open_count <= 0)
        rank_mpi_finalized();
    if (role == ROLE_SPAWNS)
        note_add("the processes that MPI_Comm_spawn started are not in this result; with inst run "
                 "in front of mpirun, they are measured as a launch of their own");
}
