#include "core/rows.h"

#include "core/shortcut.h"

#include <string.h>

static void add_cell(struct row *row, const struct lane *lane, const struct cell *cell, int64_t now)
{
    const bool has_open_child = row->flags & ROW_OPEN;
    const struct thread *owner = lane->owner;
    /* A thread may well outlive the program, and is no further call of it. */
    const bool is_thread_itself = cell->path->id == 0 && lane->index != 0;
    row->calls = is_thread_itself ? 0 : PEEK(cell->calls);
    row->time = 0;
    for (const struct cell *part = cell; part; part = part->annex) {
        const int64_t time = PEEK(part->time);
        const int64_t waiting_since =
            owner && owner->current == part ? PEEK(owner->waiting_since) : 0;
        row->flags |= time < 0 && !is_thread_itself ? ROW_OPEN : 0;
        row->time += (double)stopwatch_read(time, now);
        row->waited += (double)(PEEK(part->waited) +
                                (waiting_since && waiting_since < now ? now - waiting_since : 0));
        row->overhead +=
            ((double)PEEK(part->calls) - (double)PEEK(part->shortcuts)) * costs[CHORE_ENTRY];
    }
    int64_t ticks;
    const struct shortcut *shortcut = shortcut_under_way(owner, now, &ticks);
    if (shortcut && shortcut->cell == cell) {
        row->flags |= ROW_OPEN;
        row->time += (double)ticks;
    }
    EACH_SOURCE (source, amend_row)
        source->amend_row(lane, cell, now, row);
    if ((row->flags & ROW_OPEN) && !has_open_child)
        row->flags |= ROW_INNERMOST;
}

/* Children come first, and add themselves to their parents. A worker has no cells for the regions
 * around its team, so those rows are the sums. */
void rows_fill(const struct lane *lane, int64_t now, struct row *rows, uint32_t count)
{
    memset(rows, 0, count * sizeof *rows);
    for (uint32_t path = count; path-- > 0;) {
        struct row *row = &rows[path];
        const struct cell *cell = lane_cell(lane, path);
        if (cell_has_entries(cell))
            add_cell(row, lane, cell, now);
        else if (!row->exists)
            continue;
        row->exists = true;
        if (path == 0)
            break;
        struct row *parent = &rows[path_at(path)->record.parent];
        parent->exists = true;
        parent->flags |= row->flags & ROW_OPEN;
        parent->time += row->time;
        parent->waited += row->waited;
        parent->overhead += row->overhead;
    }
    rows[0].flags |=
        (lane_is_plain(lane) ? ROW_PLAIN_THREAD : 0) | (lane->is_idle ? ROW_IDLE_THREAD : 0);
}
