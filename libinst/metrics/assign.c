/* What assigning to each attribute means. */
#include "metrics/parser.h"
#include "metrics/spelling.h"
#include "support/names.h"

#include <stdlib.h>
#include <string.h>

static struct naming naming_for(const struct definitions *definitions, const struct expr *call)
{
    return (struct naming){
        .id = call->text, .name = call->text, .shipped = definitions->shipped_files == SIZE_MAX};
}

size_t declare(struct definitions *definitions, const struct expr *call)
{
    if (call->operation == OP_METRIC) {
        char *folded = name_fold(call->text);
        size_t *id = dict_place_text(&definitions->metric_ids, folded);
        free(folded);
        if (*id == NO_INDEX) {
            *id = definitions->metric_count;
            APPEND(definitions->metrics, definitions->metric_count)->naming =
                naming_for(definitions, call);
        }
        return *id;
    }
    if (call->operation == OP_ANALYSIS) {
        for (size_t i = 0; i < definitions->analysis_count; i++)
            if (names_match(definitions->analyses[i].naming.id, call->text))
                return i;
        APPEND(definitions->analyses, definitions->analysis_count)->naming =
            naming_for(definitions, call);
        return definitions->analysis_count - 1;
    }
    const struct architecture *known = architecture_find(definitions, call->text);
    if (known)
        return (size_t)(known - definitions->architectures);
    APPEND(definitions->architectures, definitions->architecture_count)->naming =
        naming_for(definitions, call);
    return definitions->architecture_count - 1;
}

/* Takes a string, or lists of strings at any depth. */
static bool gather_strings(const struct expr *value, struct strings *into, struct error *error)
{
    if (value->operation == OP_STRING) {
        strings_add(into, value->text);
        return true;
    }
    if (value->operation != OP_LIST)
        return fail_at(error, value->at, "expected text in quotes, or a list of such");
    for (size_t i = 0; i < value->count; i++)
        if (!gather_strings(value->arguments[i], into, error))
            return false;
    return true;
}

static bool gather_archs(const struct definitions *definitions, const struct expr *value,
                         struct strings *into, struct error *error)
{
    struct strings given = {0};
    bool ok = gather_strings(value, &given, error);
    for (size_t i = 0; ok && i < given.count; i++) {
        const struct architecture *known = architecture_find(definitions, given.items[i]);
        if (known) {
            strings_add(into, known->naming.id);
            continue;
        }
        fail_at(error, value->at,
                "unknown architecture '%.60s' (a new one needs A = architecture(\"%.60s\"))",
                given.items[i], given.items[i]);
        ok = arch_suggest(definitions, given.items[i], error);
    }
    strings_clear(&given);
    return ok;
}

static bool set_text(const char **field, const struct assignment *assignment, struct error *error)
{
    if (assignment->value->operation != OP_STRING)
        return fail_at(error, assignment->at, "%s takes text in quotes", assignment->attribute);
    *field = assignment->value->text;
    return true;
}

static bool add_entries(const struct definitions *definitions, struct arch_table *table,
                        const struct assignment *assignment, struct error *error)
{
    struct strings archs = {0};
    if (!assignment->keys)
        strings_add(&archs, ANY_ARCH);
    const bool ok = !assignment->keys || gather_archs(definitions, assignment->keys, &archs, error);
    for (size_t i = 0; ok && i < archs.count; i++)
        *APPEND(table->entries, table->count) = (struct arch_entry){
            must_strdup(archs.items[i]), assignment->value, assignment->at.file};
    strings_clear(&archs);
    return ok;
}

static bool set_formula(const struct definitions *definitions, struct arch_table *table,
                        const struct assignment *assignment, struct error *error)
{
    if (assignment->value->operation < OP_NUMBER)
        return fail_at(error, assignment->at,
                       "%s takes an expression without quotes, such as event(\"A\") / event(\"B\")",
                       assignment->attribute);
    /* A formula for every processor replaces what earlier files gave for particular ones. */
    if (!assignment->keys) {
        size_t kept = 0;
        for (size_t i = 0; i < table->count; i++) {
            if (table->entries[i].file == assignment->at.file)
                table->entries[kept++] = table->entries[i];
            else
                free(table->entries[i].arch);
        }
        table->count = kept;
    }
    return add_entries(definitions, table, assignment, error);
}

