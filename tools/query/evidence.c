#include "tools/query/evidence.h"

#include "tools/query/clues.h"
#include "tools/support/figure.h"

#include <stdlib.h>
#include <string.h>

struct subject {
    struct query *query;
    size_t key;
    const struct metric *metric;
};

/* False if nothing has that name. */
static bool write_quantity(const struct subject *subject, const char *name, struct text *out)
{
    const struct summary *summary = results_summary(query_results(subject->query));
    struct error ignored;
    const struct metric *metric =
        strcmp(name, "value") == 0 ? subject->metric
                                   : metric_find(query_definitions(subject->query), name, &ignored);
    struct quantity quantity = metric ? quantity_of_metric(metric) : (struct quantity){0};
    if (!quantity_of_any_measure(summary, name, &quantity) && !metric)
        return false;
    const struct value value =
        query_value(subject->query, &query_rows(subject->query)[subject->key], &quantity);
    if (value.quality != QUALITY_UNAVAILABLE)
        text_add(out, figure_of(value.number, quantity.unit).text);
    return true;
}

static bool write_sentence(const struct subject *subject, const char *pattern, struct text *out)
{
    struct text sentence = {0};
    bool is_whole = true;
    for (const char *at = pattern; *at && is_whole;) {
        const size_t length = *at == '{' ? strcspn(at + 1, "{}") : 0;
        if (!length || at[1 + length] != '}') {
            text_add_bytes(&sentence, at++, 1);
            continue;
        }
        char *name = must_strndup(at + 1, length);
        const size_t before = sentence.length;
        is_whole = (clue_write(subject->query, subject->key, name, &sentence) ||
                    write_quantity(subject, name, &sentence)) &&
                   sentence.length > before;
        free(name);
        at += length + 2;
    }
    if (is_whole && sentence.length)
        text_addf(out, "%s%s", out->length ? " " : "", sentence.data);
    free(sentence.data);
    return is_whole;
}

static void write_value(const struct subject *subject, struct text *out)
{
    const struct metric *metric = subject->metric;
    const struct value value =
        query_metric(subject->query, &query_rows(subject->query)[subject->key], metric);
    text_addf(out, "%s%s", value.quality == QUALITY_EXACT ? "" : "About ",
              figure_of(value.number, metric->unit).text);
    if (value.error > 0)
        text_addf(out, " (standard error %s)", figure_of(value.error, metric->unit).text);
    text_addf(out, metric->naming.description ? ": %s" : ".", metric->naming.description);
    if (!write_sentence(subject, "The slowest node is {slow_node}.", out))
        write_sentence(subject, "The busiest is rank {busiest_rank}.", out);
}

char *evidence_for(struct query *query, size_t key, const struct metric *metric)
{
    const struct subject subject = {query, key, metric};
    struct text out = {0};
    for (size_t i = 0; metric->evidence && i < metric->evidence->count; i++) {
        const struct expr *choices = metric->evidence->arguments[i];
        bool is_written =
            choices->operation == OP_STRING && write_sentence(&subject, choices->text, &out);
        for (size_t k = 0; choices->operation == OP_LIST && k < choices->count && !is_written; k++)
            is_written = write_sentence(&subject, choices->arguments[k]->text, &out);
    }
    if (!out.length)
        write_value(&subject, &out);
    return text_take(&out);
}
