#include "tools/query/counts.h"

#include "counters/probe.h"

#include <math.h>
#include <string.h>

#define WHOLE_COVERAGE 0.999999
#define WRONG_CORE                                                                                 \
    "wrong core type: the thread ran on cores where this event does not count; pin it to one "     \
    "kind, as a rule the performance cores"

static const char *why_uncounted(const struct counted_row *row, const struct event *event)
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
    if (flags & ROW_WRONG_CORE)
        return WRONG_CORE;
    if (flags & ROW_OPEN)
        return "the run ended before the counters were read here";
    if (strcmp(row->summary->facts[FACT_ORIGIN], "imported") == 0)
        return "the imported file has no count for this row";
    return "never scheduled in this region: it was entered too seldom, or its thread met too few "
           "regions, for every group to get a turn; "
           "count fewer events a run, and use inst merge --join";
}

static struct value node_wide_value(const struct counted_row *row, struct count_sum sum,
                                    const struct event *event)
{
    if (event->cause[0] && sum.weight == 0)
        return value_unavailable(NOTE_REMARK, event->cause);
    if (!row->whole_nodes || sum.weight == 0)
        return value_unavailable(
            NOTE_NOT_COLLECTED,
            "a socket-wide event is only known for whole nodes and the whole run");
    struct value value = {
        .number = sum.count, .error = sqrt(sum.variance), .coverage = sum.covered / sum.weight};
    value.quality = sum.weight < (double)row->whole_nodes ? QUALITY_PARTIAL
                    : value.coverage < WHOLE_COVERAGE     ? QUALITY_ESTIMATED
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

static struct value with_component_lag(const struct counted_row *row, const struct event *event,
                                       struct value value)
{
    if (value.quality == QUALITY_UNAVAILABLE ||
        !(row->tally->marks.flags & ROW_COMPONENTS_BEHIND) || !strstr(event->name, COMPONENT_MARK))
        return value;
    value.quality = QUALITY_PARTIAL;
    value_note(&value, NOTE_CAUSE,
               "counted up to its last good read: then the program withdrew it, its value was no "
               "count, or the main thread did not see the end");
    return value;
}

/* Threads that were killed before their first reading lack every event, and nothing says what they
 * did. Those that lack only some were counting other groups, and are made up for. */
static bool is_cut_short(const struct counted_row *row, size_t column)
{
    const struct count_column *columns = row->summary->columns;
    const double own = tally_sum(row->tally, column).weight;
    for (size_t i = 0; i < row->summary->column_count; i++) {
        const double weight = tally_sum(row->tally, i).weight;
        if (columns[i].model == columns[column].model && columns[i].event.name[0] &&
            columns[i].event.scope != SCOPE_NODE && weight > 0 && weight != own)
            return false;
    }
    return row->tally->marks.flags & ROW_OPEN;
}

/* The ratio estimator: with w the weight of the threads that have a count c, and W that of all,
 *     total = c W / w,    variance = var(c) (W / w)^2 + (total - c)^2.
 * A tally does not say how much threads differ, so the part that is made up is wholly uncertain. */
static struct count_sum scaled_up(struct count_sum sum, double all)
{
    const double scale = all / sum.weight, made_up = sum.count * (scale - 1);
    sum.count = sum.count * all / sum.weight;
    sum.variance = sum.variance * scale * scale + made_up * made_up;
    return sum;
}

struct value count_value(const struct counted_row *row, size_t column)
{
    const struct count_column *described = &row->summary->columns[column];
    const struct event *event = &described->event;
    const struct count_sum sum = tally_sum(row->tally, column);

    if (event->scope == SCOPE_NODE)
        return with_component_lag(row, event, node_wide_value(row, sum, event));
    if (sum.weight == 0)
        return value_unavailable(NOTE_CAUSE, why_uncounted(row, event));
    const uint32_t flags = row->tally->marks.flags;
    const double all =
        tally_sum(row->tally, row->summary->models[described->model].presence).weight;
    const bool every_thread = sum.weight > all * WHOLE_COVERAGE;
    struct value value = {
        .number = sum.count,
        .error = every_thread ? sqrt(sum.variance) : NAN,
        .coverage = sum.covered > all * WHOLE_COVERAGE && every_thread ? 1 : sum.covered / all};
    if (!every_thread && !is_cut_short(row, column)) {
        const struct count_sum total = scaled_up(sum, all);
        value.number = rint(total.count);
        value.error = sqrt(total.variance);
    }
    value.quality = value.coverage < 1 || (flags & ROW_SUBSET) ? QUALITY_ESTIMATED : QUALITY_EXACT;
    if (flags & (ROW_NO_DESCRIPTORS | ROW_UNSCHEDULED | ROW_CLOSED) ||
        (event->cause[0] && !every_thread))
        add_doubt(&value, why_uncounted(row, event));
    if ((flags & ROW_EXTRAPOLATED) && (isnan(sum.variance) || !every_thread))
        add_doubt(&value,
                  "over a tenth of this ran too seldom for every group to get a turn, and is taken "
                  "to be like the rest; count fewer events a run, and use inst merge --join");
    /* A software event stops with the hardware events of its group. */
    if ((flags & ROW_WRONG_CORE) && (event->scope == SCOPE_THREAD || value.coverage < 1)) {
        if (value.number == 0)
            return value_unavailable(NOTE_CAUSE, WRONG_CORE);
        add_doubt(&value, WRONG_CORE);
    }
    const bool never_moved = tally_sum(&row->summary->tallies[0], column).count == 0;
    if (never_moved && event->scope == SCOPE_THREAD)
        value_note(&value, NOTE_DOUBT, MAY_NOT_COUNT);
    else if (never_moved)
        value_note(&value, NOTE_REMARK, "the event stayed 0 through the whole run");
    else if (value.number == 0 && value.quality == QUALITY_ESTIMATED)
        value_note(
            &value, NOTE_REMARK,
            "none occurred while it was being counted; --exact and fewer events would tell more");
    return with_component_lag(row, event, value);
}

void count_subtract(struct count_sum *parent, double all, struct count_sum child, double child_all)
{
    const double share = parent->weight / all;
    const bool every_thread = child.weight > child_all * WHOLE_COVERAGE;
    parent->count -= child.count * (child_all / child.weight) * share;
    parent->variance +=
        (every_thread ? child : scaled_up(child, child_all)).variance * share * share;
    parent->covered = fmin(parent->covered, parent->weight * child.covered / child_all);
}
