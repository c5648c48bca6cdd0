/* The seventeen ways in which libgomp starts a team. Each takes the outlined function and its data
 * first. */
#include "core/pages.h"
#include "wrappers/binding/bindings.h"
#include "wrappers/openmp/gomp.h"

THREAD_LOCAL bool gomp_is_starting;

/* A process can hold several OpenMP runtimes, as Python's packages each bring their own. */
struct runtime {
    int (*thread_number)(void), (*team_size)(void);
};

/* Only a call that is under way is sure to have been bound. */
static const struct runtime *runtime_of(struct binding *binding)
{
    const struct runtime *known = atomic_load_explicit(&binding->cache, memory_order_acquire);
    struct runtime *found = LIKELY(known) ? NULL : arena_alloc(sizeof *found);
    if (!found)
        return known;
    *found = (struct runtime){binding_symbol(binding, "omp_get_thread_num"),
                              binding_symbol(binding, "omp_get_num_threads")};
    binding->cache = found;
    return found;
}

static bool begin_share(const struct team *team)
{
    const struct runtime *runtime = runtime_of(team->runtime);
    if (UNLIKELY(!runtime || !runtime->thread_number || !runtime->team_size))
        return false;
    const uint32_t number = (uint32_t)runtime->thread_number();
    /* On a worker, the size would have to come from the master's cache. */
    return team_member_begin(team, number, number ? 0 : (uint32_t)runtime->team_size());
}

static void run_share(void *argument)
{
    const struct team *team = argument;
    const outlined function = team->function;
    void *data = team->data;
    gomp_is_starting = false;
    const bool measured = begin_share(team);
    function(data);
    if (measured)
        team_member_end(team);
}

/* Swaps the function and its data for run_share() and the team, if the region is measured. Another
 * tool's wrapper can lead here a second time. */
static inline struct team *prepare(struct call *call, bool has_reductions, uintptr_t frame)
{
    const outlined function = (outlined)call_word(call, 0);
    void *data = (void *)call_word(call, 1);
    struct team *team = gomp_is_starting ? NULL : team_begin((const void *)function, false, frame);
    if (!team)
        return NULL;
    void *reductions = has_reductions ? *(void **)data : NULL;
    if (team->data != data || team->function != function || team->runtime != call->binding ||
        team->reductions != reductions) {
        team->reductions = reductions;
        team->function = function;
        team->data = data;
        team->runtime = call->binding;
    }
    call_set_word(call, 0, (word)run_share);
    call_set_word(call, 1, (word)team);
    gomp_is_starting = true;
    return team;
}

static inline struct outcome run_team(struct call *call, bool has_reductions)
{
    const struct team *team = prepare(call, has_reductions, (uintptr_t)call);
    if (!team)
        return call_pass(call);
    const word result = gomp_forward(call);
    team_end(team);
    return call_return(result);
}

static struct outcome on_team(struct call *call)
{
    return run_team(call, false);
}

static struct outcome on_team_with_reductions(struct call *call)
{
    return run_team(call, true);
}

/* In the old forms the caller runs the master's share itself, and then calls GOMP_parallel_end. */
enum { MAX_OLD_NESTING = 16 };
static THREAD_LOCAL struct {
    size_t depth;
    struct old_team {
        struct team *team;
        bool measured;
    } teams[MAX_OLD_NESTING];
} started;

static struct outcome on_old_start(struct call *call)
{
    struct team *team = started.depth < MAX_OLD_NESTING ? prepare(call, false, 0) : NULL;
    gomp_forward(call);
    gomp_is_starting = false;
    if (started.depth++ < MAX_OLD_NESTING)
        started.teams[started.depth - 1] = (struct old_team){team, team && begin_share(team)};
    return call_return(0);
}

static struct outcome on_old_end(struct call *call)
{
    const bool known = started.depth && started.depth-- <= MAX_OLD_NESTING;
    const struct old_team old = known ? started.teams[started.depth] : (struct old_team){0};
    if (old.measured)
        team_member_end(old.team);
    call_forward(call);
    if (old.team)
        team_end(old.team);
    return call_return(0);
}

const struct wrapper team_wrappers[] = {
    WITH_WORDS("GOMP_parallel", on_team, 4),
    WITH_WORDS("GOMP_parallel_reductions", on_team_with_reductions, 4),
    WITH_WORDS("GOMP_parallel_sections", on_team, 5),
    WITH_WORDS("GOMP_parallel_loop_static", on_team, 8),
    WITH_WORDS("GOMP_parallel_loop_dynamic", on_team, 8),
    WITH_WORDS("GOMP_parallel_loop_guided", on_team, 8),
    WITH_WORDS("GOMP_parallel_loop_nonmonotonic_dynamic", on_team, 8),
    WITH_WORDS("GOMP_parallel_loop_nonmonotonic_guided", on_team, 8),
    WITH_WORDS("GOMP_parallel_loop_runtime", on_team, 7),
    WITH_WORDS("GOMP_parallel_loop_nonmonotonic_runtime", on_team, 7),
    WITH_WORDS("GOMP_parallel_loop_maybe_nonmonotonic_runtime", on_team, 7),
    WITH_WORDS("GOMP_parallel_start", on_old_start, 3),
    WITH_WORDS("GOMP_parallel_sections_start", on_old_start, 4),
    WITH_WORDS("GOMP_parallel_loop_static_start", on_old_start, 7),
    WITH_WORDS("GOMP_parallel_loop_dynamic_start", on_old_start, 7),
    WITH_WORDS("GOMP_parallel_loop_guided_start", on_old_start, 7),
    WITH_WORDS("GOMP_parallel_loop_runtime_start", on_old_start, 6),
    {"GOMP_parallel_end", on_old_end, NULL},
    {0},
};
