/* From tallies to values, each with its quality and the reason for any doubt. */
#include "counters/probe.h"
#include "metrics/spelling.h"
#include "metrics/value.h"
#include "tools/query/study.h"
#include "tools/views/format.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WHOLE_COVERAGE 0.999999
#define WRONG_CORE                                                                                 \
    "wrong core type: the thread ran on efficiency cores, where this event does not count; pin "   \
    "it to performance cores"

static const char *keep_note(struct study *study, char *note)
{
    const size_t kept = strings_add_once(&study->notes, note);
    free(note);
    return study->notes.items[kept];
}

bool study_is_of_samples(const struct study *study)
{
    const struct summary *summary = study->summary;
    return summary->columns[summary->column_count - 1].event.scope == SCOPE_SAMPLED;
}

void study_bind_event(struct study *study, struct event_binding *binding, const char *name)
{
    const struct summary *summary = study->summary;
    *binding = (struct event_binding){must_strdup(name), NULL, "events", {0}};
    binding->not_collected =
        study_is_of_samples(study)
            ? must_format("%s was not sampled in this run; add --sample for it", name)
        : strcmp(summary->facts[FACT_ORIGIN], "imported") == 0
            ? must_format("%s is not in the imported counts; is --arch right?", name)
            : must_format("%s was not counted in this run; run again and ask for it", name);
    for (size_t model = 0; model < summary->model_count; model++) {
        char *key = event_key(study->definitions, summary->models[model].arch, name);
        for (size_t i = 0; i < summary->column_count; i++) {
            if (summary->columns[i].model != model || strcmp(study->column_keys.items[i], key) != 0)
                continue;
            index_set_add(&binding->columns, i);
            binding->unit = summary->columns[i].event.unit;
        }
        free(key);
    }
}

static const char *why_uncounted(const struct study *study, const struct row_ref *row,
                                 const struct event *event)
{
    const uint32_t flags = row->tally->marks.flags;
    if (event->cause[0])
        return event->cause;
    if (flags & ROW_NO_DESCRIPTORS)
        return OUT_OF_DESCRIPTORS;
    if (flags & ROW_CLOSED)
        return CLOSED_BY_PROGRAM;
    if (flags & ROW_UNSCHEDULED)
        return NEVER_SCHEDULED;
    if (flags & ROW_OPEN)
        return "the run ended before the counters were read here";
    if (strcmp(study->summary->facts[FACT_ORIGIN], "imported") == 0)
        return "the imported file has no count for this row";
    return "never scheduled in this region: it was entered too seldom for every group to get a "
           "turn; "
           "count fewer events a run, and use inst merge --join";
}

static struct value sampled_value(struct study *study, struct count_sum sum, size_t column)
{
    const struct event *event = &study->summary->columns[column].event;
    if (event->cause[0])
        return value_unavailable(NOTE_CAUSE, event->cause);
    if (sum.samples == 0 && event->period == 0)
        return value_unavailable(NOTE_CAUSE, "no samples in the whole run");
    if (sum.samples == 0 && strcmp(event->unit, "ns") == 0)
        return value_unavailable(
            NOTE_CAUSE, keep_note(study, must_format("less than about %s",
                                                     figure_of((double)event->period, "ns").text)));
    if (sum.samples == 0)
        return value_unavailable(NOTE_CAUSE,
                                 keep_note(study, must_format("fewer than about %llu events",
                                                              (unsigned long long)event->period)));
    return (struct value){.number = sum.count,
                          .error = sum.count / sqrt(sum.samples),
                          .coverage = tally_sum(study->whole.tally, column).covered,
                          .quality = QUALITY_ESTIMATED};
}

static struct value node_wide_value(const struct row_ref *row, struct count_sum sum,
                                    const struct event *event)
{
    if (event->cause[0] && sum.weight == 0)
        return value_unavailable(NOTE_REMARK, event->cause);
    if (!row->nodes || row->region != 0 || sum.weight == 0)
        return value_unavailable(
            NOTE_NOT_COLLECTED,
            "a socket-wide event is only known for whole nodes and the whole run");
    struct value value = {
        .number = sum.count, .error = sqrt(sum.variance), .coverage = sum.covered / sum.weight};
    value.quality = sum.weight < (double)row->nodes   ? QUALITY_PARTIAL
                    : value.coverage < WHOLE_COVERAGE ? QUALITY_ESTIMATED
                                                      : QUALITY_EXACT;
    value_note(&value, NOTE_REMARK,
               value.quality == QUALITY_PARTIAL ? "counted on some of the nodes only"
                                                : "socket-wide, so it includes other processes");
    return value;
}

