#include "tools/store/survey.h"

#include "format/calls.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Past the limit, calls are thinned by the low bits of their names, which are random. */
enum { MOST_CALLS = 1 << 17, APPROACH_REGIONS = 3 };
#define LARGEST_MESSAGE 1e18

/* No clock is shared. In a meeting all leave together, so `at` is minus the duration. Otherwise it
 * is the time since the communicator's last collective. */
struct arrival {
    double at;
    int32_t rank;
    uint32_t regions[APPROACH_REGIONS];
    float times[APPROACH_REGIONS];
};

struct call {
    uint32_t name, members, seen, met;
    double chance, shortest, durations, arrivals;
    struct arrival first, last;
};

struct placement {
    int32_t rank;
    uint64_t node;
};

struct survey {
    struct {
        size_t call_count, placement_count;
        uint32_t halvings;
        bool spans_nodes;
        double best_per_byte[SIZE_CLASSES];
    } head;
    struct call *calls;
    struct placement *placements;
    struct dict call_index, rank_index;
};

struct survey *survey_create(void)
{
    struct survey *survey = must_alloc(1, sizeof *survey);
    for (size_t i = 0; i < SIZE_CLASSES; i++)
        survey->head.best_per_byte[i] = INFINITY;
    return survey;
}

void survey_destroy(struct survey *survey)
{
    if (!survey)
        return;
    dict_clear(&survey->call_index);
    dict_clear(&survey->rank_index);
    free(survey->calls);
    free(survey->placements);
    free(survey);
}

static struct call *find_call(const struct survey *survey, uint32_t name)
{
    const size_t at = dict_find(&survey->call_index, &name, sizeof name);
    return at == NO_INDEX ? NULL : &survey->calls[at];
}

static bool is_kept(const struct survey *survey, uint32_t name)
{
    return name % (UINT64_C(1) << survey->head.halvings) == 0;
}

static void append_call(struct survey *survey, struct call call)
{
    *dict_place(&survey->call_index, &call.name, sizeof call.name) = survey->head.call_count;
    *APPEND(survey->calls, survey->head.call_count) = call;
}

static void halve(struct survey *survey)
{
    const size_t count = survey->head.call_count;
    struct call *all = survey->calls;
    survey->head.halvings++;
    survey->head.call_count = 0;
    survey->calls = NULL;
    dict_clear(&survey->call_index);
    for (size_t i = 0; all && i < count; i++)
        if (is_kept(survey, all[i].name))
            append_call(survey, all[i]);
    free(all);
}

static void add_call(struct survey *survey, const struct call *more)
{
    struct call *call = find_call(survey, more->name);
    if (!call) {
        if (is_kept(survey, more->name))
            append_call(survey, *more);
        while (survey->head.call_count > MOST_CALLS)
            halve(survey);
        return;
    }
    /* Two calls whose names collide can then never be complete. */
    if (call->members != more->members)
        call->members = 0;
    call->seen += more->seen;
    call->met += more->met;
    call->chance = fmin(call->chance, more->chance);
    call->shortest = fmin(call->shortest, more->shortest);
    call->durations += more->durations;
    call->arrivals += more->arrivals;
    if (more->first.at < call->first.at)
        call->first = more->first;
    if (more->last.at > call->last.at)
        call->last = more->last;
}

static void add_placement(struct survey *survey, struct placement placement)
{
    *dict_place(&survey->rank_index, &placement.rank, sizeof placement.rank) =
        survey->head.placement_count;
    *APPEND(survey->placements, survey->head.placement_count) = placement;
    survey->head.spans_nodes |= placement.node != survey->placements[0].node;
}

void survey_add(struct survey *into, const struct survey *from)
{
    while (into->head.halvings < from->head.halvings)
        halve(into);
    for (size_t i = 0; i < from->head.call_count; i++)
        add_call(into, &from->calls[i]);
    for (size_t i = 0; i < from->head.placement_count; i++)
        add_placement(into, from->placements[i]);
    for (size_t i = 0; i < SIZE_CLASSES; i++)
        into->head.best_per_byte[i] =
            fmin(into->head.best_per_byte[i], from->head.best_per_byte[i]);
}

uint32_t *region_hashes(const struct regions *regions)
{
    uint32_t *hashes = must_alloc(regions->count, sizeof *hashes);
    for (size_t i = 1; i < regions->count; i++) {
        const struct region *region = &regions->items[i];
        hashes[i] = 1 | (uint32_t)hash_bytes(HASH_START + hashes[region->parent], region->name,
                                             strlen(region->name));
    }
    return hashes;
}

static void read_matches(struct survey *survey, const struct part *part, const bool *included)
{
    const struct part_table *table = part_known_table(part, &mpi_matches);
    for (size_t row = 0; table && row < table->row_count; row++) {
        const uint32_t *keys = part_table_keys(table, row);
        const double *values = part_table_values(table, row), duration = values[MATCH_TIME];
        const bool is_meeting = isnan(values[MATCH_GAP]);
        if (!included[keys[0]] || !(duration >= 0 && values[MATCH_CHANCE] > 0) ||
            !(values[MATCH_MEMBERS] > 1 && values[MATCH_MEMBERS] < UINT32_MAX))
            continue;
        const struct arrival arrival = {.at = is_meeting ? -duration : values[MATCH_GAP],
                                        .rank = part->processes[keys[0]].record.rank};
        add_call(survey, &(struct call){keys[CALLER_DETAIL], (uint32_t)values[MATCH_MEMBERS], 1,
                                        is_meeting, values[MATCH_CHANCE], duration, duration,
                                        arrival.at, arrival, arrival});
    }
}

