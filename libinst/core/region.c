#include "core/region.h"

#include "core/notes.h"
#include "core/shortcut.h"
#include "core/source.h"

static struct {
    atomic_flag claimed;
    char text[400];
} mishaps[MISHAP_COUNT];

static void append(char *text, size_t size, const char *more, size_t most)
{
    const size_t length = strlen(text), room = size - length - 1;
    memcpy(text + length, more, strnlen(more, most < room ? most : room));
}

/* No formatting: this may run in a signal handler. */
void region_report(enum mishap mishap, const char *name)
{
    static const char *const wording[][2] = {
        {"inst_region_end(\"",
         "\") did not match the innermost open region, and was ignored; so were any like it"},
        {"region \"", "\" was still open when the region around it ended, and was closed there; so "
                      "were any like it"},
    };
    if (atomic_flag_test_and_set(&mishaps[mishap].claimed))
        return;
    char *text = mishaps[mishap].text;
    append(text, sizeof mishaps[0].text, wording[mishap][0], SIZE_MAX);
    append(text, sizeof mishaps[0].text, name, 200);
    append(text, sizeof mishaps[0].text, wording[mishap][1], SIZE_MAX);
    note_add(text);
}

struct cell *region_look_up(struct thread *self, struct cell *outer, const struct region_id *region)
{
    const struct path *path = path_child(outer->path, region);
    struct cell *cell = path ? lane_cell_for(PEEK(self->lane), path) : NULL;
    if (outer->recent)
        outer->recent->successor = cell;
    return cell;
}

/* A master's cell is closed while it waits for its team. */
static void close_cell(struct thread *self, struct cell *cell)
{
    cell->folded = 0;
    if (cell_is_open(cell))
        cell_end(self, cell);
    EACH_SOURCE (source, cut_short)
        source->cut_short(self, cell);
}

void region_cut_short(struct thread *self, struct cell *cell)
{
    close_cell(self, cell);
    PUBLISH(self->current, cell->outer);
}

bool region_unwind_to(struct thread *self, const struct cell *cell)
{
    const struct cell *at = PEEK(self->current);
    while (at && at != cell && cell_is_open(at) && at->path->region.kind != KIND_OMP)
        at = at->outer;
    if (at != cell)
        return false;
    for (struct cell *inner; (inner = PEEK(self->current)) != cell;) {
        if (inner->path->region.kind == KIND_USER)
            region_report(MISHAP_NO_END, inner->name);
        region_cut_short(self, inner);
    }
    return true;
}

/* Its innermost region may have begun without having become the current one. */
void region_recover(struct thread *self)
{
    const struct cell *current = PEEK(self->current);
    note_add("a thread was cancelled inside inst itself; the entry that was beginning or ending "
             "may lack its counts");
    if (current && current->recent)
        close_cell(self, current->recent);
    self->activity = ACTIVITY_WORKING;
}

void region_settle(bool leave)
{
    struct thread *self = this_thread;
    if (!self || !thread_is_free(self) || !PEEK(self->current))
        return;
    const enum activity before = self->activity;
    thread_enter(self);
    if (leave)
        shortcut_abandon(self);
    if (counters_are_on && !leave)
        counters_catch_up(self);
    /* An idle worker's cell may be another thread's by now. */
    for (struct cell *cell = PEEK(self->current); leave && before == ACTIVITY_WORKING && cell;
         cell = cell->outer)
        close_cell(self, cell);
    thread_leave(self, leave ? ACTIVITY_ENDED : before);
}
