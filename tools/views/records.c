/* Which rows a report has. */
#include "tools/views/records.h"

#include "tools/views/format.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct emitter {
    struct record_writer *writer;
    struct study *study;
    bool is_sampled;
    struct strings paths;
    struct index_set *children;
    bool *wanted;
    struct findings findings;
    struct tally self;
    struct record record;
};

void region_paths(const struct regions *regions, struct strings *paths)
{
    for (size_t i = 0; i < regions->count; i++) {
        struct text path = {0};
        const bool is_top = i == 0 || regions->items[i].kind == KIND_PROGRAM;
        text_addf(&path, "%s%s", is_top ? "" : paths->items[regions->items[i].parent],
                  is_top ? "" : "/");
        for (const unsigned char *at = (const void *)regions->items[i].name; *at; at++)
            text_addf(&path, *at < ' ' || *at == 0x7f || *at == '%' || *at == '/' ? "%%%02X" : "%c",
                      *at);
        strings_add(paths, path.data);
        free(path.data);
    }
}

static void add_clause(struct text *note, const char *clause)
{
    if (clause && *clause)
        text_addf(note, "%s%s", note->length ? "; " : "", clause);
}

char *describe_value(const struct value *value, const char *unit)
{
    struct text note = {0};
    const bool is_there = value->quality != QUALITY_UNAVAILABLE;
    add_clause(&note, value->note);
    if (is_there && value->coverage < 1)
        text_addf(&note, "%scoverage %.3g%%", note.length ? "; " : "", 100 * value->coverage);
    if (is_there && value->error > 0)
        text_addf(&note, "%sstandard error %s", note.length ? "; " : "",
                  value->number != 0
                      ? figure_of(value->error / fabs(value->number), "fraction").text
                      : figure_of(value->error, unit).text);
    return text_take(&note);
}

/* `issue` is -1 where no threshold applies. */
static void emit(struct emitter *emitter, const struct quantity *quantity, const char *stat,
                 struct value value, int32_t issue, const char *remark)
{
    struct record *record = &emitter->record;
    char *described = describe_value(&value, quantity->unit);
    struct text note = {0};
    add_clause(&note, issue > 0 ? quantity->metric->advice : NULL);
    add_clause(&note, described);
    add_clause(&note, remark);
    const bool is_there = value.quality != QUALITY_UNAVAILABLE;
    record->texts[FIELD_NAME] = quantity->name;
    record->texts[FIELD_STAT] = stat;
    record->texts[FIELD_UNIT] = quantity->unit;
    record->texts[FIELD_QUALITY] = quality_name(value.quality);
    record->texts[FIELD_NOTE] = note.data ? note.data : "";
    record->numbers[FIELD_VALUE] = is_there ? value.number : NAN;
    record->numbers[FIELD_ISSUE] = issue < 0 ? NAN : (double)issue;
    record->numbers[FIELD_COVERAGE] =
        is_there && quantity->measure == MEASURE_COUNT ? value.coverage : NAN;
    record->numbers[FIELD_ERROR] = is_there && value.error > 0 ? value.error : NAN;
    writer_row(emitter->writer, record);
    free(note.data);
    free(described);
}

static void emit_spread(struct emitter *emitter, const struct group *group,
                        const struct quantity *quantity, const struct spread *spread)
{
    const char *members = group->rank < 0 ? "rank" : "thread";
    struct value mean = spread->most;
    if (spread->count)
        mean = (struct value){.number = spread->sum / spread->count,
                              .coverage = fmin(spread->least.coverage, spread->most.coverage),
                              .quality = spread->quality,
                              .note = spread->most.note};
    if (spread->count && spread->missing && mean.quality == QUALITY_EXACT)
        mean.quality = QUALITY_ESTIMATED;
    char *lacking = spread->count && spread->missing
                        ? must_format("without %u %ss that have no value", spread->missing, members)
                        : NULL;
    char *where =
        spread->count ? must_format("%s %lld", members, (long long)spread->most_at) : NULL;
    emit(emitter, quantity, "min", spread->least, -1, lacking);
    emit(emitter, quantity, "mean", mean, -1, lacking);
    emit(emitter, quantity, "max", spread->most, -1, where);
    free(lacking);
    free(where);
}

static void emit_sampled(struct emitter *emitter, const struct quantity *quantity,
                         struct value value)
{
    const struct study *study = emitter->study;
    double samples = 0, period = NAN;
    for (size_t i = 0; i < quantity->event->columns.count; i++) {
        samples += tally_sum(study->row.tally, quantity->event->columns.items[i]).samples;
        period = (double)study->summary->columns[quantity->event->columns.items[i]].event.period;
    }
    struct strings notes = {0};
    for (size_t i = 0; study->row.region == 0 && i < study->summary->note_count; i++)
        if (starts_with(study->summary->notes[i].text, quantity->name))
            strings_add(&notes, study->summary->notes[i].text);
    char *remark = strings_join(&notes, "; ");
    emitter->record.numbers[FIELD_SAMPLE_AFTER] = samples > 0  ? rint(value.number / samples)
                                                  : period > 0 ? period
                                                               : NAN;
    emit(emitter, quantity, "total", value, -1, remark);
    struct quantity counted = *quantity;
    counted.unit = "samples";
    if (value.quality != QUALITY_UNAVAILABLE || period > 0)
        emit(emitter, &counted, "samples", value_exact(samples), -1, NULL);
    emitter->record.numbers[FIELD_SAMPLE_AFTER] = NAN;
    free(remark);
    strings_clear(&notes);
}

