#include "tools/views/records.h"

#include "tools/query/findings.h"
#include "tools/query/groups.h"
#include "tools/query/keys.h"
#include "tools/query/remarks.h"
#include "tools/views/format.h"
#include "tools/views/launch_json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct emitter {
    struct record_writer *writer;
    struct query *query;
    const struct regions *named; /* what the paths are of */
    struct strings paths, coverage;
    struct findings findings;
    struct record record;
    struct text note;
    /* Most spreads name the same few members. */
    struct {
        int64_t number;
        const char *members;
        char text[32];
    } largest;
    const struct run_records *run;
};

static void add_clause(struct text *note, const char *clause)
{
    if (!clause || !*clause)
        return;
    if (note->length)
        text_add(note, "; ");
    text_add(note, clause);
}

static void add_description(struct text *note, const struct value *value, const char *unit)
{
    const bool is_there = value->quality != QUALITY_UNAVAILABLE;
    add_clause(note, value->note);
    if (is_there && value->coverage < 1) {
        char clause[32];
        snprintf(clause, sizeof clause, "coverage %.3g%%", 100 * value->coverage);
        add_clause(note, clause);
    }
    if (is_there && value->error > 0) {
        add_clause(note, "standard error ");
        text_add(note, value->number != 0
                           ? figure_of(value->error / fabs(value->number), "fraction").text
                           : figure_of(value->error, unit).text);
    }
}

/* `issue` is -1 where no threshold applies. */
static void emit(struct emitter *emitter, const struct quantity *quantity, const char *stat,
                 struct value value, int32_t issue, const char *remark)
{
    struct record *record = &emitter->record;
    struct text *note = &emitter->note;
    note->length = 0;
    add_clause(note, issue > 0 ? quantity->metric->advice : NULL);
    add_description(note, &value, quantity->unit);
    add_clause(note, remark);
    const bool is_there = value.quality != QUALITY_UNAVAILABLE;
    record->texts[FIELD_NAME] = quantity->name;
    record->texts[FIELD_STAT] = stat;
    record->texts[FIELD_UNIT] = quantity->unit;
    record->texts[FIELD_QUALITY] = quality_name(value.quality);
    record->texts[FIELD_NOTE] = note->length ? note->data : "";
    record->numbers[FIELD_VALUE] = is_there ? value.number : NAN;
    record->numbers[FIELD_ISSUE] = issue < 0 ? NAN : (double)issue;
    record->numbers[FIELD_COVERAGE] =
        is_there && !quantity_is_measure(quantity) ? value.coverage : NAN;
    record->numbers[FIELD_ERROR] =
        is_there && (value.error > 0 || value.coverage < 1) ? value.error : NAN;
    writer_row(emitter->writer, record);
    record->has_same_head = true;
}

static void emit_spread(struct emitter *emitter, const struct group *group,
                        const struct quantity *quantity, const struct spread *spread)
{
    const char *members = group->rank < 0 ? "rank" : "thread";
    char *lacking = spread->count && spread->missing
                        ? must_format("without %u %ss that have no value", spread->missing, members)
                        : NULL;
    if (emitter->largest.members != members || emitter->largest.number != spread->most_at)
        snprintf(emitter->largest.text, sizeof emitter->largest.text, "%s %lld",
                 emitter->largest.members = members,
                 (long long)(emitter->largest.number = spread->most_at));
    emit(emitter, quantity, "min", spread->least, -1, lacking);
    emit(emitter, quantity, "mean", spread_mean(spread), -1, lacking);
    emit(emitter, quantity, "max", spread->most, -1, spread->count ? emitter->largest.text : NULL);
    free(lacking);
}

static void emit_sampled(struct emitter *emitter, const struct query_row *row,
                         const struct quantity *quantity, struct value value)
{
    const struct sampling sampling = query_sampling(emitter->query, row, quantity);
    struct text remark = {0};
    for (size_t i = 0; row->key == 0 && i < emitter->coverage.count; i++)
        if (starts_with(emitter->coverage.items[i], quantity->name))
            add_clause(&remark, emitter->coverage.items[i]);
    emitter->record.numbers[FIELD_SAMPLE_AFTER] = sampling.samples > 0
                                                      ? rint(value.number / sampling.samples)
                                                  : sampling.period > 0 ? sampling.period
                                                                        : NAN;
    emit(emitter, quantity, "total", value, -1, remark.data);
    struct quantity counted = *quantity;
    counted.unit = "samples";
    if (value.quality != QUALITY_UNAVAILABLE || sampling.period > 0)
        emit(emitter, &counted, "samples", value_exact(sampling.samples), -1, NULL);
    emitter->record.numbers[FIELD_SAMPLE_AFTER] = NAN;
    free(remark.data);
}

