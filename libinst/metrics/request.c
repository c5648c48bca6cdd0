#include "metrics/request.h"

#include "metrics/lexer.h"
#include "support/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool request_is_empty(const struct request *request)
{
    return !request->analyses.count && !request->metrics.count && !request->events.count;
}

void request_clear(struct request *request)
{
    strings_clear(&request->analyses);
    strings_clear(&request->metrics);
    strings_clear(&request->events);
    strings_clear(&request->samples);
    strings_clear(&request->constants);
}

static bool setting_value(const char *setting, double *value)
{
    const char *equals = strchr(setting, '=');
    if (!equals || equals == setting)
        return false;
    char *end;
    *value = strtod_plain(equals + 1, &end);
    return end != equals + 1 && !*end && isfinite(*value);
}

bool constant_is_valid(const char *setting, struct error *error)
{
    double value;
    return setting_value(setting, &value) ||
           fail(error, "'%s' is not NAME=NUMBER, as in peak_bandwidth=204.8e9", setting);
}

bool overhead_parse(const char *percent, double *fraction, struct error *error)
{
    char *end;
    const double value = strtod_plain(percent, &end);
    if (!isfinite(value) || value < 0.001 || value > 100 || (*end && strcmp(end, "%") != 0))
        return fail(error, "the overhead '%s' is not a percentage from 0.001 to 100", percent);
    *fraction = value / 100;
    return true;
}

bool constant_find(const struct strings *constants, const char *name, double *value)
{
    for (size_t i = constants->count; i-- > 0;) {
        char *given = must_strndup(constants->items[i], strcspn(constants->items[i], "="));
        const bool same = names_match(given, name);
        free(given);
        if (same && setting_value(constants->items[i], value))
            return true;
    }
    return false;
}

bool view_has(const struct view *view, const struct metric *metric)
{
    for (size_t i = 0; i < view->count; i++)
        if (view->lines[i].metric == metric)
            return true;
    return false;
}

/* A metric asked for twice is shown once, with what either mention allows. */
static void add_line(struct view *view, struct view_line line)
{
    const uint32_t restrictions = TAG_WITHOUT_PMU | TAG_OPTIONAL | TAG_SAMPLED;
    for (size_t i = 0; line.metric && i < view->count; i++) {
        uint32_t *tags = &view->lines[i].tags;
        if (view->lines[i].metric == line.metric) {
            *tags = ((*tags | line.tags) & ~restrictions) | (*tags & line.tags & restrictions);
            return;
        }
    }
    *APPEND(view->lines, view->count) = line;
}

static bool add_analysis(struct view *view, const struct definitions *definitions, const char *name,
                         const char *arch, struct error *error)
{
    const struct analysis *analysis = analysis_find(definitions, name, arch, error);
    if (!analysis)
        return false;
    *APPEND(view->analyses, view->analysis_count) = analysis;
    for (size_t i = 0; i < analysis->tree_count; i++) {
        const struct tree_line *line = &analysis->tree[i];
        add_line(view,
                 (struct view_line){line->heading,
                                    line->query ? &definitions->metrics[line->query->index] : NULL,
                                    line->depth, line->tags});
    }
    return true;
}

bool view_build(struct view *view, const struct definitions *definitions,
                const struct request *request, const char *arch, struct error *error)
{
    *view = (struct view){0};
    struct error later;
    bool ok = !request_is_empty(request) ||
              add_analysis(view, definitions, DEFAULT_ANALYSIS, arch, error);
    for (size_t i = 0; i < request->analyses.count; i++)
        ok &=
            add_analysis(view, definitions, request->analyses.items[i], arch, ok ? error : &later);
    for (size_t i = 0; i < request->metrics.count; i++) {
        const struct metric *metric =
            metric_find(definitions, request->metrics.items[i], ok ? error : &later);
        ok &= metric != NULL;
        if (metric)
            add_line(view, (struct view_line){.metric = metric,
                                              .tags = TAG_SUMMARY | TAG_GRID | TAG_SRCASM});
    }
    return ok;
}

bool view_fits(const struct view *view, const struct definitions *definitions, const char *arch,
               struct error *error)
{
    for (size_t i = 0; i < view->analysis_count; i++) {
        if (analysis_is_valid(definitions, view->analyses[i], arch))
            continue;
        char *valid = strings_join(&view->analyses[i]->valid_architectures, ", ");
        fail(error, "the analysis '%s' is for %s, not %s", view->analyses[i]->naming.id, valid,
             arch);
        free(valid);
        return false;
    }
    return true;
}

void view_clear(struct view *view)
{
    free(view->lines);
    free(view->analyses);
    *view = (struct view){0};
}
