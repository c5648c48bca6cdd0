/* Looking definitions up, and their lifetime. */
#include "metrics/definitions.h"

#include "support/names.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static void table_clear(struct arch_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->entries[i].arch);
    free(table->entries);
}

void definitions_destroy(struct definitions *definitions)
{
    if (!definitions)
        return;
    for (size_t i = 0; i < definitions->metric_count; i++) {
        struct metric *metric = &definitions->metrics[i];
        strings_clear(&metric->naming.aliases);
        table_clear(&metric->formula);
        table_clear(&metric->issue_eval);
        table_clear(&metric->stake);
        for (size_t k = 0; k < metric->expectation_count; k++) {
            free(metric->expectations[k].kernel);
            strings_clear(&metric->expectations[k].exceptions);
        }
        free(metric->expectations);
    }
    for (size_t i = 0; i < definitions->analysis_count; i++) {
        struct analysis *analysis = &definitions->analyses[i];
        strings_clear(&analysis->naming.aliases);
        strings_clear(&analysis->valid_architectures);
        table_clear(&analysis->always_collect);
        table_clear(&analysis->always_sample);
        free(analysis->tree);
    }
    for (size_t i = 0; i < definitions->architecture_count; i++) {
        struct architecture *architecture = &definitions->architectures[i];
        strings_clear(&architecture->naming.aliases);
        strings_clear(&architecture->fixed);
        strings_clear(&architecture->spelled);
        strings_clear(&architecture->targets);
        dict_clear(&architecture->spellings);
        strings_clear(&architecture->processors);
        strings_clear(&architecture->paired);
        dict_clear(&architecture->code_names);
        free(architecture->codes);
        for (size_t k = 0; k < architecture->variant_count; k++)
            strings_clear(&architecture->variants[k]);
        free(architecture->variants);
    }
    for (struct expr *expr = definitions->last_allocated, *next; expr; expr = next) {
        next = expr->allocated_before;
        free(expr->text);
        free(expr->arguments);
        free(expr);
    }
    free(definitions->metrics);
    free(definitions->analyses);
    free(definitions->architectures);
    dict_clear(&definitions->metric_ids);
    dict_clear(&definitions->event_ids);
    strings_clear(&definitions->events);
    strings_clear(&definitions->declared_measures);
    strings_clear(&definitions->files);
    free(definitions);
}

static bool answers_to(const struct naming *naming, const char *name)
{
    for (size_t i = 0; i < naming->aliases.count; i++)
        if (names_match(naming->aliases.items[i], name))
            return true;
    return names_match(naming->id, name) || names_match(naming->name, name) ||
           (naming->long_name && names_match(naming->long_name, name));
}

const struct metric *metric_find(const struct definitions *definitions, const char *name,
                                 struct error *error)
{
    char *folded = name_fold(name);
    const size_t found = dict_find_text(&definitions->metric_ids, folded);
    free(folded);
    if (found != NO_INDEX)
        return &definitions->metrics[found];
    for (size_t i = definitions->metric_count; i-- > 0;)
        if (answers_to(&definitions->metrics[i].naming, name))
            return &definitions->metrics[i];
    struct strings known = {0};
    for (size_t i = 0; i < definitions->metric_count; i++)
        strings_add(&known, definitions->metrics[i].naming.name);
    fail(error, "unknown metric '%s'", name);
    suggest_names(error, name, &known);
    strings_clear(&known);
    return NULL;
}

bool analysis_is_valid(const struct definitions *definitions, const struct analysis *analysis,
                       const char *arch)
{
    const struct strings *valid = &analysis->valid_architectures;
    for (arch = arch_id(definitions, arch); arch; arch = arch_parent(definitions, arch))
        if (strings_find(valid, arch) != NO_INDEX)
            return true;
    return valid->count == 0;
}

