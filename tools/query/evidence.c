#include "tools/query/evidence.h"

#include "tools/query/clues.h"
#include "tools/support/figure.h"

#include <stdlib.h>
#include <string.h>

struct subject {
    struct query *query;
    size_t key;
    const struct metric *metric;
    double stake;
};

/* False if nothing has that name. */
static bool write_quantity(const struct subject *subject, const char *name, struct text *out)
{
    const struct summary *summary = results_summary(query_results(subject->query));
    struct error ignored;
    if (strcmp(name, "stake") == 0) {
        text_add(out, subject->stake > 0 ? figure_of(subject->stake, "s").text : "");
        return true;
    }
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

static bool write_choice(const struct subject *subject, const struct expr *sentence,
                         struct text *out)
{
    return (sentence->operation == OP_STRING ||
            query_holds(subject->query, &query_rows(subject->query)[subject->key], subject->metric,
                        sentence->arguments[0])) &&
           write_sentence(subject, sentence_text(sentence), out);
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

char *evidence_for(struct query *query, size_t key, const struct metric *metric, double stake)
{
    const struct subject subject = {query, key, metric, stake};
    struct text out = {0};
    for (size_t i = 0; metric->evidence && i < metric->evidence->count; i++) {
        const struct expr *choices = metric->evidence->arguments[i];
        const bool is_single = sentence_text(choices) != NULL;
        for (size_t k = 0; k < (is_single ? 1 : choices->count); k++)
            if (write_choice(&subject, is_single ? choices : choices->arguments[k], &out))
                break;
    }
    if (!out.length)
        write_value(&subject, &out);
    return text_take(&out);
}
