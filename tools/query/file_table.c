#include "tools/query/file_table.h"

#include "tools/query/keys.h"

#include <math.h>
#include <stdlib.h>

enum { FILE_MEASURE_COUNT = 5 };
static const char *const file_measures[FILE_MEASURE_COUNT] = {"io_time", "io_calls", "read_bytes",
                                                              "written_bytes", "io_time_error"};

struct file_sums {
    const size_t *measures; /* the summary's, for each of the numbers */
    double numbers[FILE_MEASURE_COUNT], ranks;
};

struct files {
    struct regions keys;
    struct file_sums *sums; /* by key */
    size_t sum_count, measures[FILE_MEASURE_COUNT];
    bool is_recorded;
    struct breakdown *breakdown;
};

static size_t add_key(struct files *files, int32_t parent, const char *name)
{
    const size_t key =
        regions_add(&files->keys, parent, parent < 0 ? KIND_PROGRAM : KIND_USER, name, "");
    if (key == files->sum_count)
        *APPEND(files->sums, files->sum_count) = (struct file_sums){.measures = files->measures};
    return key;
}

static void collect_part(void *context, const struct launch_part *launch_part)
{
    struct files *files = context;
    const struct part_table *table = part_find_table(launch_part->part, "io_files");
    if (!table || table->dimensions != BY(FILE))
        return;
    size_t columns[FILE_MEASURE_COUNT];
    for (size_t i = 0; i < FILE_MEASURE_COUNT; i++)
        columns[i] = part_table_column(table, file_measures[i]);
    files->is_recorded = true;
    for (size_t row = 0; row < table->row_count; row++) {
        const uint32_t *keys = part_table_keys(table, row);
        if (!launch_part->included[keys[0]])
            continue;
        const char *name = part_label(launch_part->part, keys[0], DIMENSION_FILE, keys[1]);
        const size_t key = add_key(files, 0, name ? name : "/");
        const struct origin origin = {key, 0, launch_part->part->processes[keys[0]].record.rank};
        files->sums[key].ranks++;
        breakdown_add(files->breakdown, origin, "ranks", 1);
        for (size_t i = 0; i < FILE_MEASURE_COUNT; i++) {
            const double number =
                columns[i] == NO_INDEX ? NAN : part_table_values(table, row)[columns[i]];
            files->sums[key].numbers[i] += number;
            files->sums[0].numbers[i] += number;
            breakdown_add(files->breakdown, origin, file_measures[i], number);
        }
    }
}

static bool open_files(struct query_table *table, const struct query_request *request,
                       struct error *error)
{
    if (request->region)
        return fail(error, "files are only known for the whole program; leave out --region, or "
                           "--by file to see the region's I/O");
    struct files *files = table->state = must_alloc(1, sizeof *files);
    for (size_t i = 0; i < FILE_MEASURE_COUNT; i++)
        files->measures[i] =
            summary_find_measure(results_summary(table->results), file_measures[i]);
    files->breakdown = request->breakdown;
    add_key(files, -1, "all files");
    results_visit_parts(table->results, collect_part, files);
    table->keys = &files->keys;
    table->job_sums = files->sums;
    table->wanted = keys_matching(table->keys, NULL);
    table->wanted[0] = false;
    table->asked_events = "";
    table->absence = "is not counted by file";
    return files->is_recorded ||
           fail(error,
                "this run has no record of files: it was imported, or made by an older inst");
}

static void close_files(struct query_table *table)
{
    struct files *files = table->state;
    regions_clear(&files->keys);
    free(files->sums);
    free(files);
}

static double measure_of(const void *sums, enum measure measure)
{
    const double ranks = ((const struct file_sums *)sums)->ranks;
    return measure == MEASURE_RANKS && ranks > 0 ? ranks : NAN;
}

static double declared_of(const void *sums, size_t measure, bool *is_whole)
{
    const struct file_sums *file = sums;
    for (size_t i = 0; i < FILE_MEASURE_COUNT; i++)
        if ((*is_whole = file->measures[i] == measure))
            return file->numbers[i];
    return NAN;
}

static struct key_place place_of(const struct query_table *table, size_t key)
{
    return (struct key_place){NO_INDEX, key ? table->keys->items[key].name : NULL, NAN, NAN, NULL};
}

const struct table_type table_of_files = {
    .sums_size = sizeof(struct file_sums),
    .open = open_files,
    .close = close_files,
    .measure = measure_of,
    .declared = declared_of,
    .place = place_of,
};