static bool add_events(const struct definitions *definitions, struct arch_table *table,
                       const struct assignment *assignment, struct error *error)
{
    const struct expr *list = assignment->value;
    bool ok = list->operation == OP_LIST;
    for (size_t i = 0; ok && i < list->count; i++)
        ok = list->arguments[i]->operation >= OP_NUMBER;
    if (!ok)
        return fail_at(error, assignment->at, "%s takes a list such as [event(\"NAME\")]",
                       assignment->attribute);
    return add_entries(definitions, table, assignment, error);
}

static bool parse_tags(const struct expr *set, uint32_t *tags, struct error *error)
{
    static const char *const names[] = {"summary",     "grid",     "srcasm", "collapsed",
                                        "without-pmu", "optional", "sampled"};
    struct strings given = {0};
    bool ok = gather_strings(set, &given, error);
    *tags = 0;
    for (size_t i = 0; ok && i < given.count; i++) {
        size_t bit = 0;
        while (bit < COUNT_OF(names) && !names_match(names[bit], given.items[i]))
            bit++;
        *tags |= 1U << bit;
        if (bit == COUNT_OF(names)) {
            fail_at(error, set->at, "unknown tag '%.60s'", given.items[i]);
            ok = suggest_words(error, given.items[i],
                               "summary grid srcasm collapsed without-pmu optional sampled");
        }
    }
    strings_clear(&given);
    return ok;
}

static bool add_tree(struct analysis *analysis, const struct expr *nodes, uint32_t depth,
                     struct error *error)
{
    static const char shape[] =
        "a tree is a list of (query(\"Metric\") or \"Heading\", set([tags]), [children])";
    if (nodes->operation != OP_LIST)
        return fail_at(error, nodes->at, "%s", shape);
    for (size_t i = 0; i < nodes->count; i++) {
        const struct expr *node = nodes->arguments[i];
        const size_t parts = node->operation == OP_LIST ? node->count : 1;
        const struct expr *head = node->operation == OP_LIST && parts ? node->arguments[0] : node;
        if (parts > 3 || (head->operation != OP_QUERY && head->operation != OP_STRING))
            return fail_at(error, node->at, "%s", shape);
        struct tree_line line = {.depth = depth, .tags = TAG_SUMMARY | TAG_GRID | TAG_SRCASM};
        if (head->operation == OP_QUERY)
            line.query = head;
        else
            line.heading = head->text;
        if (parts > 1 && !parse_tags(node->arguments[1], &line.tags, error))
            return false;
        *APPEND(analysis->tree, analysis->tree_count) = line;
        if (parts > 2 && !add_tree(analysis, node->arguments[2], depth + 1, error))
            return false;
    }
    return true;
}

static bool is(const struct assignment *assignment, const char *attribute)
{
    return strcmp(assignment->attribute, attribute) == 0;
}

static bool assign_naming(struct naming *naming, const struct assignment *assignment,
                          const char *own_attributes, struct error *error)
{
    if (is(assignment, "name"))
        return set_text(&naming->name, assignment, error);
    if (is(assignment, "long_name"))
        return set_text(&naming->long_name, assignment, error);
    if (is(assignment, "description"))
        return set_text(&naming->description, assignment, error);
    if (is(assignment, "alias_name"))
        return gather_strings(assignment->value, &naming->aliases, error);
    char *all = must_format("name long_name description alias_name %s", own_attributes);
    fail_at(error, assignment->at, "unknown attribute '%.60s'", assignment->attribute);
    suggest_words(error, assignment->attribute, all);
    free(all);
    return false;
}

static bool set_evidence(struct metric *metric, const struct assignment *assignment,
                         struct error *error)
{
    const struct expr *list = metric->evidence = assignment->value;
    bool ok = list->operation == OP_LIST;
    for (size_t i = 0; ok && i < list->count; i++) {
        const struct expr *choices = list->arguments[i];
        const bool is_single = sentence_text(choices) != NULL;
        ok = is_single || choices->operation == OP_LIST;
        for (size_t k = 0; ok && !is_single && k < choices->count; k++)
            ok = sentence_text(choices->arguments[k]) != NULL;
    }
    return ok || fail_at(error, assignment->at,
                         "evidence takes a list of sentences in quotes; a list within it gives "
                         "alternatives, and (CONDITION, \"sentence\") one that may not apply");
}

