#include "runtime/snapshot.h"

#include "runtime/estimate.h"
#include "runtime/quiet.h"
#include "runtime/samples.h"
#include "runtime/usage.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* One path of one slot, in ticks. Children add themselves to it before it is written. */
struct row {
    bool exists;
    uint32_t flags;
    double time, waited, overhead;
    struct estimate estimate;
};

struct scratch {
    struct row *rows;
    size_t size;
    uint32_t paths;
    int64_t now;
    double tick;
};

static bool has_entries(const struct cell *cell)
{
    return cell && PEEK(cell->calls) > 0;
}

/* The elapsed time of the teams that the slot was a member of, or -1 if there were none. */
static double team_ticks(const struct slot *slot, const struct cell *cell, int64_t now,
                         uint32_t *flags)
{
    const bool is_master = cell->spans != NULL;
    const struct cell *lead = is_master      ? cell
                              : slot->master ? slot_cell(slot->master, cell->path->id)
                                             : NULL;
    double ticks = -1;
    for (const struct span *span = lead ? lead->spans : NULL; span; span = span->next) {
        const int64_t time = PEEK(span->time);
        if (!is_master && span->size <= slot->number)
            continue;
        ticks = (ticks < 0 ? 0 : ticks) + (double)stopwatch_read(time, now);
        *flags |= time < 0 ? ROW_OPEN : 0;
    }
    return ticks;
}

static double add_own(struct row *row, const struct slot *slot, const struct cell *cell,
                      int64_t now)
{
    const int64_t time = PEEK(cell->time);
    const struct thread *owner = slot->owner;
    const int64_t waiting_since = owner && owner->current == cell ? PEEK(owner->waiting_since) : 0;
    row->flags |= time < 0 ? ROW_OPEN : 0;
    row->waited += (double)(PEEK(cell->waited) +
                            (waiting_since && waiting_since < now ? now - waiting_since : 0));
    row->overhead += (double)PEEK(cell->calls) * session.entry_cost +
                     (double)PEEK(cell->reads) * (double)session.read_cost;
    return (double)stopwatch_read(time, now);
}

static void add_cell(struct row *row, const struct slot *slot, const struct cell *cell, int64_t now)
{
    const bool has_open_child = row->flags & ROW_OPEN;
    row->time =
        add_own(row, slot, cell, now) + (cell->late ? add_own(row, slot, cell->late, now) : 0);
    const double elapsed =
        cell->path->region.kind == KIND_OMP ? team_ticks(slot, cell, now, &row->flags) : -1;
    if (elapsed > row->time) {
        row->waited += elapsed - row->time;
        row->time = elapsed;
    }
    if ((row->flags & ROW_OPEN) && !has_open_child)
        row->flags |= ROW_INNERMOST;
    if (session.counts)
        estimate_add_cell(&row->estimate, slot, cell, now);
}

static struct cell_record node_wide_count(size_t event)
{
    double count, coverage;
    if (!session.node_counters[event] ||
        !node_counter_read(session.node_counters[event], &count, &coverage))
        return (struct cell_record){NAN, 0, 0};
    return (struct cell_record){rint(count), (float)coverage, coverage < 1 ? NAN : 0};
}

static void put_row(const struct scratch *scratch, const struct slot *slot, uint32_t path,
                    const struct cell *cell)
{
    static struct {
        struct row_record head;
        struct cell_record cells[MAX_EVENTS];
    } record;
    const struct row *row = &scratch->rows[path];
    record.head =
        (struct row_record){slot->thread,
                            path,
                            row->flags | estimate_flags(&row->estimate),
                            0,
                            cell ? PEEK(cell->calls) : 0,
                            row->time * scratch->tick,
                            row->waited * scratch->tick,
                            row->overhead * scratch->tick,
                            cell && PEEK(cell->has_bytes) ? (double)PEEK(cell->bytes) : NAN};
    size_t count = 0;
    for (size_t e = 0; e < session.plan->event_count; e++) {
        const struct planned_event *event = &session.plan->events[e];
        if (event->cause)
            continue;
        if (event->countable != COUNTABLE_NODE_WIDE)
            record.cells[count++] = estimate_result(&row->estimate, e);
        else
            record.cells[count++] = slot->index == 0 && path == 0 ? node_wide_count(e)
                                                                  : (struct cell_record){NAN, 0, 0};
    }
    journal_put(&session.writer, ITEM_ROW, &record,
                sizeof record.head + count * sizeof *record.cells, NULL);
}