static void add_doubt(struct value *value, const char *note)
{
    value_note(value, NOTE_DOUBT, note);
    value->quality = QUALITY_ESTIMATED;
}

/* Threads that were killed before their first reading lack every event, and nothing says what they
 * did. Those that lack only some were counting other groups, and are made up for. */
static bool is_cut_short(const struct study *study, const struct row_ref *row, size_t column)
{
    const struct count_column *columns = study->summary->columns;
    const double own = tally_sum(row->tally, column).weight;
    for (size_t i = 0; i < study->summary->column_count; i++) {
        const double weight = tally_sum(row->tally, i).weight;
        if (columns[i].model == columns[column].model && columns[i].event.name[0] &&
            columns[i].event.scope != SCOPE_NODE && weight > 0 && weight != own)
            return false;
    }
    return row->tally->marks.flags & ROW_OPEN;
}

static struct value column_value(struct study *study, const struct row_ref *row, size_t column)
{
    const struct count_column *described = &study->summary->columns[column];
    const struct event *event = &described->event;
    const struct count_sum sum = tally_sum(row->tally, column);
    if (event->scope == SCOPE_SAMPLED)
        return sampled_value(study, sum, column);
    if (event->scope == SCOPE_NODE)
        return node_wide_value(row, sum, event);
    if (sum.weight == 0)
        return value_unavailable(NOTE_CAUSE, why_uncounted(study, row, event));
    const uint32_t flags = row->tally->marks.flags;
    const double all =
        tally_sum(row->tally, study->summary->models[described->model].presence).weight;
    const bool every_thread = sum.weight > all * WHOLE_COVERAGE;
    struct value value = {
        .number = every_thread || is_cut_short(study, row, column)
                      ? sum.count
                      : rint(sum.count * all / sum.weight),
        .error = every_thread ? sqrt(sum.variance) : NAN,
        .coverage = sum.covered > all * WHOLE_COVERAGE && every_thread ? 1 : sum.covered / all};
    value.quality = value.coverage < 1 || (flags & ROW_SUBSET) ? QUALITY_ESTIMATED : QUALITY_EXACT;
    if (flags & (ROW_NO_DESCRIPTORS | ROW_UNSCHEDULED | ROW_CLOSED) ||
        (event->cause[0] && !every_thread))
        add_doubt(&value, why_uncounted(study, row, event));
    if ((flags & ROW_EXTRAPOLATED) && isnan(value.error))
        add_doubt(&value,
                  "over a tenth of this ran too seldom for every group to get a turn, and is taken "
                  "to be like the rest; count fewer events a run, and use inst merge --join");
    if (event->scope == SCOPE_THREAD && (flags & ROW_WRONG_CORE)) {
        if (value.number == 0)
            return value_unavailable(NOTE_CAUSE, WRONG_CORE);
        add_doubt(&value, WRONG_CORE);
    }
    const bool never_moved = tally_sum(study->whole.tally, column).count == 0;
    if (never_moved && event->scope == SCOPE_THREAD)
        add_doubt(&value, "an event stayed 0 through the whole run: this machine may not really "
                          "count it, or the wrong process was measured; see inst doctor");
    else if (never_moved)
        value_note(&value, NOTE_REMARK, "the event stayed 0 through the whole run");
    else if (value.number == 0 && value.quality == QUALITY_ESTIMATED)
        value_note(
            &value, NOTE_REMARK,
            "none occurred while it was being counted; --exact and fewer events would tell more");
    return value;
}

static struct value with_ending(const struct study *study, const struct row_ref *row,
                                struct value value)
{
    if (value.quality != QUALITY_UNAVAILABLE &&
        (study->is_partial || (row->tally->marks.flags & ROW_OPEN)))
        value.quality = QUALITY_PARTIAL;
    return value;
}