static bool add_expectations(const struct definitions *definitions, struct metric *metric,
                             const struct assignment *assignment, struct error *error)
{
    const struct expr *range = assignment->value;
    if (!assignment->keys || range->operation != OP_LIST || range->count < 2 || range->count > 3 ||
        range->arguments[0]->operation != OP_NUMBER || range->arguments[1]->operation != OP_NUMBER)
        return fail_at(error, assignment->at, "write expected[\"KERNEL\"] = (LEAST, MOST)");
    struct strings kernels = {0};
    bool ok = gather_strings(assignment->keys, &kernels, error);
    for (size_t i = 0; ok && i < kernels.count; i++) {
        struct expectation *added = APPEND(metric->expectations, metric->expectation_count);
        *added = (struct expectation){.kernel = must_strdup(kernels.items[i]),
                                      .least = range->arguments[0]->number,
                                      .most = range->arguments[1]->number};
        ok = range->count == 2 ||
             gather_archs(definitions, range->arguments[2], &added->exceptions, error);
    }
    strings_clear(&kernels);
    return ok;
}

static bool assign_metric(struct definitions *definitions, const struct assignment *assignment,
                          struct error *error)
{
    struct metric *metric = &definitions->metrics[assignment->target->index];
    if (is(assignment, "formula"))
        return set_formula(definitions, &metric->formula, assignment, error);
    if (is(assignment, "issue_eval"))
        return set_formula(definitions, &metric->issue_eval, assignment, error);
    if (is(assignment, "stake"))
        return set_formula(definitions, &metric->stake, assignment, error);
    if (is(assignment, "unit") || is(assignment, "units"))
        return set_text(&metric->unit, assignment, error);
    if (is(assignment, "exclusive")) {
        metric->exclusive = assignment->value->number != 0;
        return assignment->value->operation == OP_NUMBER ||
               fail_at(error, assignment->at, "exclusive takes True or False");
    }
    if (is(assignment, "expected"))
        return add_expectations(definitions, metric, assignment, error);
    if (is(assignment, "advice"))
        return set_text(&metric->advice, assignment, error);
    if (is(assignment, "evidence"))
        return set_evidence(metric, assignment, error);
    if (is(assignment, "origin"))
        return set_text(&metric->origin, assignment, error);
    return assign_naming(&metric->naming, assignment,
                         "formula issue_eval stake exclusive unit evidence advice origin expected",
                         error);
}

static bool assign_analysis(struct definitions *definitions, const struct assignment *assignment,
                            struct error *error)
{
    struct analysis *analysis = &definitions->analyses[assignment->target->index];
    if (is(assignment, "valid_architectures"))
        return gather_archs(definitions, assignment->value, &analysis->valid_architectures, error);
    if (is(assignment, "always_collect"))
        return add_events(definitions, &analysis->always_collect, assignment, error);
    if (is(assignment, "always_sample"))
        return add_events(definitions, &analysis->always_sample, assignment, error);
    if (is(assignment, "metric_tree"))
        return add_tree(analysis, assignment->value, 0, error);
    return assign_naming(&analysis->naming, assignment,
                         "valid_architectures always_collect always_sample metric_tree", error);
}

static bool add_spelling(struct architecture *architecture, const struct assignment *assignment,
                         struct error *error)
{
    const char *target = "";
    struct strings names = {0};
    if (!assignment->keys)
        return fail_at(error, assignment->at, "write spelling[\"NAME\"] = \"LIBPFM_NAME\"");
    const bool ok =
        set_text(&target, assignment, error) && gather_strings(assignment->keys, &names, error);
    for (size_t i = 0; ok && i < names.count; i++) {
        char *key = event_fold(names.items[i]);
        *dict_place_text(&architecture->spellings, key) = architecture->targets.count;
        strings_add(&architecture->spelled, names.items[i]);
        strings_add(&architecture->targets, target);
        free(key);
    }
    strings_clear(&names);
    return ok;
}

