#include "runtime/snapshot.h"

#include "runtime/estimate.h"
#include "runtime/modules.h"
#include "runtime/pages.h"
#include "runtime/samples.h"
#include "runtime/usage.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <time.h>

/* The spare bytes let the last snapshot be made after memory has run out. */
enum { SPARE_BYTES = 128 * 1024, HOLD_NANOSECONDS = 1000000000 };

/* One path of one slot, in ticks. Children add themselves to it before it is written. */
struct row {
    bool exists;
    uint32_t flags;
    double time, waited, overhead;
    struct estimate estimate;
};

/* What one snapshot is made with. */
struct scratch {
    struct journal_writer writer;
    struct row *rows;
    size_t size, capacity; /* of the rows with their estimates; of all that is mapped there */
    uint32_t *threads;     /* by slot */
    uint32_t paths;
    int64_t now;
    double tick;
};

static const struct column bytes_column = {
    "bytes", "bytes", COMBINE_SUM, COLUMN_OF_THREAD, false, true, "only MPI calls move bytes"};
static const struct table mpi_table = {"mpi", BY(THREAD) | BY(REGION), &bytes_column, 1};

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

static struct count_record node_wide_count(size_t event)
{
    double count, coverage;
    if (!session.node_counters[event] ||
        !node_counter_read(session.node_counters[event], &count, &coverage))
        return (struct count_record){NAN, 0, 0};
    return (struct count_record){rint(count), (float)coverage, coverage < 1 ? NAN : 0};
}

static void put_row(struct scratch *scratch, const struct slot *slot, uint32_t path,
                    const struct cell *cell)
{
    struct {
        struct counts_record head;
        struct count_record cells[MAX_EVENTS];
    } record;
    const struct row *row = &scratch->rows[path];
    const uint32_t thread = scratch->threads[slot->index];
    record.head = (struct counts_record){thread, path, 0, 0};
    const struct row_record head = (struct row_record){scratch->threads[slot->index],
                                                       path,
                                                       row->flags | estimate_flags(&row->estimate),
                                                       0,
                                                       cell ? PEEK(cell->calls) : 0,
                                                       row->time * scratch->tick,
                                                       row->waited * scratch->tick,
                                                       row->overhead * scratch->tick};
    journal_put(&scratch->writer, ITEM_ROW, &head, sizeof head, NULL);
    if (cell && PEEK(cell->has_bytes))
        journal_put_values(&scratch->writer, 0, &mpi_table, (uint32_t[]){thread, path},
                           &(double){(double)PEEK(cell->bytes)});
    size_t count = 0;
    for (size_t e = 0; e < session.plan->event_count; e++) {
        const struct planned_event *event = &session.plan->events[e];
        if (event->cause)
            continue;
        if (event->countable != COUNTABLE_NODE_WIDE)
            record.cells[count++] = estimate_result(&row->estimate, e);
        else
            record.cells[count++] = slot->index == 0 && path == 0
                                        ? node_wide_count(e)
                                        : (struct count_record){NAN, 0, 0};
    }
    journal_put(&scratch->writer, ITEM_COUNTS, &record,
                sizeof record.head + count * sizeof *record.cells, NULL);
}

static void put_slot(struct scratch *scratch, const struct slot *slot)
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

static void put_description(struct journal_writer *writer, enum ending ending, int32_t code)
{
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
    usage_fill(writer, &rank, ending != ENDING_UNKNOWN);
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

static bool make_room(struct scratch *scratch, uint32_t slots)
{
    scratch->paths = path_count();
    scratch->size = scratch->paths * (sizeof(struct row) + estimate_size());
    const size_t needed = scratch->size + slots * sizeof *scratch->threads;
    if (needed > scratch->capacity) {
        void *larger = pages_reserve(2 * needed + SPARE_BYTES);
        if (!larger)
            return false;
        pages_free(scratch->rows, scratch->capacity);
        scratch->rows = larger;
        scratch->capacity = 2 * needed + SPARE_BYTES;
    }
    scratch->threads = (uint32_t *)((char *)scratch->rows + scratch->size);
    return true;
}

static bool write_with(struct scratch *scratch, uint64_t sequence, enum ending ending, int32_t code)
{
    struct journal_writer *writer = &scratch->writer;
    samples_sort_all();
    const struct slot *newest = slots_newest();
    errno = ENOMEM;
    if (!newest || !make_room(scratch, newest->index + 1))
        return false;
    slots_number(newest, scratch->threads);
    scratch->tick = clock_seconds_per_tick();
    writer->header.sequence = sequence - 1;
    journal_begin(writer);
    journal_put_table(writer, &mpi_table);
    for (const struct slot *slot = newest; slot; slot = slot->next) {
        scratch->now = clock_ticks();
        put_slot(scratch, slot);
    }
    put_description(writer, ending, code);
    for (uint32_t id = 0; id < scratch->paths; id++)
        journal_put(writer, ITEM_PATH, &path_at(id)->record, sizeof(struct path_record),
                    (const char *[]){path_at(id)->region.name, NULL});
    samples_put(writer, scratch->threads, newest->index + 1, scratch->paths);
    modules_put(writer);
    return journal_commit(writer, ending == ENDING_UNKNOWN ? BLOCK_RUNNING : BLOCK_ENDED);
}

static struct scratch usual;
static atomic_flag is_usual_taken = ATOMIC_FLAG_INIT;
static uint64_t process_id;
static _Atomic uint64_t last_sequence;
static _Atomic int64_t held_until;

static void start_writer(struct scratch *scratch)
{
    journal_writer_init(&scratch->writer, session.journal_path,
                        launch_leads_node(&session.launch) ? session.definitions : NULL, process_id,
                        session.launch.rank);
}

void snapshots_start(void)
{
    process_id = random_id();
    start_writer(&usual);
}

bool snapshot_write_running(void)
{
    if (atomic_flag_test_and_set(&is_usual_taken))
        return true;
    /* In this order, an ending either holds this one back or gets a higher number. */
    const uint64_t sequence = ++last_sequence;
    const bool ok =
        clock_nanoseconds() < held_until || write_with(&usual, sequence, ENDING_UNKNOWN, 0);
    atomic_flag_clear(&is_usual_taken);
    return ok;
}

/* The usual writer may be stuck in the file system, or be the very call that a signal interrupted.
 */
static bool write_beside(enum ending ending, int32_t code)
{
    struct scratch scratch = {0};
    start_writer(&scratch);
    const bool ok = write_with(&scratch, ++last_sequence, ending, code);
    journal_writer_clear(&scratch.writer);
    pages_free(scratch.rows, scratch.capacity);
    return ok;
}

bool snapshot_write_ending(enum ending ending, int32_t code, bool may_go_on)
{
    const int64_t now = clock_nanoseconds();
    if (held_until != INT64_MAX)
        held_until = may_go_on ? now + HOLD_NANOSECONDS : INT64_MAX;
    if (atomic_flag_test_and_set(&is_usual_taken)) {
        usual.writer.is_retired = !may_go_on;
        if (write_beside(ending, code))
            return true;
        /* A full disk or a lack of descriptors leaves only the slots that the usual one has. */
        while (atomic_flag_test_and_set(&is_usual_taken)) {
            if (clock_nanoseconds() > now + HOLD_NANOSECONDS)
                return false;
            nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        }
    }
    usual.writer.is_retired = false;
    const bool ok = write_with(&usual, ++last_sequence, ending, code);
    atomic_flag_clear(&is_usual_taken);
    return ok;
}

void snapshots_go_on(void)
{
    if (held_until != INT64_MAX)
        held_until = 0;
    snapshot_write_running();
}
