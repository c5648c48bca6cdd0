#include "tools/query/call_paths.h"

#include "tools/store/runtimes.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_SHARE 0.04

static int by_time(const void *left, const void *right)
{
    const struct call_path *a = left, *b = right;
    return a->time != b->time ? ORDER_BY(b->time, a->time) : ORDER_BY(a->frame, b->frame);
}

struct call_paths call_paths_find(const struct stack_sums *stacks)
{
    const struct regions *frames = &stacks->frames;
    struct call_paths paths = {0};
    double *left = must_alloc(frames->count, sizeof *left),
           *whole = must_alloc(frames->count, sizeof *whole);
    for (size_t i = 0; i < frames->count; i++)
        paths.time += left[i] = whole[i] = stacks->times[i];
    for (size_t i = frames->count; i-- > 1;) {
        const struct region *frame = &frames->items[i];
        if (left[i] > LEAST_SHARE * paths.time)
            *APPEND(paths.items, paths.count) = (struct call_path){i, left[i]};
        else
            left[frame->parent] += left[i];
        whole[frame->parent] += whole[i];
        if (frame->parent == 0 && strcmp(frame->name, TRUNCATED) == 0)
            paths.truncated = whole[i];
    }
    if (paths.count)
        qsort(paths.items, paths.count, sizeof *paths.items, by_time);
    free(left);
    free(whole);
    return paths;
}