static bool is_basic(const struct quantity *quantity)
{
    return !quantity_is_measure(quantity) || quantity->measure <= MEASURE_THREAD_TIME;
}

static bool is_inclusive(const struct query *query, const struct quantity *declared)
{
    const struct summary *summary = results_summary(query_results(query));
    return summary->declared[summary_find_measure(summary, declared->name)].inclusive;
}

/* Events and metrics have a record even without a value, as do a region's calls and times. */
static bool has_record(struct query *query, size_t key, const struct quantity *quantity,
                       const struct value *value)
{
    if (value->quality == QUALITY_UNAVAILABLE)
        return !query_has_places(query) &&
               (query_is_sampled(query) ? !quantity_is_measure(quantity) : is_basic(quantity));
    /* Most regions do no I/O, say, and a run that does none at all is spared their zeros. */
    if (quantity_is(quantity, MEASURE_DECLARED) && key && value->number == 0 &&
        !query_has_places(query))
        return query_value(query, query_rows(query), quantity).number != 0 ||
               !is_inclusive(query, quantity);
    return !quantity_is(quantity, MEASURE_WAIT_TIME) ||
           query_measure(query, query_rows(query), MEASURE_WAIT_TIME) > 0;
}

static void emit_totals(struct emitter *emitter, const struct group *group, size_t key)
{
    struct query *query = emitter->query;
    const struct quantities *quantities = query_quantities(query);
    const struct query_row *row = &group->rows[key];
    const char *remark =
        query_marks(query, row).open_threads ? "still open at the end: a thread was in this region"
        : query_is_too_short(query, row)     ? "too short to trust: measuring disturbs it"
                                             : NULL;
    for (size_t i = 0; i < quantities->count; i++) {
        const struct quantity *quantity = &quantities->items[i];
        const struct value value = query_value(query, row, quantity);
        if (!has_record(query, key, quantity, &value))
            continue;
        const bool has_rule = quantity->metric && quantity->metric->issue_eval.count &&
                              value.quality != QUALITY_UNAVAILABLE;
        if (query_is_sampled(query) && quantity->event)
            emit_sampled(emitter, row, quantity, value);
        else
            emit(emitter, quantity, "total", value,
                 has_rule ? query_is_flagged(query, row, quantity->metric) : -1, remark);
        if (group->spreads && !quantity_is(quantity, MEASURE_OVERHEAD_TIME))
            emit_spread(emitter, group, quantity, &group->spreads[key * quantities->count + i]);
    }
}

/* Those whose metric has no record of its own. */
static void emit_findings(struct emitter *emitter, size_t key)
{
    for (size_t i = 0; i < emitter->findings.count; i++) {
        const struct finding *finding = &emitter->findings.items[i];
        const struct quantity quantity = quantity_of_metric(finding->metric);
        for (size_t k = 0; k < finding->blame_count; k++)
            if (finding->blames[k].key == key &&
                !view_has(query_outline(emitter->query), finding->metric))
                emit(emitter, &quantity, "total", finding->blames[k].value, 1, NULL);
    }
}

static void emit_added(struct emitter *emitter, size_t key)
{
    struct added_value added[MOST_ADDED_VALUES];
    const struct run_records *run = emitter->run;
    const size_t count = run->add ? run->add(run->context, key, added) : 0;
    for (size_t i = 0; i < count; i++)
        emit(emitter, &added[i].quantity, "total", added[i].value, -1, NULL);
}

/* Metrics that need more than counts and times have no value outside a region's children. */
static void emit_selves(struct emitter *emitter, const struct group *group, size_t key)
{
    const struct quantities *quantities = query_quantities(emitter->query);
    struct query_row self;
    if (!query_self_row(emitter->query, group->rows, key, &self))
        return;
    for (size_t i = 0; i < quantities->count; i++) {
        const struct quantity *quantity = &quantities->items[i];
        const struct value value = query_value(emitter->query, &self, quantity);
        if (is_basic(quantity) && !(quantity->metric && value.note_kind == NOTE_NOT_COLLECTED) &&
            !(query_is_sampled(emitter->query) && quantity_is_measure(quantity)))
            emit(emitter, quantity, "self", value, -1, NULL);
    }
}

