/* {"interval" : 1.0, "cpu" : "0", "counter-value" : "5.000000", "unit" : "", "event" : ...} */
#include "tools/commands/import/perf_lines.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Versions differ in which values they quote. */
static char *member_text(const json_t *object, const char *key)
{
    const json_t *member = json_object_get(object, key);
    return json_is_number(member)   ? must_format("%f", json_number_value(member))
           : json_is_string(member) ? must_strdup(json_string_value(member))
                                    : NULL;
}

/* The mean of repeated runs has a fraction even where the count has none. */
static void round_count(struct perf_line *line)
{
    char *end;
    const double count = strtod(line->count, &end);
    if (end == line->count || *end || (line->unit && is_one_of(line->unit, "msec MiB Joules")))
        return;
    free(line->count);
    line->count = must_format("%.0f", rint(count));
}

void perf_json_parse(struct perf_line *line, const char *text)
{
    static const char *const cpu_keys[] = {"cpu", "core", "cache",  "cluster",
                                           "die", "node", "socket", "thread"};
    if (text[0] != '{' || !strstr(text, "\"counter-value\""))
        return;
    json_t *object = json_loads(text, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, NULL);
    line->is_certain = true;
    line->count = member_text(object, "counter-value");
    line->event = line->count ? member_text(object, "event") : NULL;
    line->is_broken = !line->event;
    if (line->event) {
        line->unit = member_text(object, "unit");
        line->percent = member_text(object, "pcnt-running");
        line->cgroup = member_text(object, "cgroup");
        line->interval = json_number_value(json_object_get(object, "interval"));
        for (size_t i = 0; i < COUNT_OF(cpu_keys) && !line->cpu; i++)
            line->cpu = member_text(object, cpu_keys[i]);
        round_count(line);
    }
    json_decref(object);
}