const struct analysis *analysis_find(const struct definitions *definitions, const char *name,
                                     const char *arch, struct error *error)
{
    const struct analysis *elsewhere = NULL;
    for (size_t i = definitions->analysis_count; i-- > 0;) {
        const struct analysis *analysis = &definitions->analyses[i];
        if (!answers_to(&analysis->naming, name))
            continue;
        if (analysis_is_valid(definitions, analysis, arch))
            return analysis;
        elsewhere = analysis;
    }
    if (elsewhere)
        return elsewhere;
    struct strings known = {0};
    for (size_t i = 0; definitions->analyses && i < definitions->analysis_count; i++)
        strings_add(&known, definitions->analyses[i].naming.name);
    fail(error, "unknown analysis '%s'", name);
    suggest_names(error, name, &known);
    strings_clear(&known);
    return NULL;
}

const struct architecture *architecture_find(const struct definitions *definitions,
                                             const char *name)
{
    /* Evaluation asks often, and always by id. */
    for (size_t i = 0; i < definitions->architecture_count; i++)
        if (strcmp(definitions->architectures[i].naming.id, name) == 0)
            return &definitions->architectures[i];
    for (size_t i = 0; i < definitions->architecture_count; i++)
        if (answers_to(&definitions->architectures[i].naming, name))
            return &definitions->architectures[i];
    return NULL;
}

const struct architecture *architecture_of_processor(const struct definitions *definitions,
                                                     const char *processor_id)
{
    for (size_t i = definitions->architecture_count; i-- > 0;) {
        const struct strings *patterns = &definitions->architectures[i].processors;
        for (size_t k = 0; k < patterns->count; k++)
            if (fnmatch(patterns->items[k], processor_id, FNM_CASEFOLD) == 0)
                return &definitions->architectures[i];
    }
    return NULL;
}

bool arch_suggest(const struct definitions *definitions, const char *name, struct error *error)
{
    struct strings names = {0};
    for (size_t i = 0; i < definitions->architecture_count; i++) {
        const struct naming *naming = &definitions->architectures[i].naming;
        strings_add(&names, naming->id);
        for (size_t k = 0; k < naming->aliases.count; k++)
            strings_add(&names, naming->aliases.items[k]);
    }
    suggest_names(error, name, &names);
    strings_clear(&names);
    return false;
}

const char *arch_id(const struct definitions *definitions, const char *name)
{
    const struct architecture *architecture = architecture_find(definitions, name);
    return architecture ? architecture->naming.id : name;
}

const char *arch_from_user(const struct definitions *definitions, const char *name,
                           struct error *error)
{
    const struct architecture *found = architecture_find(definitions, name);
    if (found || (found = architecture_of_processor(definitions, name)))
        return found->naming.id;
    fail(error, "unknown architecture '%s'", name);
    arch_suggest(definitions, name, error);
    return NULL;
}

bool arch_is_like(const struct definitions *definitions, const char *arch, const char *general)
{
    while (arch && strcmp(arch, general) != 0)
        arch = arch_parent(definitions, arch);
    return arch != NULL;
}

const char *arch_parent(const struct definitions *definitions, const char *arch)
{
    if (strcmp(arch, ANY_ARCH) == 0)
        return NULL;
    const struct architecture *architecture = architecture_find(definitions, arch);
    return architecture && architecture->like ? architecture->like : ANY_ARCH;
}

const struct expr *arch_table_at(const struct arch_table *table, const char *arch)
{
    for (size_t i = table->count; i-- > 0;)
        if (strcmp(table->entries[i].arch, arch) == 0)
            return table->entries[i].expr;
    return NULL;
}

const struct expr *arch_table_lookup(const struct definitions *definitions,
                                     const struct arch_table *table, const char *arch)
{
    for (arch = arch_id(definitions, arch); arch; arch = arch_parent(definitions, arch)) {
        const struct expr *expr = arch_table_at(table, arch);
        if (expr)
            return expr;
    }
    return NULL;
}

size_t metric_formulas(const struct definitions *definitions, const struct metric *metric,
                       const char *arch, const struct expr *formulas[2])
{
    formulas[0] = arch_table_lookup(definitions, &metric->formula, arch);
    formulas[1] = arch_table_at(&metric->formula, ANY_ARCH);
    if (!formulas[0])
        return 0;
    /* "This processor cannot" is final: a portable formula would only be wrong there. */
    const bool final = formulas[0]->operation == OP_UNAVAILABLE;
    return final || !formulas[1] || formulas[1] == formulas[0] ? 1 : 2;
}
