#include "sources/samples/call_tree.h"

#include "core/modules.h"
#include "core/pages.h"
#include "format/stacks.h"
#include "support/shared.h"

#include <math.h>
#include <string.h>

enum {
    BUCKETS = 4096,
    /* From the first of these on, a sample goes by its function and no longer by its instruction.
     * From the second on so do its callers, and new deep callees are lumped together; from the
     * third on, all new ones are. */
    MOST_EXACT = 8192,
    MOST_CALLED = 12288,
    MOST_SHALLOW = 16384,
    MOST_CONTEXTS = 32768,
    SHALLOW = 16,
    PER_BLOCK = 128,
};

struct context {
    struct context *next_in_bucket;
    struct frame_record frame;
    uint32_t number, path;
    struct charge {
        _Atomic uint64_t weight, samples;
        _Atomic double squares;
    } charges[];
};

static struct context **buckets;
static char *blocks[MOST_CONTEXTS / PER_BLOCK];
static _Atomic uint32_t context_count;
static size_t event_count, context_size;

static struct context *context_at(uint32_t number)
{
    return (struct context *)(blocks[number / PER_BLOCK] + number % PER_BLOCK * context_size);
}

static struct context *find(uint32_t path, struct frame_record frame, uint32_t most)
{
    struct context **bucket =
        &buckets[hash_bytes(HASH_START + path, &frame, sizeof frame) % BUCKETS];
    for (struct context *context = *bucket; context; context = context->next_in_bucket)
        if (context->path == path && memcmp(&context->frame, &frame, sizeof frame) == 0)
            return context;
    const uint32_t number = context_count;
    if (number >= most || (!blocks[number / PER_BLOCK] &&
                           !(blocks[number / PER_BLOCK] = arena_alloc(PER_BLOCK * context_size))))
        return NULL;
    struct context *context = context_at(number);
    *context = (struct context){*bucket, frame, number, path};
    context_count++;
    return *bucket = context;
}

static struct context *root_of(uint32_t path)
{
    return find(path, (struct frame_record){NO_CALLER, FRAME_ROOT, 0, 0, path}, MOST_CONTEXTS);
}

struct context *context_within(struct context *outer, enum frame_kind kind)
{
    return outer ? find(outer->path, (struct frame_record){outer->number, kind, 0, 0, 0},
                        MOST_CONTEXTS)
                 : NULL;
}

bool call_tree_start(size_t events)
{
    event_count = events;
    context_size = sizeof(struct context) + events * sizeof(struct charge);
    buckets = pages_alloc(BUCKETS * sizeof(struct context *));
    return buckets && context_within(root_of(0), FRAME_UNSAMPLED);
}

struct context *context_of_trace(uint32_t path, const struct backtrace *trace, size_t depth)
{
    struct context *context = root_of(path);
    if (!trace->is_whole && depth)
        context = context_within(context, FRAME_TRUNCATED);
    for (size_t i = trace->count; context && i-- > trace->count - depth;) {
        const struct frame *frame = &trace->frames[i];
        /* Direct recursion is one frame, or each sample would have a path of its own. */
        if (i > trace->count - depth && frame[-1].function == frame->function)
            continue;
        const uintptr_t address = context_count < MOST_EXACT || (i && context_count < MOST_CALLED)
                                      ? frame->address
                                      : frame->function;
        const struct frame_record record = {context->number, FRAME_CODE, frame->module, 0,
                                            modules_offset(frame->module, address)};
        struct context *callee =
            find(path, record, trace->count - i > SHALLOW ? MOST_CALLED : MOST_SHALLOW);
        if (!callee)
            return context_within(context, FRAME_OTHERS);
        context = callee;
    }
    return context;
}

void context_charge(struct context *context, size_t event, uint64_t weight)
{
    if (!context || !weight)
        return;
    BUMP(context->charges[event].weight, weight);
    BUMP(context->charges[event].samples, 1);
    BUMP(context->charges[event].squares, (double)weight * (double)weight);
}

static void put_event(const struct snapshot *snapshot, const struct sampled_event *event,
                      size_t index, const struct sampler_count *total, uint32_t count)
{
    /* What happened while the sampler had no counter is taken to be like the rest. */
    const double share = counted_share(total->times.counted, total->times.missed);
    double unsampled = share > 0 ? rint((double)total->events / share) : 0;
    char name[] = STACK_TABLE "_0";
    if (index)
        name[strlen(name) - 1] = (char)('0' + index);
    else
        name[strlen(STACK_TABLE)] = '\0';
    const struct column columns[STACK_COLUMNS] = {
        [STACK_WEIGHT] = {.name = event->name,
                          .unit = event->code.is_clock ? "ns" : "events",
                          .absence = share > 0 ? event->cause : NEVER_SAMPLED,
                          .doubt = share < 1 ? "an event's stacks had a counter for part of the "
                                               "time only, so what was not sampled is an estimate"
                                             : event->remark},
        [STACK_SAMPLES] = {.name = "samples", .unit = "samples"},
        [STACK_SQUARES] = {.name = "squared_weights", .unit = ""}};
    const struct table table = {name, BY(REGION) | BY(STACK), columns, STACK_COLUMNS};
    const uint32_t number = journal_put_table(snapshot->writer, &table);
    for (uint32_t i = 0; i < count; i++) {
        const struct context *context = context_at(i);
        const struct charge *charge = &context->charges[index];
        const double values[STACK_COLUMNS] = {(double)PEEK(charge->weight),
                                              (double)PEEK(charge->samples), PEEK(charge->squares)};
        if (values[STACK_SAMPLES] == 0 || context->path >= snapshot->path_count)
            continue;
        journal_put_values(snapshot->writer, number, &table, (uint32_t[]){context->path, i},
                           values);
        unsampled -= values[STACK_WEIGHT];
    }
    if (unsampled > 0)
        journal_put_values(snapshot->writer, number, &table, (uint32_t[]){0, 1},
                           (double[STACK_COLUMNS]){unsampled});
}

void call_tree_emit(const struct snapshot *snapshot, const struct sampled_event *events,
                    const struct sampler_count *totals)
{
    const uint32_t count = context_count;
    for (size_t i = 0; i < event_count; i++)
        put_event(snapshot, &events[i], i, &totals[i], count);
    /* After the rows, so that none has a frame that is said to have none. */
    for (uint32_t i = 0; i < count; i++) {
        struct frame_record frame = context_at(i)->frame;
        frame.is_sampled = frame.kind == FRAME_UNSAMPLED;
        for (size_t event = 0; event < event_count; event++)
            frame.is_sampled |= PEEK(context_at(i)->charges[event].samples) > 0;
        journal_put(snapshot->writer, ITEM_FRAME, &frame, sizeof frame, NULL);
    }
}
