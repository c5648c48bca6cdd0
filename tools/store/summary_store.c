#include "tools/store/summary_store.h"

#include "tools/store/schema.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Raise this when derived measures or sums change: a summary of another layout is worked out again.
 */
enum { SUMMARY_LAYOUT = 6, SUM_FIELDS = sizeof(struct count_sum) / sizeof(double) };

bool facts_write(hid_t group, char *const *facts)
{
    for (size_t i = 0; i < FACT_COUNT; i++)
        if (!attribute_write_text(group, fact_names[i], facts[i]))
            return false;
    return true;
}

bool facts_read(hid_t group, char **facts)
{
    for (enum fact fact = 0; fact < FACT_COUNT; fact++) {
        char *value = attribute_read_text(group, fact_names[fact]);
        if (!value)
            return false;
        fact_set(facts, fact, value);
        free(value);
    }
    return facts[FACT_LAUNCH][0] != '\0';
}

/* A matrix of these has a row for each region. */
struct stored_sum {
    double number, threads, rank, has_gap;
};
enum { DECLARED_FIELDS = sizeof(struct stored_sum) / sizeof(double) };

static bool write_declared(hid_t group, const struct summary *summary)
{
    const size_t rows = summary->regions.count, width = summary->declared_count;
    struct stored_sum *stored = must_alloc(rows * width, sizeof *stored);
    for (size_t i = 0; i < rows; i++) {
        const struct tally *tally = &summary->tallies[i];
        for (size_t k = 0; k < width; k++) {
            const struct declared_sum sum = k < tally->declared_count
                                                ? tally->declared[k]
                                                : (struct declared_sum){.number = NAN};
            stored[i * width + k] =
                (struct stored_sum){sum.number, sum.threads, sum.rank, sum.has_gap};
        }
    }
    const bool ok =
        dataset_write(group, &declared_column_dataset, summary->declared, width) &&
        matrix_write(group, "declared", H5T_NATIVE_DOUBLE, stored, rows, width * DECLARED_FIELDS);
    free(stored);
    return ok;
}

static bool read_declared(hid_t group, struct summary *summary)
{
    summary->declared = dataset_read(group, &declared_column_dataset, &summary->declared_count);
    const size_t rows = summary->regions.count, width = summary->declared_count;
    struct stored_sum *stored =
        matrix_read(group, "declared", H5T_NATIVE_DOUBLE, rows, width * DECLARED_FIELDS);
    bool ok = summary->declared && stored;
    for (size_t at = 0; ok && at < rows * width; at++) {
        const struct part_column *column = &summary->declared[at % width];
        ok = part_column_is_valid(column) && stored[at].threads >= 0 &&
             stored[at].threads <= UINT32_MAX && fabs(stored[at].rank) <= INT32_MAX;
        if (ok)
            *tally_declared_sum(&summary->tallies[at / width], at % width) = (struct declared_sum){
                stored[at].number,        (uint32_t)stored[at].threads, (int32_t)stored[at].rank,
                (uint8_t)column->combine, stored[at].has_gap != 0,      false};
    }
    free(stored);
    return ok;
}

static bool write_stacks(hid_t group, const struct stack_sums *stacks)
{
    return dataset_write(group, &frame_dataset, stacks->frames.items, stacks->frames.count) &&
           matrix_write(group, "frame_times", H5T_NATIVE_DOUBLE, stacks->times,
                        stacks->frames.count, 1);
}

static bool read_stacks(hid_t group, struct stack_sums *stacks)
{
    return (stacks->frames.items = dataset_read(group, &frame_dataset, &stacks->frames.count)) &&
           (stacks->times =
                matrix_read(group, "frame_times", H5T_NATIVE_DOUBLE, stacks->frames.count, 1));
}

