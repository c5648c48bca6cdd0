#include "tools/query/groups.h"

#include <stdlib.h>
#include <string.h>

struct grouper {
    struct study *study;
    enum level level;
    group_visitor visit;
    void *context;
    struct tally *tallies;
    struct spread *spreads;
};

static void walk_launch_part(struct study *study, size_t share, rank_visitor visit, void *context)
{
    struct opened_part opened;
    if (inputs_open_part_within(study->inputs, study->launch, share, study->summary, &opened))
        walk_part(study->summary, opened.part, opened.included, visit, context);
    opened_part_close(&opened);
}

void study_walk(struct study *study, rank_visitor visit, void *context)
{
    for (size_t share = 0; share < study->inputs->launches[study->launch].part_count; share++)
        walk_launch_part(study, share, visit, context);
}

static void add_member(struct grouper *grouper, const struct tally *tally, size_t region,
                       int64_t member)
{
    struct study *study = grouper->study;
    if (!grouper->spreads || tally_is_empty(tally))
        return;
    study_set_row(study, (struct row_ref){tally, region, 0});
    for (size_t i = 0; i < study->quantity_count; i++) {
        struct spread *spread = &grouper->spreads[region * study->quantity_count + i];
        const struct value value = study_value(study, &study->quantities[i]);
        if (value.quality == QUALITY_UNAVAILABLE) {
            if (!spread->missing++ && !spread->count)
                spread->least = spread->most = value;
            continue;
        }
        if (!spread->count || value.number < spread->least.number)
            spread->least = value;
        if (!spread->count || value.number > spread->most.number) {
            spread->most = value;
            spread->most_at = member;
        }
        spread->quality = value.quality > spread->quality ? value.quality : spread->quality;
        spread->sum += value.number;
        spread->count++;
    }
}

static void emit(struct grouper *grouper, struct group group)
{
    const struct study *study = grouper->study;
    group.spreads = grouper->spreads;
    grouper->visit(grouper->context, &group);
    if (grouper->spreads)
        memset(grouper->spreads, 0,
               study->summary->regions.count * study->quantity_count * sizeof *grouper->spreads);
    for (size_t region = 0; region < study->summary->regions.count; region++)
        if (!tally_is_empty(&grouper->tallies[region]))
            tally_reset(&grouper->tallies[region], 0);
}

static void take_rank(void *context, const struct rank_tallies *rank)
{
    struct grouper *grouper = context;
    const char *node = rank->part->facts[FACT_NODE];
    const int64_t number = rank->process->record.rank;
    for (size_t region = 0;
         grouper->level <= BY_NODE && region < grouper->study->summary->regions.count; region++) {
        add_member(grouper, &rank->regions[region], region, number);
        if (grouper->level == BY_NODE && !tally_is_empty(&rank->regions[region]))
            tally_add(&grouper->tallies[region], &rank->regions[region], NULL);
    }
    for (size_t i = 0; grouper->level >= BY_RANK && i < rank->thread_row_count; i++) {
        const struct thread_tally *row = &rank->threads[i];
        add_member(grouper, &row->tally, row->region, row->thread);
        if (grouper->level != BY_THREAD)
            continue;
        tally_add(&grouper->tallies[row->region], &row->tally, NULL);
        if (i + 1 == rank->thread_row_count || row[1].thread != row->thread)
            emit(grouper, (struct group){node, number, row->thread, 0, grouper->tallies, NULL});
    }
    if (grouper->level == BY_RANK)
        emit(grouper, (struct group){node, number, -1, 0, rank->regions, NULL});
}

static void group_nodes(struct grouper *grouper)
{
    struct study *study = grouper->study;
    const struct launch_entry *launch = &study->inputs->launches[study->launch];
    for (size_t node = 0; node < study->summary->nodes.count; node++) {
        const char *name = study->summary->nodes.items[node];
        for (size_t share = 0; share < launch->part_count; share++)
            if (strcmp(launch->parts[share].node, name) == 0)
                walk_launch_part(study, share, take_rank, grouper);
        emit(grouper, (struct group){name, -1, -1, 1, grouper->tallies, NULL});
    }
}

void study_groups(struct study *study, enum level level, bool with_spreads, group_visitor visit,
                  void *context)
{
    const struct summary *summary = study->summary;
    struct grouper grouper = {
        study, level, visit, context, tallies_create(summary->regions.count, 0), NULL};
    if (with_spreads && level < BY_THREAD)
        grouper.spreads =
            must_alloc(summary->regions.count * study->quantity_count, sizeof *grouper.spreads);
    if (level == BY_NODE)
        group_nodes(&grouper);
    else if (level == BY_RANK || level == BY_THREAD || grouper.spreads)
        study_walk(study, take_rank, &grouper);
    if (level == BY_REGION || level > BY_THREAD)
        emit(&grouper, (struct group){NULL, -1, -1, summary->nodes.count, summary->tallies, NULL});
    tallies_destroy(grouper.tallies, summary->regions.count);
    free(grouper.spreads);
}

size_t group_root(const struct group *group, const struct regions *regions)
{
    for (size_t i = 1; group->rank >= 0 && regions_have_programs(regions) && i < regions->count;
         i++)
        if (!tally_is_empty(&group->tallies[i]))
            return i;
    return 0;
}