struct value study_read_event(struct study *study, const struct row_ref *row, size_t model,
                              const struct event_binding *binding)
{
    struct value best = value_unavailable(NOTE_NOT_COLLECTED, binding->not_collected);
    bool is_first = true;
    for (size_t i = 0; i < binding->columns.count; i++) {
        if (study->summary->columns[binding->columns.items[i]].model != model)
            continue;
        const struct value value = column_value(study, row, binding->columns.items[i]);
        if (is_first || value.coverage > best.coverage)
            best = value;
        is_first = false;
    }
    best.additive = true;
    return with_ending(study, row, best);
}

struct value study_read_measure(const struct study *study, const struct row_ref *row,
                                enum measure measure)
{
    const double number =
        measure == MEASURE_NODES ? fmax(1, (double)row->nodes) : row->tally->measures[measure];
    if (isnan(number))
        return value_unavailable(NOTE_NOT_COLLECTED,
                                 measure >= MEASURE_THREADS_PER_CPU
                                     ? "it is only known for a whole rank that ended in order"
                                     : "these counts came without calls or times");
    struct value value = value_exact(number);
    if (measure == MEASURE_OVERHEAD_TIME) {
        value.quality = QUALITY_ESTIMATED;
        value_note(&value, NOTE_REMARK, "from the cost of a read and a clock reading at start-up");
    }
    return with_ending(study, row, value);
}

static struct value read_declared(const struct study *study, const struct row_ref *row,
                                  const char *name)
{
    const size_t measure = summary_find_measure(study->summary, name);
    if (measure == NO_INDEX)
        return value_unavailable(NOTE_NOT_COLLECTED, "this run did not record it");
    const char *absence = study->summary->declared[measure].absence;
    const double number = tally_declared(row->tally, measure);
    if (isnan(number))
        return value_unavailable(NOTE_NOT_COLLECTED,
                                 absence[0] ? absence : "it was not recorded for this row");
    struct value value = value_exact(number);
    if (!tally_declared_is_whole(row->tally, measure)) {
        value.quality = QUALITY_PARTIAL;
        value_note(&value, NOTE_DOUBT, "some of the row's ranks or threads did not record it");
    }
    return with_ending(study, row, value);
}

static bool has_model(void *context, const void *row, size_t model)
{
    const struct study *study = context;
    return tally_sum(((const struct row_ref *)row)->tally, study->summary->models[model].presence)
               .weight > 0;
}

static struct value source_event(void *context, const void *row, size_t model, size_t event)
{
    struct study *study = context;
    if (!study->events[event].name)
        study_bind_event(study, &study->events[event], study->definitions->events.items[event]);
    return study_read_event(study, row, model, &study->events[event]);
}

static struct value source_measure(void *context, const void *row, enum measure measure)
{
    return study_read_measure(context, row, measure);
}

static struct value source_declared(void *context, const void *row, const char *name)
{
    return read_declared(context, row, name);
}

static const char *source_kind(void *context, const void *row)
{
    const struct study *study = context;
    return kind_names[study->summary->regions.items[((const struct row_ref *)row)->region].kind];
}

struct row_ref study_job_row(const struct study *study, size_t region)
{
    return (struct row_ref){&study->summary->tallies[region], region, study->summary->nodes.count};
}

void study_connect(struct study *study)
{
    const struct summary *summary = study->summary;
    for (size_t i = 0; i < summary->column_count; i++) {
        char *key = event_key(study->definitions, summary->models[summary->columns[i].model].arch,
                              summary->columns[i].event.name);
        strings_add(&study->column_keys, key);
        free(key);
    }
    study->whole = study_job_row(study, 0);
    study->source = (struct row_source){study,          has_model,   source_event,
                                        source_measure, source_kind, source_declared};
    study->evaluator = evaluator_create(study->definitions, study->models, summary->model_count,
                                        &study->source, &study->whole);
}

void study_set_row(struct study *study, struct row_ref row)
{
    study->row = row;
    evaluator_set_row(study->evaluator, &study->row);
}

