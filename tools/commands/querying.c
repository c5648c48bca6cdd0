#include "tools/commands/querying.h"

#include "tools/query/region_table.h"

#include <string.h>

struct query_request request_from_options(const struct options *options)
{
    return (struct query_request){.table = &table_of_regions,
                                  .region = options->region,
                                  .quantities = options->request,
                                  .definition_files = options->defs};
}

size_t pick_launch(const struct inputs *inputs, const struct options *options, struct error *error)
{
    size_t chosen = NO_INDEX, candidates = 0;
    for (size_t i = 0; i < inputs->launch_count; i++) {
        if (options->launch ? strcmp(inputs->launches[i].id, options->launch) == 0
                            : !inputs->launches[i].is_side_process) {
            chosen = i;
            candidates++;
        }
    }
    if (chosen == NO_INDEX)
        fail(error, "there is no launch %s; inst merge lists them",
             options->launch ? options->launch : "");
    if (candidates > 1)
        complain(STATUS_DONE, "there are %zu launches; taking the newest, %s", candidates,
                 inputs->launches[chosen].id);
    return chosen;
}
