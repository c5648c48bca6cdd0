/* Intel's perfmon metrics, in JSON. */
#include "tools/definitions/files.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_METRICS = 3000, DEEPEST_LEVEL = 12 };

struct translation {
    const struct definitions *shipped;
    const char *group;
    const json_t *metrics;
    struct text *out;
};

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static bool is_percent(const json_t *metric)
{
    return strcmp(text_of(metric, "UnitOfMeasure"), "percent") == 0;
}

/* The id holds the file's name, so that its metrics do not replace shipped ones. */
static char *call_on_metric(const struct translation *translation, const char *function,
                            const json_t *metric)
{
    char *id = must_format("%s: %s", translation->group, text_of(metric, "MetricName"));
    char *call = call_with_text(function, id);
    free(id);
    return call;
}

static char *event_meaning(const char *name)
{
    const bool is_shared =
        (starts_with(name, "UNC_") && !is_one_of(name, "UNC_M_CAS_COUNT.RD UNC_M_CAS_COUNT.WR")) ||
        starts_with(name, "FREERUN_");
    const char *problem = is_shared ? "is a socket-wide event that inst does not read"
                          : strcmp(name, "TSC") == 0 ? "is no event of a thread"
                          : starts_with(name, "PERF_METRICS")
                              ? "is a top-down fraction; use the general-exploration analysis"
                          : strstr(name, ":retire_latency") ? "is a sampled latency, not a count"
                          : strstr(name, ":u0x") || strstr(name, ":eq") || strstr(name, ":ocr_msr")
                              ? "has a modifier that libpfm lacks"
                              : NULL;
    char *text = problem ? must_format("%s %s", name, problem) : must_strdup(name);
    char *for_core = problem ? NULL : strstr(text, ":percore");
    if (for_core)
        memmove(for_core, for_core + strlen(":percore"), strlen(for_core + strlen(":percore")) + 1);
    char *meaning = call_with_text(problem || !*text ? "unavailable" : "event",
                                   *text ? text : "an event has no name");
    free(text);
    return meaning;
}

