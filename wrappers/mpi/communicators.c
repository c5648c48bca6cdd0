#include "wrappers/mpi/communicators.h"

#include "support/clock.h"
#include "wrappers/mpi/library.h"
#include "wrappers/mpi/lifetime.h"

#include <errno.h>

enum { MOST_COMMUNICATORS = 65536, MOST_MEMBERSHIPS = 4096, SAMPLED_MEMBERS = 16 };
enum { TRANSLATIONS = 2048 };

/* How many have had these members. */
struct membership {
    struct record record;
    uint64_t uses;
};

struct record_kind communicators = {.size = sizeof(struct communicator),
                                    .most = MOST_COMMUNICATORS},
                   windows = {.size = sizeof(struct communicator), .most = MOST_COMMUNICATORS};
static struct record_kind memberships = {.size = sizeof(struct membership),
                                         .most = MOST_MEMBERSHIPS};

/* A direct-mapped cache, so that memory does not grow with a communicator's size. */
static struct translation {
    uint32_t serial;
    int32_t rank, world_rank;
} translations[TRANSLATIONS];

static word group_of(const struct communicator *communicator, bool is_remote)
{
    word group = 0;
    (communicator->is_window ? mpi.Win_get_group
     : is_remote             ? mpi.Comm_remote_group
                             : mpi.Comm_group)(communicator->record.key, &group);
    return group;
}

/* Frees the group. Returns whether it is the world's own. */
static bool translate(word group, int32_t count, const int *ranks, int *world_ranks)
{
    const int error = errno;
    word world;
    bool is_world = false;
    for (int32_t i = 0; i < count; i++)
        world_ranks[i] = UNDEFINED;
    if (lifetime_world(&world)) {
        is_world = world == group;
        mpi.Group_translate_ranks(group, count, ranks, world, world_ranks);
        mpi.Group_free(&world);
    }
    mpi.Group_free(&group);
    errno = error;
    return is_world;
}

/* Communicators that exist side by side, as rows and columns do, differ in a few members too. */
static void ask_about(struct communicator *new)
{
    int is_inter = 0, ranks[SAMPLED_MEMBERS], world_ranks[SAMPLED_MEMBERS];
    if (!new->is_window)
        mpi.Comm_test_inter(new->record.key, &is_inter);
    const word group = group_of(new, false);
    mpi.Group_rank(group, &new->rank);
    mpi.Group_size(group, &new->size);
    const int32_t count = new->size < SAMPLED_MEMBERS ? new->size : SAMPLED_MEMBERS;
    for (int32_t i = 0; i < count; i++)
        ranks[i] = i ? (int)((int64_t)i * (new->size - 1) / (count - 1)) : 0;
    new->has_world_order = translate(group, count, ranks, world_ranks) && !is_inter;
    new->membership = hash_bytes(HASH_START + (uint64_t) new->size, world_ranks,
                                 (size_t)count * sizeof *world_ranks);
    new->is_inter = is_inter;
    new->remote_size = new->size;
    if (is_inter) {
        word remote = group_of(new, true);
        mpi.Group_size(remote, &new->remote_size);
        mpi.Group_free(&remote);
    }
}

static uint64_t next_name(uint64_t members)
{
    struct membership *membership = registry_find(&memberships, members);
    if (!membership && !(membership = registry_add(&memberships, &memberships, members)))
        return members;
    membership->uses++;
    return hash_bytes(members, &membership->uses, sizeof membership->uses);
}

/* `twin` is NULL, or has the same members. */
static struct communicator *add(struct record_kind *kind, word handle,
                                const struct communicator *twin)
{
    static uint32_t serials;
    struct communicator new = twin ? *twin : (struct communicator){0};
    new.record.key = handle;
    new.is_window = kind == &windows;
    new.sources = -1;
    if (!twin)
        ask_about(&new);
    registry_lock();
    struct communicator *kept = registry_find(kind, handle);
    if (!kept && (kept = registry_add(kind, kind, handle))) {
        new.record = kept->record;
        new.serial = ++serials;
        if (!new.is_inter)
            new.sequence =
                (struct sequence){next_name(new.membership), (uint32_t) new.size, clock_ticks()};
        *kept = new;
    }
    registry_unlock();
    return kept;
}

static void forget(struct record_kind *kind, word handle)
{
    registry_lock();
    struct record *record = registry_find(kind, handle);
    if (record)
        registry_remove(kind, record);
    registry_unlock();
}

struct communicator *communicator_meet(struct record_kind *kind, word handle)
{
    const int error = errno;
    struct communicator *communicator = add(kind, handle, NULL);
    errno = error;
    return communicator;
}

void communicator_add(const struct arguments *arguments, const struct communicator *parent)
{
    const bool is_window = has_argument(arguments, ARG_NEW_WINDOW);
    struct record_kind *kind = is_window ? &windows : &communicators;
    const word handle =
        handle_in(argument(arguments, is_window ? ARG_NEW_WINDOW : ARG_NEW_COMMUNICATOR), 0);
    /* One that MPI_Comm_idup is still making must not be asked about. */
    const bool is_twin = is_window || arguments->function->role == ROLE_POSTS;
    const int error = errno;
    forget(kind, handle);
    if (handle != (is_window ? mpi.is.no_window : mpi.is.no_communicator) && (parent || !is_twin))
        add(kind, handle, is_twin ? parent : NULL);
    errno = error;
}

void communicator_forget(const struct arguments *arguments)
{
    const bool is_window = has_argument(arguments, ARG_OLD_WINDOW);
    const word place = argument(arguments, is_window ? ARG_OLD_WINDOW : ARG_OLD_COMMUNICATOR);
    if (place)
        forget(is_window ? &windows : &communicators, handle_in(place, 0));
}

int32_t communicator_translate(const struct communicator *communicator, int32_t rank)
{
    struct translation *cached =
        &translations[(communicator->serial * 769 + (uint32_t)rank) % TRANSLATIONS];
    registry_lock();
    struct translation found = *cached;
    registry_unlock();
    if (found.serial != communicator->serial || found.rank != rank) {
        found = (struct translation){communicator->serial, rank, UNDEFINED};
        if (rank >= 0 && rank < communicator->remote_size)
            translate(group_of(communicator, communicator->is_inter), 1, &rank, &found.world_rank);
        registry_lock();
        *cached = found;
        registry_unlock();
    }
    return found.world_rank < 0 ? OTHER_PEERS : found.world_rank;
}

int32_t communicator_sources(struct communicator *communicator)
{
    const word handle = communicator->record.key;
    int topology = UNDEFINED, count = 0, unused;
    if (communicator->sources >= 0)
        return communicator->sources;
    mpi.Topo_test(handle, &topology);
    communicator->is_cartesian = topology == mpi.is.cartesian;
    if (communicator->is_cartesian)
        mpi.Cartdim_get(handle, &count);
    else if (topology == mpi.is.graph)
        mpi.Graph_neighbors_count(handle, communicator->rank, &count);
    else if (topology != UNDEFINED)
        mpi.Dist_graph_neighbors_count(handle, &count, &unused, &unused);
    return communicator->sources = communicator->is_cartesian ? 2 * count : count;
}

bool communicator_has_source(const struct communicator *communicator, int32_t index)
{
    int sides[2] = {0};
    if (communicator->is_cartesian)
        mpi.Cart_shift(communicator->record.key, index / 2, 1, &sides[0], &sides[1]);
    return sides[index % 2] != mpi.is.proc_null;
}
