#include "metrics/spelling.h"

#include "support/raw_event.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

char *event_fold(const char *name)
{
    char *folded = must_strdup(name);
    for (char *at = folded; *at; at++)
        *at = (char)(strchr(".:-", *at) ? '_' : toupper((unsigned char)*at));
    return folded;
}

/* Writes libpfm's form of one modifier, or returns false if the word is none. */
static bool add_modifier(struct text *out, const char *word)
{
    const bool short_form = word[0] && strchr("cei", word[0]) && word[1] &&
                            word[1 + strspn(word + 1, "0123456789")] == '\0';
    /* User mode is what inst counts anyway, and precision changes no count. */
    if (is_one_of(word, "u p pp ppp P up upp uppp") || strcasecmp(word, "USER") == 0)
        text_add(out, "");
    else if (strcmp(word, "k") == 0 || strcasecmp(word, "SUP") == 0)
        text_add(out, ":k=1:u=0");
    else if (is_one_of(word, "uk ku"))
        text_add(out, ":k=1:u=1");
    else if (short_form)
        text_addf(out, ":%c=%s", word[0], word + 1);
    else if (strchr(word, '=') && !strchr(word, '/'))
        text_addf(out, ":%s", word);
    else
        return false;
    return true;
}

static const char *spelling_for(const struct definitions *definitions, const char *arch,
                                const char *name)
{
    char *folded = event_fold(name);
    const char *target = NULL;
    for (arch = arch_id(definitions, arch); arch && !target;
         arch = arch_parent(definitions, arch)) {
        const struct architecture *architecture = architecture_find(definitions, arch);
        const size_t found =
            architecture ? dict_find_text(&architecture->spellings, folded) : NO_INDEX;
        if (found != NO_INDEX)
            target = architecture->targets.items[found];
    }
    free(folded);
    return target;
}

/* Cuts the modifiers off `name`, and returns them as libpfm writes them. */
static char *cut_modifiers(char *name)
{
    char *modifiers = must_strdup("");
    for (char *colon; (colon = strrchr(name, ':'));) {
        struct text earlier = {0};
        if (!add_modifier(&earlier, colon + 1))
            break;
        text_add(&earlier, modifiers);
        free(modifiers);
        modifiers = text_take(&earlier);
        *colon = '\0';
    }
    return modifiers;
}

static char *libpfm_name(const struct definitions *definitions, const char *arch, const char *name)
{
    const char *whole = spelling_for(definitions, arch, name);
    if (whole)
        return must_strdup(whole);
    char *base = must_strdup(name), *modifiers = cut_modifiers(base);
    const char *target = spelling_for(definitions, arch, base);
    char *result = must_format("%s%s", target ? target : base, modifiers);
    free(modifiers);
    free(base);
    return result;
}

static const struct carried_code *code_named(const struct definitions *definitions,
                                             const char *arch, const char *name)
{
    char *folded = event_fold(name);
    const struct carried_code *code = NULL;
    for (arch = arch_id(definitions, arch); arch && !code; arch = arch_parent(definitions, arch)) {
        const struct architecture *architecture = architecture_find(definitions, arch);
        const size_t found =
            architecture ? dict_find_text(&architecture->code_names, folded) : NO_INDEX;
        if (found != NO_INDEX)
            code = &architecture->codes[found];
    }
    free(folded);
    return code;
}

/* perf's `cpu/NAME/` is NAME, where the definitions know that. */
static char *without_core_pmu(const struct definitions *definitions, const char *arch,
                              const char *name)
{
    const char *last = strrchr(name, '/');
    if (!starts_with(name, "cpu/") || last == name + 3 || (last[1] && strcmp(last, "/u") != 0))
        return must_strdup(name);
    char *inner = must_strndup(name + 4, (size_t)(last - name - 4));
    if (spelling_for(definitions, arch, inner) || code_named(definitions, arch, inner))
        return inner;
    free(inner);
    return must_strdup(name);
}

char *event_respell(const struct definitions *definitions, const char *arch, const char *name)
{
    char *bare = without_core_pmu(definitions, arch, name);
    char *named = libpfm_name(definitions, arch, bare);
    free(bare);
    char *base = must_strdup(named), *modifiers = cut_modifiers(base);
    const struct carried_code *carried = code_named(definitions, arch, base);
    struct raw_event raw = {0};
    if (carried)
        raw = (struct raw_event){.config = carried->config, .extra = carried->extra};
    if (carried ? raw_event_modify(&raw, modifiers) : raw_event_parse(named, &raw)) {
        char *written = raw_event_write(&raw, carried ? named : NULL);
        free(named);
        named = written;
    }
    free(modifiers);
    free(base);
    return named;
}

char *respelled_key(const char *respelled)
{
    struct raw_event raw;
    char *key = event_fold(respelled);
    if (raw_event_parse(respelled, &raw))
        key[strcspn(key, " ")] = '\0';
    return key;
}

char *event_key(const struct definitions *definitions, const char *arch, const char *name)
{
    char *respelled = event_respell(definitions, arch, name);
    char *key = respelled_key(respelled);
    free(respelled);
    return key;
}

static bool has_key(const struct definitions *definitions, const char *arch,
                    const struct strings *names, const char *wanted)
{
    bool found = false;
    for (size_t i = 0; i < names->count && !found; i++) {
        char *key = event_key(definitions, arch, names->items[i]);
        found = strcmp(key, wanted) == 0;
        free(key);
    }
    return found;
}

bool events_are_variants(const struct definitions *definitions, const char *arch, const char *first,
                         const char *second)
{
    for (const char *at = arch_id(definitions, arch); at; at = arch_parent(definitions, at)) {
        const struct architecture *architecture = architecture_find(definitions, at);
        for (size_t i = 0; architecture && i < architecture->variant_count; i++)
            if (has_key(definitions, arch, &architecture->variants[i], first) &&
                has_key(definitions, arch, &architecture->variants[i], second))
                return true;
    }
    return false;
}

uint64_t event_counters(const struct definitions *definitions, const char *arch,
                        const char *respelled)
{
    struct raw_event raw;
    if (!raw_event_parse(respelled, &raw))
        return 0;
    char *base = must_strdup(raw.name ? raw.name : "");
    free(cut_modifiers(base));
    const struct carried_code *code = code_named(definitions, arch, base);
    free(base);
    for (; arch && !code; arch = arch_parent(definitions, arch)) {
        const struct architecture *architecture = architecture_find(definitions, arch);
        for (size_t i = 0; architecture && i < architecture->code_count; i++)
            if (architecture->codes[i].config == raw.config)
                code = &architecture->codes[i];
    }
    return code ? code->counters : 0;
}
