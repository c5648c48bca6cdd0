#include "core/snapshot.h"

#include "core/modules.h"
#include "core/notes.h"
#include "core/pages.h"
#include "core/process.h"
#include "core/rank.h"
#include "core/rest.h"
#include "core/rows.h"
#include "core/sites.h"
#include "core/timeline.h"
#include "support/clock.h"

#include <errno.h>

/* The spare bytes let the last snapshot be made after memory has run out. */
enum { SPARE_BYTES = 128 * 1024, HOLD_NANOSECONDS = 1000000000 };

/* What one snapshot is made with. */
struct scratch {
    struct journal_writer writer;
    char *memory;
    size_t capacity;
};

static void put_lane(const struct snapshot *snapshot, const struct lane *lane, struct row *rows,
                     double tick)
{
    const uint32_t thread = snapshot->threads[lane->index];
    /* On a full node the flusher takes its time from the program. */
    const double upkeep = 1e-9 * (double)lane->attaching + tick * (double)lane->upkeep +
                          (lane->index ? 0 : flusher_cpu_time());
    rows_fill(lane, snapshot->now, rows, snapshot->path_count);
    for (uint32_t path = 0; path < snapshot->path_count; path++) {
        const struct row *row = &rows[path];
        const struct row_record record = {thread,
                                          path,
                                          row->flags,
                                          0,
                                          row->calls,
                                          row->time * tick,
                                          row->waited * tick,
                                          row->overhead * tick + (path ? 0 : upkeep)};
        if (row->exists)
            journal_put(snapshot->writer, ITEM_ROW, &record, sizeof record, NULL);
    }
    struct label_record label = {.dimension = DIMENSION_THREAD, .key = thread};
    if (lane->start_function) {
        label.module = modules_find((uintptr_t)lane->start_function, &label.offset);
        journal_put(snapshot->writer, ITEM_LABEL, &label, sizeof label, NULL);
    }
    EACH_SOURCE (source, emit_lane)
        source->emit_lane(snapshot, lane, rows);
}

static void put_longest_entries(const struct snapshot *snapshot, const struct lane *newest)
{
    static const struct column column = {.name = "max_call_time",
                                         .unit = "s",
                                         .combine = COMBINE_MAX,
                                         .listed = true,
                                         .absence = "only the entries of a region have a length"};
    static const struct table table = {"entries", BY(THREAD) | BY(REGION), &column, 1};
    const uint32_t number = journal_put_table(snapshot->writer, &table);
    const double tick = clock_seconds_per_tick();
    for (const struct lane *lane = newest; lane; lane = lane->next) {
        for (uint32_t path = 1; path < snapshot->path_count; path++) {
            const struct cell *cell = lane_cell(lane, path);
            if (!cell_has_entries(cell))
                continue;
            const int64_t ended = PEEK(cell->longest),
                          open = cell_is_open(cell) ? snapshot->now - PEEK(cell->entered_at) : 0;
            journal_put_values(snapshot->writer, number, &table,
                               (uint32_t[]){snapshot->threads[lane->index], path},
                               &(double){tick * (double)(open > ended ? open : ended)});
        }
    }
}

static bool make_room(struct scratch *scratch, size_t needed)
{
    if (needed <= scratch->capacity)
        return true;
    void *larger = pages_reserve(2 * needed + SPARE_BYTES);
    if (!larger)
        return false;
    pages_free(scratch->memory, scratch->capacity);
    scratch->memory = larger;
    scratch->capacity = 2 * needed + SPARE_BYTES;
    return true;
}

static bool write_with(struct scratch *scratch, uint64_t sequence, enum ending ending, int32_t code)
{
    struct journal_writer *writer = &scratch->writer;
    sources_tick();
    timeline_advance(ending != ENDING_UNKNOWN);
    const struct lane *newest = lanes_newest();
    const uint32_t paths = path_count(), lanes = newest ? newest->index + 1 : 0;
    const size_t rows_size = paths * sizeof(struct row),
                 sources_size = paths * sources_sizes()->scratch_per_path;
    errno = ENOMEM;
    if (!newest || !make_room(scratch, rows_size + sources_size + lanes * sizeof(uint32_t)))
        return false;
    uint32_t *threads = (uint32_t *)(scratch->memory + rows_size + sources_size);
    struct snapshot snapshot = {writer,  ending != ENDING_UNKNOWN,   0, paths, lanes,
                                threads, scratch->memory + rows_size};
    const double tick = clock_seconds_per_tick();
    lanes_number(newest, threads);
    writer->header.sequence = sequence - 1;
    journal_begin(writer);
    for (const struct lane *lane = newest; lane; lane = lane->next) {
        snapshot.now = clock_ticks();
        put_lane(&snapshot, lane, (struct row *)scratch->memory, tick);
    }
    put_longest_entries(&snapshot, newest);
    rank_put(writer, ending, code);
    for (uint32_t id = 0; id < paths; id++)
        journal_put(writer, ITEM_PATH, &path_at(id)->record, sizeof(struct path_record),
                    (const char *[]){path_at(id)->region.name, NULL});
    EACH_SOURCE (source, emit)
        source->emit(&snapshot);
    timeline_put(writer, paths);
    sites_put(writer);
    notes_put(writer);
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
    const bool leads = !process.journal_is_shared || launch_leads_node(&process.launch);
    journal_writer_init(&scratch->writer, process.journal_path, leads ? process.definitions : NULL,
                        process_id, process.launch.rank);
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
    pages_free(scratch.memory, scratch.capacity);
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
        /* A full disk or a lack of descriptors leaves only the blocks that the usual one has. */
        while (atomic_flag_test_and_set(&is_usual_taken)) {
            if (clock_nanoseconds() > now + HOLD_NANOSECONDS)
                return false;
            clock_nap(100000);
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
