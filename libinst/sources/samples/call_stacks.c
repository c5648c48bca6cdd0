#include "sources/samples/call_stacks.h"

#include "core/notes.h"
#include "core/pages.h"
#include "counters/kernel.h"
#include "counters/probe.h"
#include "support/clock.h"
#include "support/shared.h"

#include <errno.h>

/* In nanoseconds. The period is no round number, so that it keeps step with no timer. */
#define FIRST_PERIOD UINT64_C(3881966)
#define FIRST_HALVING INT64_C(8000000000)
/* Half of a ring, and half of the time axis's narrowest interval. */
#define PATIENCE_PERIODS 4.1
enum {
    MOST_HALVINGS = 14,
    /* How far file I/O may run ahead of the missing samples, which come at random: so many periods,
     * and no more than this part of the whole. */
    ADVANCE_PERIODS = 4,
    ADVANCE_PARTS = 10,
};

static struct sampled_event events[1 + MAX_SAMPLED_EVENTS];
static atomic_flag is_taken = ATOMIC_FLAG_INIT;
static struct backtrace *trace;
static uint32_t first_halvings;

static bool can_sample(const struct sampled_event *event)
{
    struct sampler trial;
    const bool ok = sampler_open(&trial, event);
    const int error = errno;
    sampler_close(&trial);
    errno = error;
    return ok;
}

static void prepare_clock(struct sampled_event *clock)
{
    *clock = (struct sampled_event){
        .name = "perf::TASK-CLOCK", .period = FIRST_PERIOD << first_halvings, .copies_stack = true};
    generic_event_find("perf::TASK-CLOCK:k=1", &clock->code);
    if (can_sample(clock))
        return;
    generic_event_find(clock->name, &clock->code);
    if (can_sample(clock))
        clock->remark = "time in the kernel is placed by the samples around it; with "
                        "perf_event_paranoid at 1 it is sampled too";
    else
        note_add(must_format("call stacks were not sampled: %s",
                             clock->cause = probe_explain(errno, &clock->code)));
}

/* Stacks need a second counter of the event. Every PMU has four. */
static bool has_counters_to_spare(const struct settings *settings)
{
    size_t sampled = 0;
    for (size_t i = 0; i < settings->sampling.count; i++)
        sampled +=
            !settings->sampling.events[i].cause && !settings->sampling.events[i].code.software;
    return sampled <= 2 && !plan_counts_in_hardware(settings->plan);
}

const struct sampled_event *call_stacks_start(const struct settings *settings, size_t *count)
{
    /* A smaller budget than usual gets fewer stacks. */
    while (first_halvings < MOST_HALVINGS &&
           settings->budget * (1 << first_halvings) < 0.75 * DEFAULT_BUDGET)
        first_halvings++;
    prepare_clock(&events[0]);
    *count = 1;
    for (size_t i = 0; i < settings->sampling.count; i++) {
        const struct sampled_event *event = &settings->sampling.events[i];
        if (event->code.is_clock)
            continue;
        events[*count] = (struct sampled_event){
            .name = event->name, .cause = event->cause, .code = event->code, .copies_stack = true};
        if (!event->cause && !event->code.software && !has_counters_to_spare(settings))
            events[*count].cause = "no counter was free for its stacks; sample at most two "
                                   "hardware events, and count none";
        ++*count;
    }
    backtraces_start();
    trace = arena_alloc(sizeof *trace);
    return trace && call_tree_start(*count) ? events : NULL;
}

void stack_trail_begin(struct stack_trail *trail, size_t event)
{
    trail->event = event;
    trail->charged = trail->depth = 0;
    trail->halvings = event ? 0 : first_halvings;
    trail->began_at = clock_nanoseconds();
}

uint64_t stack_trail_period(const struct stack_trail *trail)
{
    return FIRST_PERIOD << PEEK(trail->halvings);
}

double stack_trail_patience(const struct stack_trail *trail)
{
    return 1e-9 * PATIENCE_PERIODS * (double)stack_trail_period(trail);
}

bool call_stacks_take(void)
{
    return !atomic_flag_test_and_set(&is_taken);
}

void call_stacks_release(void)
{
    atomic_flag_clear(&is_taken);
}

/* Notes the trace's functions, and returns how many of the outermost the last one had too. */
static size_t shared_depth(struct stack_trail *trail)
{
    size_t shared = 0;
    for (size_t i = 0; i < trace->count; i++) {
        const uint32_t function = (uint32_t)trace->frames[trace->count - 1 - i].function;
        shared += shared == i && i < trail->depth && trail->functions[i] == function;
        trail->functions[i] = function;
    }
    trail->depth = trace->count;
    return shared;
}

void stack_trail_add(struct stack_trail *trail, const struct sampler *sampler,
                     const struct ring_record *record, uint32_t path)
{
    struct stack_copy copy;
    const bool is_clock = trail->event == 0;
    trail->charged += is_clock ? record->lost * stack_trail_period(trail) : 0;
    if (!record->weight)
        return;
    const uint64_t due = record->weight > trail->charged ? record->weight - trail->charged : 0,
                   own = is_clock ? stack_trail_period(trail) : due;
    const uint64_t missing =
        events[trail->event].remark && due > own ? (due - own / 2) / own * own : 0;
    trail->charged += events[trail->event].remark ? own + missing : due;
    if (!sampler_stack(sampler, record, &copy))
        return;
    backtrace_of_copy(trace, &copy);
    context_charge(context_of_trace(path, trace, trace->count), trail->event, own);
    const size_t shared = shared_depth(trail);
    if (missing)
        context_charge(context_within(context_of_trace(path, trace, shared), FRAME_KERNEL), 0,
                       missing);
}

void stack_trail_slow_down(struct stack_trail *trail, struct sampler *sampler)
{
    const uint32_t halvings = PEEK(trail->halvings);
    if (halvings < MOST_HALVINGS &&
        clock_nanoseconds() - trail->began_at > FIRST_HALVING << halvings &&
        sampler_set_interval(sampler, 2 * stack_trail_period(trail)))
        POKE(trail->halvings, halvings + 1);
}

void stack_trail_add_own(struct stack_trail *trail, const struct sampler *sampler, uint32_t path,
                         uint64_t time)
{
    struct sampler_count so_far;
    if (!sampler_count(sampler, &so_far))
        return;
    const uint64_t count = so_far.events;
    const uint64_t advance = ADVANCE_PERIODS * stack_trail_period(trail),
                   most =
                       count + (advance < count / ADVANCE_PARTS ? advance : count / ADVANCE_PARTS);
    if (most <= trail->charged)
        return;
    const uint64_t weight = time < most - trail->charged ? time : most - trail->charged;
    trail->charged += weight;
    backtrace_here(trace, MOST_FRAMES);
    context_charge(context_within(context_of_trace(path, trace, trace->count), FRAME_KERNEL), 0,
                   weight);
}