static bool take_whole(const struct expr *value, double limit, uint64_t *number)
{
    const bool ok = value->operation == OP_NUMBER && value->number >= 0 && value->number < limit;
    *number = ok ? (uint64_t)value->number : 0;
    return ok && (double)*number == value->number;
}

static bool parse_code(const struct expr *value, struct carried_code *code)
{
    if (value->operation != OP_LIST)
        return take_whole(value, 0x1p53, &code->config);
    bool ok = (value->count == 2 || value->count == 3) &&
              take_whole(value->arguments[0], 0x1p53, &code->config) &&
              value->arguments[1]->operation == OP_LIST &&
              (value->count == 2 || take_whole(value->arguments[2], 0x1p53, &code->extra));
    for (size_t i = 0; ok && i < value->arguments[1]->count; i++) {
        uint64_t counter;
        ok = take_whole(value->arguments[1]->arguments[i], 64, &counter);
        code->counters |= UINT64_C(1) << counter;
    }
    return ok;
}

static bool add_code(struct architecture *architecture, const struct expr *names,
                     struct carried_code code)
{
    if (names->operation == OP_STRING) {
        char *key = event_fold(code.name = names->text);
        *dict_place_text(&architecture->code_names, key) = architecture->code_count;
        *APPEND(architecture->codes, architecture->code_count) = code;
        free(key);
        return true;
    }
    bool ok = names->operation == OP_LIST;
    for (size_t i = 0; ok && i < names->count; i++)
        ok = add_code(architecture, names->arguments[i], code);
    return ok;
}

static bool assign_architecture(struct definitions *definitions,
                                const struct assignment *assignment, struct error *error)
{
    struct architecture *architecture = &definitions->architectures[assignment->target->index];
    const struct expr *value = assignment->value;
    if (is(assignment, "spelling"))
        return add_spelling(architecture, assignment, error);
    if (is(assignment, "code")) {
        struct carried_code code = {0};
        return (assignment->keys && parse_code(value, &code) &&
                add_code(architecture, assignment->keys, code)) ||
               fail_at(error, assignment->at,
                       "write code[\"NAME\"] = 0x01c2, or (0x01c2, [COUNTER, ...]), or with a "
                       "second register's value as well");
    }
    if (is(assignment, "processors"))
        return gather_strings(value, &architecture->processors, error);
    if (is(assignment, "variants"))
        return gather_strings(value, APPEND(architecture->variants, architecture->variant_count),
                              error);
    if (is(assignment, "paired"))
        return gather_strings(value, &architecture->paired, error);
    if (is(assignment, "fixed"))
        return gather_strings(value, &architecture->fixed, error);
    if (is(assignment, "counters")) {
        if (value->operation != OP_NUMBER || value->number < 1 || value->number > 64)
            return fail_at(error, assignment->at, "counters takes a number from 1 to 64");
        architecture->counters = (uint32_t)value->number;
        return true;
    }
    if (is(assignment, "like")) {
        const struct architecture *like =
            value->operation == OP_STRING ? architecture_find(definitions, value->text) : NULL;
        /* Only earlier ones, so that the chain always ends. */
        if (!like || like >= architecture)
            return fail_at(error, assignment->at,
                           "like takes the name of an architecture defined earlier");
        architecture->like = like->naming.id;
        return true;
    }
    return assign_naming(&architecture->naming, assignment,
                         "like processors counters fixed paired variants spelling code", error);
}

bool assign(struct definitions *definitions, const struct assignment *assignment,
            struct error *error)
{
    if (assignment->keys &&
        is_one_of(assignment->attribute,
                  "name long_name description alias_name unit units evidence advice origin "
                  "valid_architectures metric_tree like processors counters fixed paired variants "
                  "exclusive"))
        return fail_at(error, assignment->at,
                       "%s is the same on every architecture; drop the [...]",
                       assignment->attribute);
    switch (assignment->target->operation) {
    case OP_METRIC:
        return assign_metric(definitions, assignment, error);
    case OP_ANALYSIS:
        return assign_analysis(definitions, assignment, error);
    case OP_ARCHITECTURE:
        return assign_architecture(definitions, assignment, error);
    default:
        return fail_at(error, assignment->at,
                       "only what metric(), analysis() or architecture() gives has attributes");
    }
}