/* A group has one row of the kind "program", also where several programs make it up. */
static const char *kind_in_group(const struct group *group, const struct regions *keys, size_t key)
{
    const uint32_t kind = keys->items[key].kind;
    return kind == KIND_PROGRAM && key && group->rank < 0 ? "component" : kind_names[kind];
}

static void describe_call(struct record *record, const struct call_place *place)
{
    record->texts[FIELD_PATH] = "";
    record->texts[FIELD_REGION] = place->call ? place->call : "";
    record->texts[FIELD_SOURCE] = place->source ? place->source : "";
    record->texts[FIELD_KIND] = place->call ? kind_names[place->kind] : "";
    record->texts[FIELD_FUNCTION] = place->function;
    record->numbers[FIELD_SIZE] = place->size;
    record->numbers[FIELD_RANK] = place->rank;
    record->numbers[FIELD_PEER] = place->peer;
}

static void describe_key(struct emitter *emitter, const struct group *group, size_t key)
{
    struct record *record = &emitter->record;
    const struct regions *keys = emitter->named;
    record->has_same_head = false;
    if (query_has_places(emitter->query)) {
        const struct key_place place = query_place(emitter->query, key);
        if (place.call) {
            describe_call(record, place.call);
            return;
        }
        record->texts[FIELD_FILE] = place.file;
        record->numbers[FIELD_START] = place.start;
        record->numbers[FIELD_END] = place.end;
        key = place.region;
    }
    const bool is_named = key != NO_INDEX;
    record->texts[FIELD_PATH] = is_named ? emitter->paths.items[key] : "";
    record->texts[FIELD_REGION] = is_named ? keys->items[key].name : "";
    record->texts[FIELD_SOURCE] = is_named ? keys->items[key].source : "";
    record->texts[FIELD_KIND] = is_named ? kind_in_group(group, keys, key) : "";
}

static void emit_group(void *context, const struct group *group)
{
    struct emitter *emitter = context;
    const struct regions *keys = query_keys(emitter->query);
    struct record *record = &emitter->record;
    record->texts[FIELD_NODE] = group->node;
    record->texts[FIELD_THREAD_NAME] = group->thread_name;
    record->numbers[FIELD_RANK] = group->rank < 0 ? NAN : (double)group->rank;
    record->numbers[FIELD_THREAD] = group->thread < 0 ? NAN : (double)group->thread;
    for (size_t key = group_root(group, keys); key < keys->count; key++) {
        if (!query_wants(emitter->query, key) || group->rows[key].is_empty)
            continue;
        describe_key(emitter, group, key);
        emit_totals(emitter, group, key);
        emit_findings(emitter, key);
        emit_added(emitter, key);
        emit_selves(emitter, group, key);
    }
}

static void emit_launch(struct record_writer *writer, struct query *query, struct query *regions,
                        const struct run_records *run)
{
    struct emitter emitter = {.writer = writer, .query = query, .run = run};
    for (size_t i = 0; i < FIELD_COUNT; i++)
        emitter.record.numbers[i] = NAN;
    emitter.record.texts[FIELD_LAUNCH] = results_summary(query_results(query))->facts[FACT_LAUNCH];
    emitter.record.texts[FIELD_RUN] = run->name;
    emitter.named = query_has_places(query) ? &results_summary(query_results(query))->regions
                                            : query_keys(query);
    keys_paths(emitter.named, &emitter.paths);
    if (query_is_sampled(query))
        remarks_on_coverage(query, &emitter.coverage);
    else if (query_request(query)->group_by == GROUP_BY_JOB && !query_has_places(query))
        findings_collect(query, &emitter.findings);
    groups_visit(query, true, emit_group, &emitter);
    if (writer->is_json)
        json_array_append_new(writer->launches,
                              launch_to_json(query_has_places(query) ? regions : query));
    free(emitter.note.data);
    findings_clear(&emitter.findings);
    strings_clear(&emitter.coverage);
    strings_clear(&emitter.paths);
}

void write_records(struct record_writer *writer, struct query *query, struct query *regions)
{
    emit_launch(writer, query, regions, &(struct run_records){0});
}

void write_run_records(struct record_writer *writer, struct query *regions,
                       const struct run_records *run)
{
    emit_launch(writer, regions, regions, run);
    if (writer->is_json)
        json_object_set_new(json_array_get(writer->launches, json_array_size(writer->launches) - 1),
                            "run", json_text(run->name));
}
