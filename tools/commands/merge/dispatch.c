#include "tools/commands/merge/dispatch.h"

#include "tools/commands/merge/crew.h"
#include "tools/store/packing.h"

#include <stdlib.h>
#include <string.h>

struct crew crew = {.size = 1};

/* How far, in parts per rank, the crew may run ahead of a slow one. It bounds rank 0's memory. */
enum { LEAD = 4 * MESSAGES_IN_FLIGHT };

/* A launch of several parts is surveyed before any is summed. */
enum job { JOB_SURVEY, JOB_SUM, JOB_KEEP_SURVEY };

/* All that another rank needs, so that only rank 0 has to index the files. The path follows, or
 * else the survey that is to be kept. */
struct errand {
    enum job job;
    size_t part, process_count;
    bool is_journal, needs_survey;
    struct process_ref processes[];
};

struct task {
    enum job job;
    size_t launch, position;
    size_t first; /* no task before this one may be untaken when it begins */
    size_t rank;  /* that has it, while it is not done */
    bool is_done;
    struct summary *summary;
    struct survey *survey;
};

struct dispatch {
    struct inputs *inputs;
    struct task *tasks;
    size_t count, begun, taken;
    struct hand {
        size_t pending;
        const struct launch_entry *surveyed; /* whose survey it has */
    } * hands;                               /* by rank */
};

static bool needs_survey(const struct dispatch *dispatch, size_t launch)
{
    return crew.size > 1 && !dispatch->inputs->joined &&
           dispatch->inputs->launches[launch].part_count > 1;
}

static void add_tasks(struct dispatch *dispatch, enum job job, size_t launch, size_t first)
{
    for (size_t position = 0; position < dispatch->inputs->launches[launch].part_count; position++)
        *APPEND(dispatch->tasks, dispatch->count) =
            (struct task){.job = job, .launch = launch, .position = position, .first = first};
}

struct dispatch *dispatch_create(struct inputs *inputs)
{
    struct dispatch *dispatch = must_alloc(1, sizeof *dispatch);
    dispatch->inputs = inputs;
    dispatch->hands = must_alloc(crew.size, sizeof *dispatch->hands);
    for (size_t launch = 0; launch < inputs_launch_count(inputs); launch++) {
        if (needs_survey(dispatch, launch))
            add_tasks(dispatch, JOB_SURVEY, launch, 0);
        add_tasks(dispatch, JOB_SUM, launch, needs_survey(dispatch, launch) ? dispatch->count : 0);
    }
    return dispatch;
}

static void do_here(struct inputs *inputs, struct task *task)
{
    if (task->job == JOB_SURVEY)
        task->survey = inputs_part_survey(inputs, task->launch, task->position);
    else
        task->summary = inputs_part_summary(inputs, task->launch, task->position);
    task->is_done = true;
}

static void send_errand(const struct errand *head, const struct process_ref *processes,
                        const void *tail, size_t tail_size, size_t rank)
{
    const size_t listed = head->process_count * sizeof *processes,
                 size = sizeof *head + listed + tail_size;
    struct errand *errand = must_alloc(1, size);
    *errand = *head;
    if (listed)
        memcpy(errand->processes, processes, listed);
    memcpy((char *)errand->processes + listed, tail, tail_size);
    crew.send((struct message){errand, size, rank});
}

static void hand_out(struct dispatch *dispatch, struct task *task, size_t rank)
{
    const struct launch_entry *launch = &dispatch->inputs->launches[task->launch];
    const struct part_ref *ref = &launch->parts[task->position];
    const struct input_file *file = &dispatch->inputs->files[ref->file];
    /* Joining needs the index, and a journal that is kept here may have moved on in the file. */
    if (dispatch->inputs->joined || file->recovered.count) {
        do_here(dispatch->inputs, task);
        return;
    }
    const bool with_survey = task->job == JOB_SUM && needs_survey(dispatch, task->launch);
    if (with_survey && dispatch->hands[rank].surveyed != launch) {
        size_t size;
        void *bytes = survey_pack(launch->survey, &size);
        send_errand(&(struct errand){.job = JOB_KEEP_SURVEY}, NULL, bytes, size, rank);
        free(bytes);
        dispatch->hands[rank].surveyed = launch;
    }
    send_errand(
        &(struct errand){task->job, ref->part, ref->process_count, file->is_journal, with_survey},
        ref->processes, file->path, strlen(file->path) + 1, rank);
    task->rank = rank;
    dispatch->hands[rank].pending++;
}

