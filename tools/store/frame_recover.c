#include "tools/store/frame_recover.h"

#include "tools/store/runtimes.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define MEASURING "[inst]"

/* Where the way down from the root has got to, at one of the journal's frames. */
struct position {
    uint32_t frame; /* the part's innermost so far */
    uint32_t depth;
    const char *call;     /* the MPI call that the samples fell in, or NULL */
    enum runtime runtime; /* that the way has entered since that frame */
    const char *activity; /* in OpenMP */
    bool is_in_library;   /* that frame is a language's library's */
    bool is_start;        /* the next frame is where the kernel started the thread */
    bool is_truncated;    /* and no frame has been shown since */
};

static uint32_t frame_below(struct naming *naming, uint32_t caller, const char *name)
{
    return (uint32_t)regions_add(&naming->part->frames, (int32_t)caller, KIND_FUNCTION, name, "");
}

/* The compiler's copies and pieces of a function count as the function. */
static bool cut_clone_suffix(char *name)
{
    for (char *dot = name; (dot = strchr(dot, '.')); dot++) {
        if (dot > name &&
            fnmatch(".@(cold|part|isra|constprop|lto_priv|llvm|localalias|+([0-9]))?(.*)", dot,
                    FNM_EXTMATCH) == 0 &&
            !strstr(name, "+0x") && !(dot - name > 7 && starts_with(dot - 7, "_omp_fn"))) {
            *dot = '\0';
            return true;
        }
    }
    return false;
}

static void add_functions(struct naming *naming, struct position *at, const struct strings *calls)
{
    for (size_t i = 0; i < calls->count && at->depth++ < DEEPEST_FRAME / 2; i++) {
        char *name = must_strdup(calls->items[i]);
        const bool is_piece = cut_clone_suffix(name);
        /* Nothing is missing above main, however large its frame. */
        if (at->is_truncated && strcmp(name, "main") != 0)
            at->frame = frame_below(naming, 0, TRUNCATED);
        if (!at->frame || !(is_piece || i == 1) ||
            strcmp(name, naming->part->frames.items[at->frame].name) != 0)
            at->frame = frame_below(naming, at->frame, name);
        at->is_truncated = false;
        free(name);
    }
}

static void enter_code(struct naming *naming, struct position *at, const struct frame_record *code)
{
    const char *path = naming_module_path(naming, code->module);
    enum runtime runtime = at->is_start ? RUNTIME_C : runtime_of_module(path);
    /* The C++ library also starts threads. */
    if (runtime == RUNTIME_LANGUAGE && (at->is_in_library || (!at->frame && !at->is_truncated)))
        runtime = RUNTIME_C;
    const struct strings *calls =
        runtime == RUNTIME_NONE || runtime == RUNTIME_OPENMP || runtime == RUNTIME_LANGUAGE
            ? naming_calls(naming, code->module, code->offset)
            : NULL;
    if (calls)
        runtime = runtime_of(path, calls->items[0]);
    at->is_start = false;
    if (calls && runtime != RUNTIME_OPENMP) {
        at->is_in_library = runtime == RUNTIME_LANGUAGE;
        add_functions(naming, at,
                      &(struct strings){calls->items, at->is_in_library ? 1 : calls->count});
    }
    if (runtime == RUNTIME_OPENMP && at->runtime != RUNTIME_OPENMP)
        at->activity = openmp_activity(calls ? calls->items[0] : NULL);
    /* A truncated stack that starts in inst is on one of inst's own stacks. */
    if (runtime != RUNTIME_C || (at->runtime == RUNTIME_INST && !at->is_truncated))
        at->runtime = runtime;
}

static void enter(struct naming *naming, struct position *at, const struct frame_record *frame)
{
    if (frame->kind == FRAME_CODE) {
        enter_code(naming, at, frame);
    } else if (frame->kind == FRAME_TRUNCATED) {
        at->is_start = false;
        at->is_truncated = true;
    } else if (frame->kind == FRAME_KERNEL && at->frame) {
        at->runtime = at->runtime == RUNTIME_INST ? RUNTIME_C : at->runtime;
    } else if (frame->kind != FRAME_KERNEL || !at->call) {
        *at = (struct position){.frame = frame_below(naming, at->frame,
                                                     frame->kind == FRAME_KERNEL   ? "[kernel]"
                                                     : frame->kind == FRAME_OTHERS ? "[others]"
                                                                                   : UNSAMPLED)};
    }
}

/* The frame of a sample that fell here. */
static uint32_t innermost_frame(struct naming *naming, const struct position *at)
{
    if (at->runtime == RUNTIME_INST && !at->call)
        return frame_below(naming, at->frame, MEASURING);
    uint32_t frame = at->is_truncated ? frame_below(naming, 0, TRUNCATED) : at->frame;
    if (at->call)
        frame = frame_below(naming, frame, at->call);
    return at->call || at->runtime == RUNTIME_MPI ? frame_below(naming, frame, IN_MPI)
           : at->runtime == RUNTIME_OPENMP        ? frame_below(naming, frame, at->activity)
                                                  : frame;
}

static const char *call_of_path(const struct naming *naming, uint64_t path)
{
    const struct region *region =
        path < naming->path_count ? &naming->part->regions.items[naming->paths[path].region] : NULL;
    return region && region->kind == KIND_MPI ? region->name : NULL;
}

void frames_recover(struct naming *naming, const struct snapshot *snapshot)
{
    struct part *part = naming->part;
    struct position *positions = NULL;
    size_t count = 0;
    struct item item;
    for (size_t cursor = 0; part->regions.count && snapshot_next(snapshot, &cursor, &item);) {
        if (item.tag != ITEM_FRAME)
            continue;
        struct frame_record frame;
        item_copy(&item, 0, &frame, sizeof frame);
        if (!part->frames.count)
            regions_add(&part->frames, -1, KIND_PROGRAM, part->regions.items[0].name, "");
        struct position at =
            frame.caller < count
                ? positions[frame.caller]
                : (struct position){.call = call_of_path(naming, frame.offset), .is_start = true};
        if (frame.caller < count && at.runtime != RUNTIME_MPI)
            enter(naming, &at, &frame);
        *APPEND(positions, count) = at;
        *APPEND(naming->frames, naming->frame_count) =
            frame.is_sampled ? innermost_frame(naming, &at) : 0;
    }
    free(positions);
}