static void add_region(struct arrival *arrival, int32_t rank, uint32_t region, double time)
{
    for (size_t i = 0; arrival->rank == rank && i < APPROACH_REGIONS; i++) {
        if (!arrival->regions[i]) {
            arrival->regions[i] = region;
            arrival->times[i] = (float)time;
            return;
        }
    }
}

static void read_approaches(const struct survey *survey, const struct part *part,
                            const bool *included)
{
    const struct part_table *table = part_known_table(part, &mpi_approaches);
    uint32_t *hashes = region_hashes(&part->regions);
    for (size_t row = 0; table && row < table->row_count; row++) {
        const uint32_t *keys = part_table_keys(table, row);
        const int32_t rank = part->processes[keys[0]].record.rank;
        struct call *call = included[keys[0]] ? find_call(survey, keys[2]) : NULL;
        if (!call)
            continue;
        add_region(&call->first, rank, hashes[keys[1]], *part_table_values(table, row));
        add_region(&call->last, rank, hashes[keys[1]], *part_table_values(table, row));
    }
    free(hashes);
}

static uint32_t class_of(double bytes)
{
    return size_class((uint64_t)fmin(fmax(bytes, 0), LARGEST_MESSAGE));
}

static void read_episodes(struct survey *survey, const struct part *part, const bool *included)
{
    const struct part_table *table = part_known_table(part, &mpi_episodes);
    for (size_t row = 0; table && row < table->row_count; row++) {
        const double *values = part_table_values(table, row),
                     messages = values[EPISODE_QUICK_MESSAGES],
                     bytes = values[EPISODE_QUICK_BYTES] / messages;
        double *best = &survey->head.best_per_byte[class_of(bytes)];
        if (included[part_table_keys(table, row)[0]] && messages > 0)
            *best = fmin(*best, values[EPISODE_QUICK_WHOLE_TIME] / messages / fmax(bytes, 1));
    }
}

struct survey *survey_of_part(const struct part *part, const bool *included)
{
    struct survey *survey = survey_create();
    const uint64_t node =
        hash_bytes(HASH_START, part->facts[FACT_NODE], strlen(part->facts[FACT_NODE]));
    for (size_t i = 0; i < part->process_count; i++)
        if (included[i])
            add_placement(survey, (struct placement){part->processes[i].record.rank, node});
    read_matches(survey, part, included);
    read_approaches(survey, part, included);
    read_episodes(survey, part, included);
    return survey;
}

void *survey_pack(const struct survey *survey, size_t *size)
{
    struct text out = {0};
    text_add_bytes(&out, (const char *)&survey->head, sizeof survey->head);
    for (size_t i = 0; i < survey->head.call_count; i++)
        text_add_bytes(&out, (const char *)&survey->calls[i], sizeof *survey->calls);
    for (size_t i = 0; i < survey->head.placement_count; i++)
        text_add_bytes(&out, (const char *)&survey->placements[i], sizeof *survey->placements);
    *size = out.length;
    return text_take(&out);
}

struct survey *survey_unpack(const void *bytes)
{
    struct survey packed = {0}, *survey = survey_create();
    memcpy(&packed.head, bytes, sizeof packed.head);
    packed.calls = (struct call *)((const char *)bytes + sizeof packed.head);
    packed.placements = (struct placement *)(packed.calls + packed.head.call_count);
    survey_add(survey, &packed);
    return survey;
}

static uint32_t late_region(const struct call *call)
{
    uint32_t region = 0;
    double most = (call->last.at - call->first.at) / 2;
    for (size_t i = 0; i < APPROACH_REGIONS && call->last.regions[i]; i++) {
        double excess = call->last.times[i];
        for (size_t k = 0; k < APPROACH_REGIONS; k++)
            if (call->first.regions[k] == call->last.regions[i])
                excess -= call->first.times[k];
        if (excess >= most) {
            most = excess;
            region = call->last.regions[i];
        }
    }
    return region;
}

/* Outside a meeting, being early costs only those who stayed. */
bool survey_find_call(const struct survey *survey, uint32_t name, struct matched_call *found)
{
    const struct call *call = find_call(survey, name);
    if (!call || call->seen != call->members || (call->met && call->met != call->seen))
        return false;
    *found =
        (struct matched_call){.is_meeting = call->met != 0,
                              .members = call->members,
                              .chance = ldexp(fmin(call->chance, 1), -(int)survey->head.halvings),
                              .shortest = call->shortest,
                              .lateness = call->last.at - call->first.at,
                              .caused = fmax(0, fmin(call->durations - call->seen * call->shortest,
                                                     call->seen * call->last.at - call->arrivals)),
                              .late_rank = call->last.rank,
                              .late_region = late_region(call)};
    return true;
}

double survey_best_time(const struct survey *survey, double bytes)
{
    return survey->head.best_per_byte[class_of(bytes)] * fmax(bytes, 1);
}

bool survey_share_node(const struct survey *survey, int32_t first_rank, int32_t second_rank)
{
    const size_t first = dict_find(&survey->rank_index, &first_rank, sizeof first_rank),
                 second = dict_find(&survey->rank_index, &second_rank, sizeof second_rank);
    return first != NO_INDEX && second != NO_INDEX &&
           survey->placements[first].node == survey->placements[second].node;
}

bool survey_spans_nodes(const struct survey *survey)
{
    return survey->head.spans_nodes;
}