static bool collect(struct dispatch *dispatch, bool wait)
{
    struct message reply;
    if (crew.size < 2 || !crew.receive(&reply, wait))
        return false;
    struct task *task = &dispatch->tasks[dispatch->taken];
    while (task->is_done || task->rank != reply.peer)
        task++;
    dispatch->hands[reply.peer].pending--;
    task->is_done = true;
    /* What another rank could not read is tried here, which also records why. */
    if (!reply.size)
        do_here(dispatch->inputs, task);
    else if (task->job == JOB_SURVEY)
        task->survey = survey_unpack(reply.bytes);
    else
        task->summary = summary_unpack(reply.bytes);
    free(reply.bytes);
    return true;
}

static bool may_begin(const struct dispatch *dispatch)
{
    return dispatch->begun < dispatch->count &&
           dispatch->tasks[dispatch->begun].first <= dispatch->taken &&
           dispatch->begun < dispatch->taken + LEAD * crew.size;
}

/* Near the end no rank gets work that would wait in its queue while others have none. */
static void keep_crew_busy(struct dispatch *dispatch)
{
    for (size_t queued = 0; queued < MESSAGES_IN_FLIGHT; queued++)
        for (size_t rank = 1; rank < crew.size && may_begin(dispatch); rank++)
            if (dispatch->hands[rank].pending <= queued &&
                dispatch->count - dispatch->begun > queued)
                hand_out(dispatch, &dispatch->tasks[dispatch->begun++], rank);
}

static struct task *take_next(struct dispatch *dispatch)
{
    struct task *task = &dispatch->tasks[dispatch->taken];
    for (;;) {
        while (collect(dispatch, false))
            continue;
        keep_crew_busy(dispatch);
        if (task->is_done)
            break;
        if (may_begin(dispatch))
            do_here(dispatch->inputs, &dispatch->tasks[dispatch->begun++]);
        else
            collect(dispatch, true);
    }
    dispatch->taken++;
    return task;
}

struct summary *dispatch_next(struct dispatch *dispatch)
{
    struct task *task;
    while ((task = take_next(dispatch))->job == JOB_SURVEY) {
        struct launch_entry *launch = &dispatch->inputs->launches[task->launch];
        if (!launch->survey)
            launch->survey = survey_create();
        if (task->survey)
            survey_add(launch->survey, task->survey);
        survey_destroy(task->survey);
    }
    return task->summary;
}

void dispatch_destroy(struct dispatch *dispatch)
{
    for (size_t rank = 1; rank < crew.size; rank++)
        crew.send((struct message){.peer = rank});
    for (size_t i = dispatch->taken; i < dispatch->begun; i++) {
        summary_destroy(dispatch->tasks[i].summary);
        survey_destroy(dispatch->tasks[i].survey);
    }
    free(dispatch->tasks);
    free(dispatch->hands);
    free(dispatch);
}

/* The reply is empty if the part cannot be read. */
static struct message run_errand(struct errand *errand, struct symbols *symbols,
                                 struct survey *survey)
{
    struct input_file file = {.path = (char *)(errand->processes + errand->process_count),
                              .is_journal = errand->is_journal};
    struct part_ref ref = {.part = errand->part,
                           .processes = errand->processes,
                           .process_count = errand->process_count};
    struct launch_entry launch = {
        .parts = &ref, .part_count = 1, .survey = errand->needs_survey ? survey : NULL};
    struct inputs inputs = {.files = &file,
                            .launches = &launch,
                            .file_count = 1,
                            .launch_count = 1,
                            .symbols = symbols};
    struct task task = {.job = errand->job};
    struct message reply = {0};
    do_here(&inputs, &task);
    if (task.survey)
        reply.bytes = survey_pack(task.survey, &reply.size);
    if (task.summary)
        reply.bytes = summary_pack(task.summary, &reply.size);
    survey_destroy(task.survey);
    summary_destroy(task.summary);
    store_close(inputs.open_store);
    strings_clear(&inputs.problems);
    return reply;
}

void dispatch_serve(void)
{
    struct symbols *symbols = symbols_create();
    struct survey *survey = NULL;
    struct message request;
    while (crew.receive(&request, true) && request.size) {
        struct errand *errand = request.bytes;
        if (errand->job == JOB_KEEP_SURVEY) {
            survey_destroy(survey);
            survey = survey_unpack(errand->processes);
        } else {
            crew.send(run_errand(errand, symbols, survey));
        }
        free(errand);
    }
    free(request.bytes);
    survey_destroy(survey);
    symbols_destroy(symbols);
}
