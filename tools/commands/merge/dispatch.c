#include "tools/commands/merge/dispatch.h"

#include "tools/commands/merge/crew.h"
#include "tools/store/packing.h"

#include <stdlib.h>
#include <string.h>

struct crew crew = {.size = 1};

/* How far, in parts per rank, the crew may run ahead of a slow one. It bounds rank 0's memory. */
enum { LEAD = 4 * MESSAGES_IN_FLIGHT };

/* All that another rank needs, so that only rank 0 has to index the files. The path follows. */
struct errand {
    size_t part, process_count;
    bool is_journal;
    struct process_ref processes[];
};

struct task {
    size_t launch, position;
    size_t rank; /* that has it, while it is not done */
    bool is_done;
    struct summary *summary;
};

struct dispatch {
    struct inputs *inputs;
    struct task *tasks;
    size_t count, begun, taken;
    size_t *pending; /* by rank */
};

struct dispatch *dispatch_create(struct inputs *inputs)
{
    struct dispatch *dispatch = must_alloc(1, sizeof *dispatch);
    dispatch->inputs = inputs;
    dispatch->pending = must_alloc(crew.size, sizeof *dispatch->pending);
    for (size_t launch = 0; launch < inputs_launch_count(inputs); launch++)
        for (size_t position = 0; position < inputs->launches[launch].part_count; position++)
            *APPEND(dispatch->tasks, dispatch->count) =
                (struct task){.launch = launch, .position = position};
    return dispatch;
}

static void do_here(const struct dispatch *dispatch, struct task *task)
{
    task->summary = inputs_part_summary(dispatch->inputs, task->launch, task->position);
    task->is_done = true;
}

static void hand_out(struct dispatch *dispatch, struct task *task, size_t rank)
{
    const struct part_ref *ref = &dispatch->inputs->launches[task->launch].parts[task->position];
    const struct input_file *file = &dispatch->inputs->files[ref->file];
    /* Joining needs the index, and a journal that is kept here may have moved on in the file. */
    if (dispatch->inputs->joined || file->recovered.count) {
        do_here(dispatch, task);
        return;
    }
    const size_t listed = ref->process_count * sizeof *ref->processes;
    const size_t path_size = strlen(file->path) + 1,
                 size = sizeof(struct errand) + listed + path_size;
    struct errand *errand = must_alloc(1, size);
    errand->part = ref->part;
    errand->process_count = ref->process_count;
    errand->is_journal = file->is_journal;
    memcpy(errand->processes, ref->processes, listed);
    memcpy((char *)errand->processes + listed, file->path, path_size);
    crew.send((struct message){errand, size, rank});
    task->rank = rank;
    dispatch->pending[rank]++;
}

static bool collect(struct dispatch *dispatch, bool wait)
{
    struct message reply;
    if (crew.size < 2 || !crew.receive(&reply, wait))
        return false;
    struct task *task = &dispatch->tasks[dispatch->taken];
    while (task->is_done || task->rank != reply.peer)
        task++;
    dispatch->pending[reply.peer]--;
    task->is_done = true;
    task->summary = reply.size ? summary_unpack(reply.bytes) : NULL;
    free(reply.bytes);
    /* What another rank could not read is tried here, which also records why. */
    if (!task->summary)
        do_here(dispatch, task);
    return true;
}

static bool may_begin(const struct dispatch *dispatch)
{
    return dispatch->begun < dispatch->count &&
           dispatch->begun < dispatch->taken + LEAD * crew.size;
}

/* Near the end no rank gets work that would wait in its queue while others have none. */
static void keep_crew_busy(struct dispatch *dispatch)
{
    for (size_t queued = 0; queued < MESSAGES_IN_FLIGHT; queued++)
        for (size_t rank = 1; rank < crew.size && may_begin(dispatch); rank++)
            if (dispatch->pending[rank] <= queued && dispatch->count - dispatch->begun > queued)
                hand_out(dispatch, &dispatch->tasks[dispatch->begun++], rank);
}

struct summary *dispatch_next(struct dispatch *dispatch)
{
    struct task *task = &dispatch->tasks[dispatch->taken];
    for (;;) {
        while (collect(dispatch, false))
            continue;
        keep_crew_busy(dispatch);
        if (task->is_done)
            break;
        if (may_begin(dispatch))
            do_here(dispatch, &dispatch->tasks[dispatch->begun++]);
        else
            collect(dispatch, true);
    }
    dispatch->taken++;
    return task->summary;
}

void dispatch_destroy(struct dispatch *dispatch)
{
    for (size_t rank = 1; rank < crew.size; rank++)
        crew.send((struct message){.peer = rank});
    for (size_t i = dispatch->taken; i < dispatch->begun; i++)
        summary_destroy(dispatch->tasks[i].summary);
    free(dispatch->tasks);
    free(dispatch->pending);
    free(dispatch);
}

void dispatch_serve(void)
{
    struct symbols *symbols = symbols_create();
    struct message request;
    while (crew.receive(&request, true) && request.size) {
        struct errand *errand = request.bytes;
        struct input_file file = {.path = (char *)(errand->processes + errand->process_count),
                                  .is_journal = errand->is_journal};
        const struct part_ref ref = {.part = errand->part,
                                     .processes = errand->processes,
                                     .process_count = errand->process_count};
        struct summary *summary = part_summary_alone(&file, &ref, symbols);
        struct message reply = {0};
        if (summary)
            reply.bytes = summary_pack(summary, &reply.size);
        crew.send(reply);
        summary_destroy(summary);
        free(errand);
    }
    free(request.bytes);
    symbols_destroy(symbols);
}
