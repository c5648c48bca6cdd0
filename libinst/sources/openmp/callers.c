#include "sources/openmp/callers.h"

#include "core/backtrace.h"
#include "core/modules.h"
#include "core/pages.h"
#include "core/stacks.h"

#include <errno.h>

enum { MOST_CALLERS = 8, MOST_OWN_FRAMES = 8 };

struct callers {
    struct label_record labels[MOST_CALLERS];
    size_t count;
};

static void fill(struct callers *callers)
{
    struct backtrace trace;
    const int error = errno;
    backtrace_here(&trace, MOST_OWN_FRAMES + MOST_CALLERS);
    errno = error;
    const uint32_t own = modules_find((uintptr_t)fill, &(uint64_t){0});
    for (size_t i = 0; i < trace.count && callers->count < MOST_CALLERS; i++) {
        struct label_record *label = &callers->labels[callers->count];
        label->module = modules_find(trace.frames[i].address, &label->offset);
        callers->count += label->module != own;
    }
}

const struct callers *callers_find(struct thread *self)
{
    struct callers *callers = arena_alloc(sizeof *callers);
    if (callers)
        side_stack_call(self->stacks, (uintptr_t)callers, 0, 0, fill);
    return callers;
}

void callers_emit(const struct callers *callers, struct journal_writer *writer, uint32_t path)
{
    for (size_t i = 0; callers && i < callers->count; i++) {
        struct label_record label = callers->labels[i];
        label.dimension = DIMENSION_REGION;
        label.key = path;
        journal_put(writer, ITEM_LABEL, &label, sizeof label, NULL);
    }
}