static char *constant_meaning(const char *name)
{
    static const char *const known[][2] = {
        {"HYPERTHREADING_ON", "constant(\"smt_on\")"},
        {"SOCKET_COUNT", "constant(\"sockets\")"},
        {"SYSTEM_TSC_FREQ", "constant(\"nominal_hz\")"},
        {"DURATIONTIMEINMILLISECONDS", "1000 * elapsed()"},
        {"DURATIONTIMEINSECONDS", "elapsed()"},
        {"system.sockets[0].cpus.count * system.socket_count", "constant(\"cpus\")"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(name, known[i][0]) == 0)
            return must_strdup(known[i][1]);
    return *name && !name[strspn(name, "0123456789.")]
               ? must_strdup(name)
               : call_with_text("constant", *name ? name : "unnamed");
}

static void bind_all(struct binding_list *bindings, const json_t *list,
                     char *(*meaning)(const char *name))
{
    for (size_t i = 0; i < json_array_size(list); i++)
        binding_add(bindings, text_of(json_array_get(list, i), "Alias"),
                    meaning(text_of(json_array_get(list, i), "Name")));
}

static void write_formula(const struct translation *translation, const json_t *metric)
{
    struct binding_list bindings = {0};
    bind_all(&bindings, json_object_get(metric, "Events"), event_meaning);
    bind_all(&bindings, json_object_get(metric, "Constants"), constant_meaning);
    binding_add(&bindings, "DURATIONTIMEINSECONDS", must_strdup("elapsed()"));
    binding_add(&bindings, "#NA", call_with_text("unavailable", "Intel gives it no value here"));
    char *formula = formula_translate(text_of(metric, "Formula"), &bindings);
    /* The top-down register cannot be read through PAPI; shipped metrics get the same from
     * counters. */
    struct error ignored;
    const struct metric *equal =
        strstr(formula, "PERF_METRICS") && is_percent(metric)
            ? metric_find(translation->shipped, text_of(metric, "MetricName"), &ignored)
            : NULL;
    if (equal && equal->naming.shipped && equal->unit && strcmp(equal->unit, "fraction") == 0)
        text_addf(translation->out, "M.formula = query(\"%s\")\n", equal->naming.id);
    else
        text_addf(translation->out,
                  is_percent(metric) ? "M.formula = (%s) / 100\n" : "M.formula = %s\n", formula);
    free(formula);
    binding_clear(&bindings);
}

/* A threshold looks at other metrics only if they were counted anyway. */
static void bind_metric(const struct translation *translation, struct binding_list *bindings,
                        const char *name, const json_t *metric, bool in_percent)
{
    char *query = call_on_metric(translation, "query", metric);
    binding_add(bindings, name, must_format("%sif_counted(%s)", in_percent ? "100 * " : "", query));
    free(query);
}

static void write_threshold(const struct translation *translation, const json_t *threshold)
{
    const char *rule = text_of(threshold, "Formula");
    const json_t *named = json_object_get(threshold, "ThresholdMetrics");
    struct binding_list bindings = {0};
    for (size_t i = 0; *rule && i < json_array_size(translation->metrics); i++) {
        const json_t *other = json_array_get(translation->metrics, i);
        const char *legacy = text_of(other, "LegacyName");
        for (size_t k = 0; k < json_array_size(named); k++)
            if (strcmp(text_of(json_array_get(named, k), "Value"), legacy) == 0)
                bind_metric(translation, &bindings, text_of(json_array_get(named, k), "Alias"),
                            other, is_percent(other));
        /* Files that name metrics inline give their limits as fractions. */
        if (!named && *legacy && strstr(rule, legacy))
            bind_metric(translation, &bindings, legacy, other, false);
    }
    if (*rule) {
        char *formula = formula_translate(rule, &bindings);
        text_addf(translation->out, "M.issue_eval = (%s) and query(\"PMUHotspot\") > .05\n",
                  formula);
        free(formula);
    }
    binding_clear(&bindings);
}

static void write_metric(const struct translation *translation, const json_t *metric)
{
    char *declared = call_on_metric(translation, "metric", metric);
    text_addf(translation->out, "M = %s\n", declared);
    free(declared);
    write_attribute(translation->out, "M.name", text_of(metric, "MetricName"));
    write_attribute(translation->out, "M.description", text_of(metric, "BriefDescription"));
    /* Intel's deeper levels are estimates that may pass 1. */
    write_attribute(translation->out, "M.unit",
                    is_percent(metric) ? "relative" : text_of(metric, "UnitOfMeasure"));
    write_attribute(translation->out, "M.origin", "From Intel's perfmon metrics.");
    write_formula(translation, metric);
    write_threshold(translation, json_object_get(metric, "Threshold"));
}

static void write_tree(const struct translation *translation, const char *parent, size_t level,
                       bool *placed)
{
    text_add(translation->out, "[");
    for (size_t i = 0; level < DEEPEST_LEVEL && i < json_array_size(translation->metrics); i++) {
        const json_t *metric = json_array_get(translation->metrics, i);
        if (placed[i] || strcmp(text_of(metric, "ParentCategory"), parent) != 0)
            continue;
        placed[i] = true;
        char *query = call_on_metric(translation, "query", metric);
        text_addf(translation->out, "(%s, [\"summary\", \"grid\", \"srcasm\"%s], ", query,
                  level ? ", \"collapsed\"" : "");
        write_tree(translation, text_of(metric, "MetricName"), level + 1, placed);
        text_add(translation->out, "),\n");
        free(query);
    }
    text_add(translation->out, "]");
}

static bool check_shape(const json_t *metrics, struct error *error)
{
    if (!json_is_array(metrics))
        return fail(error, "1:1: this JSON has no Metrics array; take "
                           "ARCH/metrics/NAME_metrics.json, not the file under perf/ or events/");
    if (json_array_size(metrics) > MOST_METRICS)
        return fail(error, "1:1: more than %d metrics", MOST_METRICS);
    for (size_t i = 0; i < json_array_size(metrics); i++)
        if (!*text_of(json_array_get(metrics, i), "MetricName"))
            return fail(error, "1:1: metric number %zu has no MetricName", i + 1);
    return true;
}

bool perfmon_translate(const struct definitions *shipped, const char *group, const char *text,
                       struct text *out, struct error *error)
{
    json_error_t problem;
    json_t *root = json_loads(text, 0, &problem);
    const struct translation translation = {shipped, group, json_object_get(root, "Metrics"), out};
    const bool ok = root ? check_shape(translation.metrics, error)
                         : fail(error, "%d:%d: %s; is the JSON whole?", problem.line,
                                problem.column, problem.text);
    for (size_t i = 0; ok && i < json_array_size(translation.metrics); i++)
        write_metric(&translation, json_array_get(translation.metrics, i));
    if (ok) {
        char *declared = call_with_text("analysis", group);
        bool *placed = must_alloc(json_array_size(translation.metrics), sizeof *placed);
        text_addf(out, "A = %s\n", declared);
        write_attribute(out, "A.description", text_of(json_object_get(root, "Header"), "Info"));
        text_add(out, "A.metric_tree = ");
        write_tree(&translation, "", 0, placed);
        text_add(out, "\n");
        free(placed);
        free(declared);
    }
    json_decref(root);
    return ok;
}