bool summary_write(hid_t group, const struct summary *summary)
{
    const size_t rows = summary->regions.count, width = summary->column_count;
    double(*measured)[MEASURE_COUNT] = must_alloc(rows, sizeof *measured);
    struct count_sum *sums = must_alloc(rows * width, sizeof *sums);
    struct marks *marks = must_alloc(rows, sizeof *marks);
    for (size_t i = 0; i < rows; i++) {
        const struct tally *tally = &summary->tallies[i];
        memcpy(measured[i], tally->measures, sizeof *measured);
        if (tally->width)
            memcpy(sums + i * width, tally->sums, tally->width * sizeof *sums);
        marks[i] = tally->marks;
    }
    const bool ok =
        attribute_write_number(group, "layout", SUMMARY_LAYOUT) &&
        attribute_write_number(group, "has_samples", summary->has_samples) &&
        attribute_write_number(group, "expected_ranks", summary->expected_ranks) &&
        facts_write(group, summary->facts) &&
        dataset_write(group, &model_dataset, summary->models, summary->model_count) &&
        dataset_write(group, &column_dataset, summary->columns, width) &&
        dataset_write(group, &region_dataset, summary->regions.items, rows) &&
        dataset_write(group, &member_dataset, summary->members, summary->member_count) &&
        dataset_write(group, &node_dataset, summary->nodes.items, summary->nodes.count) &&
        dataset_write(group, &note_dataset, summary->notes, summary->note_count) &&
        dataset_write(group, &site_sum_dataset, summary->sites.items, summary->sites.count) &&
        dataset_write(group, &mark_dataset, marks, rows) && write_declared(group, summary) &&
        write_stacks(group, &summary->stacks) &&
        matrix_write(group, "measures", H5T_NATIVE_DOUBLE, measured, rows, MEASURE_COUNT) &&
        matrix_write(group, "sums", H5T_NATIVE_DOUBLE, sums, rows, width * SUM_FIELDS);
    free(measured);
    free(sums);
    free(marks);
    return ok;
}

static bool read_tallies(hid_t group, struct summary *summary)
{
    const size_t rows = summary->regions.count, width = summary->column_count;
    size_t mark_count;
    double(*measured)[MEASURE_COUNT] =
        matrix_read(group, "measures", H5T_NATIVE_DOUBLE, rows, MEASURE_COUNT);
    struct count_sum *sums =
        matrix_read(group, "sums", H5T_NATIVE_DOUBLE, rows, width * SUM_FIELDS);
    struct marks *marks = dataset_read(group, &mark_dataset, &mark_count);
    const bool ok = measured && sums && mark_count == rows;
    for (size_t i = 0; ok && i < rows; i++) {
        struct tally *tally = APPEND(summary->tallies, summary->tally_count);
        tally_reset(tally, width);
        memcpy(tally->measures, measured[i], sizeof *measured);
        if (width)
            memcpy(tally->sums, sums + i * width, width * sizeof *sums);
        tally->marks = marks[i];
    }
    free(measured);
    free(sums);
    free(marks);
    return ok;
}

static bool read_nodes(hid_t group, struct summary *summary)
{
    size_t count;
    char **names = dataset_read(group, &node_dataset, &count);
    for (size_t i = 0; i < count; i++)
        summary_node(summary, names[i]);
    dataset_free(&node_dataset, names, count);
    return count > 0;
}

static bool is_consistent(const struct summary *summary)
{
    bool ok = summary->model_count > 0 &&
              part_is_consistent(
                  &(struct part){.regions = summary->regions, .frames = summary->stacks.frames});
    for (size_t i = 0; ok && i < summary->model_count; i++)
        ok = summary->models[i].presence < summary->column_count;
    for (size_t i = 0; ok && i < summary->column_count; i++)
        ok = summary->columns[i].model < summary->model_count;
    for (size_t i = 0; ok && i < summary->member_count; i++)
        ok = summary->members[i].node < summary->nodes.count;
    for (size_t i = 0; ok && i < summary->sites.count; i++)
        ok = summary->sites.items[i].region < summary->regions.count &&
             summary->sites.items[i].late_region < summary->regions.count;
    return ok;
}

struct summary *summary_read(hid_t group)
{
    struct summary *summary = summary_create();
    summary->has_samples = attribute_read_number(group, "has_samples") > 0;
    summary->expected_ranks = (int32_t)attribute_read_number(group, "expected_ranks");
    if (attribute_read_number(group, "layout") == SUMMARY_LAYOUT &&
        facts_read(group, summary->facts) &&
        (summary->models = dataset_read(group, &model_dataset, &summary->model_count)) &&
        (summary->columns = dataset_read(group, &column_dataset, &summary->column_count)) &&
        (summary->regions.items = dataset_read(group, &region_dataset, &summary->regions.count)) &&
        (summary->members = dataset_read(group, &member_dataset, &summary->member_count)) &&
        (summary->notes = dataset_read(group, &note_dataset, &summary->note_count)) &&
        (summary->sites.items = dataset_read(group, &site_sum_dataset, &summary->sites.count)) &&
        read_nodes(group, summary) && read_tallies(group, summary) &&
        read_declared(group, summary) && read_stacks(group, &summary->stacks) &&
        is_consistent(summary))
        return summary;
    summary_destroy(summary);
    return NULL;
}
