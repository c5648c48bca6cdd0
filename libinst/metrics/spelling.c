#include "metrics/spelling.h"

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
    /* User mode is what inst counts anyway. */
    if (strcmp(word, "u") == 0 || strcasecmp(word, "USER") == 0)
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

char *event_respell(const struct definitions *definitions, const char *arch, const char *name)
{
    const char *whole = spelling_for(definitions, arch, name);
    if (whole)
        return must_strdup(whole);
    char *base = must_strdup(name);
    char *modifiers = must_strdup("");
    for (char *colon; (colon = strrchr(base, ':'));) {
        struct text earlier = {0};
        if (!add_modifier(&earlier, colon + 1))
            break;
        text_add(&earlier, modifiers);
        free(modifiers);
        modifiers = text_take(&earlier);
        *colon = '\0';
    }
    const char *target = spelling_for(definitions, arch, base);
    char *result = must_format("%s%s", target ? target : base, modifiers);
    free(modifiers);
    free(base);
    return result;
}

char *event_key(const struct definitions *definitions, const char *arch, const char *name)
{
    char *respelled = event_respell(definitions, arch, name);
    char *key = event_fold(respelled);
    free(respelled);
    return key;
}
