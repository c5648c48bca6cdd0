/* The seventeen ways in which libgomp starts a team. */
#include "wrappers/openmp/gomp.h"

typedef void (*outlined)(void *);

_Thread_local const void *gomp_running __attribute__((tls_model("initial-exec")));
_Thread_local bool gomp_is_starting __attribute__((tls_model("initial-exec")));

static bool begin_share(const struct team *team)
{
    const struct real_entry *entry = team->runtime;
    const uint32_t number = (uint32_t)entry->thread_number();
    /* On a worker, the size would have to come from the master's cache. */
    return team_member_begin(team, number, number ? 0 : (uint32_t)entry->team_size());
}

static void run_share(void *argument)
{
    const struct team *team = argument;
    const void *before = gomp_running;
    gomp_running = (const void *)team->function;
    gomp_is_starting = false;
    const bool measured = begin_share(team);
    team->function(team->data);
    if (measured)
        team_member_end(team);
    gomp_running = before;
}

/* Swaps the function and its data for run_share() and the team, if the region is measured. */
static inline struct team *prepare(const struct real_entry *entry, outlined *function, void **data,
                                   bool has_reductions)
{
    struct team *team = entry->thread_number && entry->team_size
                            ? team_begin((const void *)*function, false)
                            : NULL;
    if (!team)
        return NULL;
    void *reductions = has_reductions ? *(void **)*data : NULL;
    if (team->data != *data || team->function != *function || team->runtime != entry ||
        team->reductions != reductions) {
        team->reductions = reductions;
        team->function = *function;
        team->data = *data;
        team->runtime = entry;
    }
    *function = run_share;
    *data = team;
    gomp_is_starting = true;
    return team;
}

#define FIND_AND_PREPARE(name, has_reductions)                                                     \
    static struct entry_cache cache = {#name, NULL};                                               \
    const struct real_entry *entry = gomp_entry(&cache, (const void *)function);                   \
    __typeof__(name) *real = entry->function;                                                      \
    struct team *team = prepare(entry, &function, &data, has_reductions)

#define WHOLE_TEAM(name, parameters, arguments)                                                    \
    EXPORTED void name(outlined function, void *data, unsigned threads, UNPACK parameters);        \
    void name(outlined function, void *data, unsigned threads, UNPACK parameters)                  \
    {                                                                                              \
        FIND_AND_PREPARE(name, false);                                                             \
        real(function, data, threads, UNPACK arguments);                                           \
        if (team)                                                                                  \
            team_end(team);                                                                        \
    }

#define CHUNKED_LOOP(name)                                                                         \
    WHOLE_TEAM(name, (long start, long end, long step, long chunk, unsigned flags),                \
               (start, end, step, chunk, flags))
#define RUNTIME_LOOP(name)                                                                         \
    WHOLE_TEAM(name, (long start, long end, long step, unsigned flags), (start, end, step, flags))

WHOLE_TEAM(GOMP_parallel, (unsigned flags), (flags))
WHOLE_TEAM(GOMP_parallel_sections, (unsigned count, unsigned flags), (count, flags))
CHUNKED_LOOP(GOMP_parallel_loop_static)
CHUNKED_LOOP(GOMP_parallel_loop_dynamic)
CHUNKED_LOOP(GOMP_parallel_loop_guided)
CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic)
CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_guided)
RUNTIME_LOOP(GOMP_parallel_loop_runtime)
RUNTIME_LOOP(GOMP_parallel_loop_nonmonotonic_runtime)
RUNTIME_LOOP(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

EXPORTED unsigned GOMP_parallel_reductions(outlined function, void *data, unsigned threads,
                                           unsigned flags);
unsigned GOMP_parallel_reductions(outlined function, void *data, unsigned threads, unsigned flags)
{
    FIND_AND_PREPARE(GOMP_parallel_reductions, true);
    const unsigned size = real(function, data, threads, flags);
    if (team)
        team_end(team);
    return size;
}

/* In the old forms the caller runs the master's share itself, and then calls GOMP_parallel_end. */
enum { MAX_OLD_NESTING = 16 };
static _Thread_local struct {
    size_t depth;
    struct old_team {
        struct team *team;
        const void *function;
        bool measured;
    } teams[MAX_OLD_NESTING];
} started;

static void begin_old_share(struct team *team, const void *function)
{
    gomp_is_starting = false;
    if (started.depth++ < MAX_OLD_NESTING)
        started.teams[started.depth - 1] =
            (struct old_team){team, function, team && begin_share(team)};
}

#define OLD_TEAM(name, parameters, arguments)                                                      \
    EXPORTED void name(outlined function, void *data, UNPACK parameters);                          \
    void name(outlined function, void *data, UNPACK parameters)                                    \
    {                                                                                              \
        static struct entry_cache cache = {#name, NULL};                                           \
        const void *code = (const void *)function;                                                 \
        const struct real_entry *entry = gomp_entry(&cache, code);                                 \
        struct team *team =                                                                        \
            started.depth < MAX_OLD_NESTING ? prepare(entry, &function, &data, false) : NULL;      \
        ((__typeof__(name) *)entry->function)(function, data, UNPACK arguments);                   \
        begin_old_share(team, code);                                                               \
    }

#define OLD_CHUNKED_LOOP(name)                                                                     \
    OLD_TEAM(name, (unsigned threads, long start, long end, long step, long chunk),                \
             (threads, start, end, step, chunk))

OLD_TEAM(GOMP_parallel_start, (unsigned threads), (threads))
OLD_TEAM(GOMP_parallel_sections_start, (unsigned threads, unsigned count), (threads, count))
OLD_CHUNKED_LOOP(GOMP_parallel_loop_static_start)
OLD_CHUNKED_LOOP(GOMP_parallel_loop_dynamic_start)
OLD_CHUNKED_LOOP(GOMP_parallel_loop_guided_start)
OLD_TEAM(GOMP_parallel_loop_runtime_start, (unsigned threads, long start, long end, long step),
         (threads, start, end, step))

EXPORTED void GOMP_parallel_end(void);
void GOMP_parallel_end(void)
{
    static struct entry_cache cache = {"GOMP_parallel_end", NULL};
    const bool known = started.depth && started.depth-- <= MAX_OLD_NESTING;
    const struct old_team old =
        known ? started.teams[started.depth] : (struct old_team){.function = CALLER};
    if (old.measured)
        team_member_end(old.team);
    ((void (*)(void))gomp_entry(&cache, old.function)->function)();
    if (old.team)
        team_end(old.team);
}