static bool has_row(const struct emitter *emitter, const struct quantity *quantity,
                    const struct tally *tally)
{
    if (quantity->measure == MEASURE_COUNT)
        return true;
    if (quantity->measure == MEASURE_DECLARED)
        return !isnan(
            tally_declared(tally, summary_find_measure(emitter->study->summary, quantity->name)));
    const double number = tally->measures[quantity->measure];
    if (quantity->measure == MEASURE_WAIT_TIME)
        return !isnan(number) && emitter->study->whole.tally->measures[MEASURE_WAIT_TIME] > 0;
    return !isnan(number) || (!emitter->is_sampled && quantity->measure <= MEASURE_THREAD_TIME);
}

static bool is_basic(const struct quantity *quantity)
{
    return quantity->measure == MEASURE_COUNT || quantity->measure <= MEASURE_THREAD_TIME;
}

static void emit_totals(struct emitter *emitter, const struct group *group, size_t region)
{
    struct study *study = emitter->study;
    const struct tally *tally = &group->tallies[region];
    const char *remark =
        tally->marks.open_threads           ? "still open at the end: a thread was in this region"
        : tally_is_too_short(tally, region) ? "too short to trust: measuring disturbs it"
                                            : NULL;
    study_set_row(study, (struct row_ref){tally, region, group->nodes});
    for (size_t i = 0; i < study->quantity_count; i++) {
        const struct quantity *quantity = &study->quantities[i];
        if (!has_row(emitter, quantity, tally))
            continue;
        const struct value value = study_value(study, quantity);
        const bool has_rule = quantity->metric && quantity->metric->issue_eval.count &&
                              value.quality != QUALITY_UNAVAILABLE;
        if (emitter->is_sampled && quantity->event)
            emit_sampled(emitter, quantity, value);
        else
            emit(emitter, quantity, "total", value,
                 has_rule ? study_is_flagged(study, quantity->metric) : -1, remark);
        if (group->spreads && quantity->measure != MEASURE_OVERHEAD_TIME)
            emit_spread(emitter, group, quantity,
                        &group->spreads[region * study->quantity_count + i]);
    }
    for (const struct finding *finding = emitter->findings.items;
         finding < emitter->findings.items + emitter->findings.count; finding++) {
        const struct metric *metric = finding->metric;
        if (finding->region == region && !view_has(&study->view, metric))
            emit(emitter,
                 &(struct quantity){metric->naming.name, metric->unit ? metric->unit : "",
                                    MEASURE_COUNT, NULL, metric, 0, false},
                 "total", finding->value, 1, NULL);
    }
}

/* Metrics that need more than counts and times have no value outside a region's children. */
static void emit_selves(struct emitter *emitter, const struct group *group, size_t region)
{
    struct study *study = emitter->study;
    study_self_tally(study, group->tallies, region, &emitter->children[region], &emitter->self);
    study_set_row(study, (struct row_ref){&emitter->self, region, 0});
    for (const struct quantity *quantity = study->quantities;
         quantity < study->quantities + study->quantity_count; quantity++) {
        const struct value value = study_value(study, quantity);
        if (is_basic(quantity) && !(quantity->metric && value.note_kind == NOTE_NOT_COLLECTED))
            emit(emitter, quantity, "self", value, -1, NULL);
    }
}

/* A group has one row of the kind "program", also where several programs make it up. */
static const char *kind_in_group(const struct group *group, const struct regions *regions,
                                 size_t region)
{
    const uint32_t kind = regions->items[region].kind;
    return kind == KIND_PROGRAM && region && group->rank < 0 ? "component" : kind_names[kind];
}

static void emit_group(void *context, const struct group *group)
{
    struct emitter *emitter = context;
    const struct regions *regions = &emitter->study->summary->regions;
    struct record *record = &emitter->record;
    record->texts[FIELD_NODE] = group->node;
    record->numbers[FIELD_RANK] = group->rank < 0 ? NAN : (double)group->rank;
    record->numbers[FIELD_THREAD] = group->thread < 0 ? NAN : (double)group->thread;
    for (size_t region = group_root(group, regions); region < regions->count; region++) {
        if (!emitter->wanted[region] || tally_is_empty(&group->tallies[region]))
            continue;
        record->texts[FIELD_PATH] = emitter->paths.items[region];
        record->texts[FIELD_REGION] = regions->items[region].name;
        record->texts[FIELD_SOURCE] = regions->items[region].source;
        record->texts[FIELD_KIND] = kind_in_group(group, regions, region);
        emit_totals(emitter, group, region);
        if (!emitter->is_sampled)
            emit_selves(emitter, group, region);
    }
}

void write_records(struct record_writer *writer, struct study *study, enum level level)
{
    const struct regions *regions = &study->summary->regions;
    struct emitter emitter = {
        .writer = writer,
        .study = study,
        .is_sampled = level > BY_THREAD,
        .children = children_of(regions),
        .wanted = regions_matching(regions, level > BY_THREAD ? NULL : study->options->region)};
    for (size_t i = 0; i < FIELD_COUNT; i++)
        emitter.record.numbers[i] = NAN;
    emitter.record.texts[FIELD_LAUNCH] = study->summary->facts[FACT_LAUNCH];
    region_paths(regions, &emitter.paths);
    if (level == BY_REGION)
        findings_collect(study, &emitter.findings);
    study_groups(study, level, true, emit_group, &emitter);
    if (writer->is_json)
        json_array_append_new(writer->launches, launch_to_json(study));
    findings_clear(&emitter.findings);
    tally_clear(&emitter.self);
    strings_clear(&emitter.paths);
    children_free(emitter.children, regions->count);
    free(emitter.wanted);
}