struct value study_metric(struct study *study, const struct metric *metric)
{
    return evaluator_metric(study->evaluator, metric);
}

/* An event that some of the row's processor models lack has no total. */
struct value study_value(struct study *study, const struct quantity *quantity)
{
    if (quantity->metric)
        return study_metric(study, quantity->metric);
    if (quantity->measure == MEASURE_DECLARED)
        return read_declared(study, &study->row, quantity->name);
    if (!quantity->event)
        return study_read_measure(study, &study->row, quantity->measure);
    struct value total = value_unavailable(NOTE_NOT_COLLECTED, quantity->event->not_collected);
    bool is_first = true;
    for (size_t model = 0; model < study->summary->model_count; model++) {
        if (!has_model(study, &study->row, model))
            continue;
        const struct value value = study_read_event(study, &study->row, model, quantity->event);
        total = is_first ? value : value_pool(total, value);
        is_first = false;
    }
    if (total.note_kind == NOTE_NOT_COLLECTED && study->summary->model_count > 1 &&
        quantity->event->columns.count)
        total.note = "only some of the row's processor models counted this event; see --by node";
    return total;
}

/* A doubtful number must not send anyone off to fix their code. */
bool study_is_flagged(struct study *study, const struct metric *metric)
{
    const struct value rule = evaluator_issue(study->evaluator, metric);
    if (rule.quality == QUALITY_UNAVAILABLE || rule.number == 0)
        return false;
    const struct value value = study_metric(study, metric);
    return value.quality != QUALITY_UNAVAILABLE &&
           (value.note_kind < NOTE_DOUBT || value.number != 0);
}

static struct count_sum self_sum(const struct summary *summary, const struct tally *tallies,
                                 size_t region, const struct index_set *children, size_t column)
{
    const size_t presence = summary->models[summary->columns[column].model].presence;
    struct count_sum self = tally_sum(&tallies[region], column);
    const double all = tally_sum(&tallies[region], presence).weight;
    if (column == presence || self.weight == 0 || !children->count)
        return self;
    for (size_t i = 0; i < children->count; i++) {
        const struct count_sum child = tally_sum(&tallies[children->items[i]], column);
        const double child_all = tally_sum(&tallies[children->items[i]], presence).weight;
        if (child_all == 0)
            continue;
        if (child.weight == 0)
            return (struct count_sum){0};
        self.count -= child.count * (child_all / child.weight) * (self.weight / all);
        self.variance += child.variance;
        self.covered = fmin(self.covered, self.weight * child.covered / child_all);
    }
    self.count = fmax(0, self.count);
    return self;
}

void study_self_tally(const struct study *study, const struct tally *tallies, size_t region,
                      const struct index_set *children, struct tally *self)
{
    const struct tally *whole = &tallies[region];
    tally_reset(self, study->summary->column_count);
    self->marks = whole->marks;
    for (size_t i = 0; i < children->count; i++)
        self->marks.flags |= tallies[children->items[i]].marks.flags;
    for (size_t column = 0; column < study->summary->column_count; column++)
        self->sums[column] = self_sum(study->summary, tallies, region, children, column);
    self->measures[MEASURE_CALLS] = whole->measures[MEASURE_CALLS];
    self->measures[MEASURE_THREADS] = whole->measures[MEASURE_THREADS];
    self->measures[MEASURE_RANKS] = whole->measures[MEASURE_RANKS];
    self->measures[MEASURE_TIME] = whole->measures[MEASURE_SELF_TIME];
    self->measures[MEASURE_THREAD_TIME] = whole->measures[MEASURE_SELF_THREAD_TIME];
}

/* Measuring takes a tenth of its time, or a read takes about as long as an entry. */
bool tally_is_too_short(const struct tally *tally, size_t region)
{
    const double *measured = tally->measures;
    return region && measured[MEASURE_CALLS] > 0 &&
           (measured[MEASURE_OVERHEAD_TIME] > 0.1 * measured[MEASURE_THREAD_TIME] ||
            ((tally->marks.flags & ROW_SUBSET) &&
             measured[MEASURE_THREAD_TIME] < 2e-6 * measured[MEASURE_CALLS]));
}
