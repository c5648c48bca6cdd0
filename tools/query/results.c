#include "tools/query/results.h"

#include <stdlib.h>
#include <string.h>

struct results {
    struct inputs *inputs;
    size_t launch;
    struct summary *summary;
    bool is_partial;
};

static bool is_partial(const struct inputs *inputs, const struct summary *summary)
{

    for (size_t i = 0; i < summary->member_count; i++)
        if (summary->members[i].record.ending != ENDING_EXIT)
            return true;
    return inputs->problems.count || (int64_t)summary->member_count < summary->expected_ranks;
}

struct results *results_open(struct inputs *inputs, size_t launch, struct error *error)
{
    struct summary *summary = inputs_summary(inputs, launch);
    if (!summary) {
        fail(error, "%s",
             inputs->problems.count ? inputs->problems.items[inputs->problems.count - 1]
                                    : "the launch has no results");
        return NULL;
    }
    struct results *results = must_alloc(1, sizeof *results);
    *results = (struct results){inputs, launch, summary, is_partial(inputs, summary)};
    return results;
}

void results_close(struct results *results)
{
    if (results)
        summary_destroy(results->summary);
    free(results);
}

const struct summary *results_summary(const struct results *results)
{
    return results->summary;
}

const struct inputs *results_inputs(const struct results *results)
{
    return results->inputs;
}

const struct launch_entry *results_launch(const struct results *results)
{
    return &results->inputs->launches[results->launch];
}

bool results_are_partial(const struct results *results)
{
    return results->is_partial;
}

double results_total(const struct results *results, enum measure measure)
{
    return results->summary->tallies[0].measures[measure];
}

void results_visit_parts(struct results *results, part_visitor visit, void *context)
{
    struct summary *summary = results->summary;
    for (size_t position = 0; position < results_launch(results)->part_count; position++) {
        struct opened_part opened;
        if (inputs_open_part_within(results->inputs, results->launch, position, summary, &opened)) {
            char *const *facts = opened.part->facts;
            size_t *regions = regions_map(&summary->regions, &opened.part->regions, false);
            const size_t model = summary_model(summary, facts[FACT_ARCH], facts[FACT_PROCESSOR],
                                               facts[FACT_CONSTANTS]);
            visit(context, &(struct launch_part){opened.part, opened.included, regions, model});
            free(regions);
        } else {
            results->is_partial = true;
        }
        opened_part_close(&opened);
    }
}

void results_visit_ranks(struct results *results, const char *node, rank_visitor visit,
                         void *context)
{
    const struct launch_entry *launch = results_launch(results);
    for (size_t position = 0; position < launch->part_count; position++) {
        if (node && strcmp(launch->parts[position].node, node) != 0)
            continue;
        struct opened_part opened;
        if (inputs_open_part_within(results->inputs, results->launch, position, results->summary,
                                    &opened))
            walk_part(results->summary, opened.part, opened.included, visit, context);
        opened_part_close(&opened);
    }
}