static void put_slot(const struct scratch *scratch, const struct slot *slot)
{
    memset(scratch->rows, 0, scratch->size);
    for (uint32_t path = 0; path < scratch->paths; path++)
        estimate_place(&scratch->rows[path].estimate,
                       (char *)(scratch->rows + scratch->paths) + path * estimate_size());
    for (uint32_t path = scratch->paths; path-- > 0;) {
        struct row *row = &scratch->rows[path];
        const struct cell *cell = slot_cell(slot, path);
        if (has_entries(cell))
            add_cell(row, slot, cell, scratch->now);
        else if (!row->exists)
            continue;
        put_row(scratch, slot, path, cell);
        if (path == 0)
            break;
        const uint32_t above = path_at(path)->record.parent;
        struct row *parent = &scratch->rows[above];
        parent->exists = true;
        parent->flags |= row->flags & ROW_OPEN;
        parent->time += row->time;
        parent->waited += row->waited;
        parent->overhead += row->overhead;
        if (session.counts)
            estimate_add_child(&parent->estimate, &row->estimate,
                               has_entries(slot_cell(slot, above)));
    }
}

static void put_description(enum ending ending, int32_t code)
{
    struct journal_writer *writer = &session.writer;
    for (size_t i = 0; i + 1 < session.facts.count; i += 2)
        journal_put(writer, ITEM_FACT, NULL, 0,
                    (const char *[]){session.facts.items[i], session.facts.items[i + 1], NULL});
    journal_put(writer, ITEM_FACT, NULL, 0, (const char *[]){"hosts", session.hosts, NULL});
    struct rank_record rank = {.process = writer->header.process,
                               .sequence = writer->header.sequence,
                               .rank = session.rank,
                               .size = session.size,
                               .pid = session.pid,
                               .ending = (int32_t)ending,
                               .code = code,
                               .uses_mpi = session.mpi_started,
                               .threads = session.largest_team ? session.largest_team : 1,
                               .started = session.started,
                               .updated = clock_calendar(),
                               .setup_time = session.setup_time};
    usage_fill(&rank, ending != ENDING_UNKNOWN);
    journal_put(writer, ITEM_RANK, &rank, sizeof rank, NULL);
    for (size_t i = 0; i < MAX_NOTES && session.notes[i]; i++)
        journal_put(writer, ITEM_NOTE, NULL, 0, (const char *[]){session.notes[i], NULL});
    for (size_t i = 0; i < session.plan->event_count; i++) {
        const struct planned_event *event = &session.plan->events[i];
        const struct event_record record = {.scope = event->code.node_wide  ? SCOPE_NODE
                                                     : event->code.software ? SCOPE_SOFTWARE
                                                                            : SCOPE_THREAD};
        journal_put(writer, ITEM_EVENT, &record, sizeof record,
                    (const char *[]){event->name, event->code.is_clock ? "ns" : "events",
                                     event->cause, NULL});
    }
}

static bool write_locked(enum ending ending, int32_t code)
{
    static struct scratch scratch;
    static size_t capacity;
    samples_sort_all();
    struct slot *newest = slots_newest();
    slots_number(newest);
    scratch.paths = path_count();
    scratch.size = scratch.paths * (sizeof(struct row) + estimate_size());
    if (scratch.size > capacity) {
        pages_free(scratch.rows, capacity);
        scratch.rows = pages_alloc(2 * scratch.size);
        capacity = scratch.rows ? 2 * scratch.size : 0;
    }
    if (!scratch.rows || !newest)
        return false;
    scratch.tick = clock_seconds_per_tick();
    journal_begin(&session.writer);
    for (const struct slot *slot = newest; slot; slot = slot->next) {
        scratch.now = clock_ticks();
        put_slot(&scratch, slot);
    }
    put_description(ending, code);
    for (uint32_t id = 0; id < scratch.paths; id++)
        journal_put(&session.writer, ITEM_PATH, &path_at(id)->record, sizeof(struct path_record),
                    (const char *[]){path_at(id)->region.name, NULL});
    samples_put(&session.writer, newest->index + 1, scratch.paths);
    modules_put(&session.writer);
    return journal_commit(&session.writer, ending == ENDING_UNKNOWN ? SLOT_RUNNING : SLOT_ENDED);
}

bool snapshot_write(enum ending ending, int32_t code)
{
    static atomic_flag writing = ATOMIC_FLAG_INIT;
    static bool has_ended;
    errno = ETIMEDOUT;
    if (!patient_lock(&writing))
        return false;
    const bool ok = has_ended || write_locked(ending, code);
    /* An exec can fail, and the program go on. */
    has_ended |= ending != ENDING_UNKNOWN && ending != ENDING_EXEC;
    atomic_flag_clear(&writing);
    return ok;
}
