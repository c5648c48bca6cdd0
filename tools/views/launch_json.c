#include "tools/views/launch_json.h"

#include "tools/query/findings.h"
#include "tools/query/keys.h"
#include "tools/query/remarks.h"
#include "tools/query/split.h"
#include "tools/views/writer.h"

#include <math.h>
#include <stdlib.h>

static json_t *places_to_json(const struct finding *finding, const struct strings *paths)
{
    json_t *array = json_array();
    for (const struct blame *blame = finding->blames;
         blame < finding->blames + finding->blame_count; blame++)
        json_array_append_new(array,
                              json_pack("{so so}", "path", json_text(paths->items[blame->key]),
                                        "stake", json_figure(blame->stake)));
    return array;
}

static json_t *findings_to_json(struct query *query)
{
    struct findings findings;
    struct strings paths = {0};
    json_t *array = json_array();
    findings_collect(query, &findings);
    keys_paths(query_keys(query), &paths);
    for (const struct finding *finding = findings.items; finding < findings.items + findings.count;
         finding++) {
        const struct region *region = &query_keys(query)->items[finding->blames->key];
        json_array_append_new(
            array, json_pack("{so so so so so so so so so so}", "name",
                             json_text(finding->metric->naming.name), "path",
                             json_text(paths.items[finding->blames->key]), "region",
                             json_text(region->name), "source", json_text(region->source), "value",
                             json_figure(finding->blames->value.number), "unit",
                             json_text(finding->metric->unit), "stake", json_figure(finding->stake),
                             "evidence", json_text(finding->evidence), "advice",
                             json_text(finding->metric->advice), "places",
                             places_to_json(finding, &paths)));
    }
    strings_clear(&paths);
    findings_clear(&findings);
    return array;
}

json_t *launch_to_json(struct query *query)
{
    static const enum fact shown[] = {FACT_LAUNCH, FACT_PROGRAM, FACT_COMMAND, FACT_JOB,
                                      FACT_ORIGIN, FACT_METHOD,  FACT_LABEL};
    const struct results *results = query_results(query);
    const struct summary *summary = results_summary(results);
    struct strings endings = {0}, notes = {0};
    remarks_on_ending(results, &endings);
    remarks_on_unseen(results, &notes);
    remarks_on_run(query, &notes);
    remarks_on_values(query, &notes);
    json_t *launch = json_object();
    for (size_t i = 0; i < COUNT_OF(shown); i++)
        json_object_set_new(launch, fact_names[shown[i]], json_text(summary->facts[shown[i]]));
    char *processors = describe_processors(results);
    json_object_update_new(
        launch,
        json_pack("{so so sI so so so sb so so so so}", "processor", json_text(processors), "nodes",
                  texts_to_json(&summary->nodes), "ranks", (json_int_t)summary->member_count,
                  "threads", json_figure(results_total(results, MEASURE_THREADS)), "started",
                  json_figure(floor(summary->members[0].record.started)), "time",
                  json_figure(results_total(results, MEASURE_TIME)), "partial",
                  results_are_partial(results), "overhead", json_figure(measuring_cost(results)),
                  "endings", texts_to_json(&endings), "notes", texts_to_json(&notes), "findings",
                  findings_to_json(query)));
    free(processors);
    strings_clear(&endings);
    strings_clear(&notes);
    return launch;
}
