/* What the translators of foreign formulas share. */
#include "tools/definitions/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void binding_add(struct binding_list *bindings, const char *name, char *meaning)
{
    strings_add(&bindings->names, name);
    strings_add(&bindings->meanings, meaning);
    free(meaning);
}

void binding_clear(struct binding_list *bindings)
{
    strings_clear(&bindings->names);
    strings_clear(&bindings->meanings);
}

char *call_with_text(const char *function, const char *text)
{
    struct text call = {0};
    text_addf(&call, "%s(", function);
    print_quoted(text, &call);
    text_add(&call, ")");
    return text_take(&call);
}

void write_attribute(struct text *out, const char *attribute, const char *text)
{
    text_addf(out, "%s = ", attribute);
    print_quoted(text, out);
    text_add(out, "\n");
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Names can hold punctuation and start with each other, so the longest whole match wins. */
static size_t longest_binding(const char *at, const struct binding_list *bindings)
{
    size_t best = NO_INDEX, longest = 0;
    for (size_t i = 0; i < bindings->names.count; i++) {
        const size_t length = strlen(bindings->names.items[i]);
        if (length > longest && strncasecmp(at, bindings->names.items[i], length) == 0 &&
            !is_word_character(at[length])) {
            best = i;
            longest = length;
        }
    }
    return best;
}

static bool substitute(const char *at, const struct binding_list *bindings, struct text *out,
                       struct error *error)
{
    while (*at) {
        const size_t found = longest_binding(at, bindings);
        size_t length = 1;
        if (found != NO_INDEX) {
            text_addf(out, "(%s)", bindings->meanings.items[found]);
            at += strlen(bindings->names.items[found]);
            continue;
        }
        if (isdigit((unsigned char)*at) || *at == '.') {
            char *end;
            strtod(at, &end);
            length = end > at ? (size_t)(end - at) : 1;
        } else if (is_word_character(*at)) {
            while (is_word_character(at[length]))
                length++;
            char *word = must_strndup(at, length);
            const bool is_known = at[length + strspn(at + length, " ")] == '(' ||
                                  is_one_of(word, "if else and or not");
            if (!is_known)
                fail(error, "it uses %s, which the file does not define", word);
            free(word);
            if (!is_known)
                return false;
        } else if (*at == '[') {
            return fail(error, "it reads a single unit of a socket-wide event");
        } else if (strchr("#;\"'", *at)) {
            return fail(error, "it has a stray %c", *at);
        }
        text_add_bytes(out, *at == '\n' ? " " : at, length);
        /* Some of Intel's files write "> =". */
        at += length + (strchr("<>", *at) && starts_with(at + 1, " ="));
    }
    return true;
}

char *formula_translate(const char *formula, const struct binding_list *bindings)
{
    struct text out = {0};
    struct error error;
    const bool substituted = substitute(formula, bindings, &out, &error);
    char *text = text_take(&out);
    if (substituted && formula_parses(text, &error))
        return text;
    free(text);
    /* The position in a translated formula would mean nothing to the reader. */
    const char *reason =
        substituted && strstr(error.text, ": ") ? strstr(error.text, ": ") + 2 : error.text;
    fail(&error, "its formula cannot be mapped: %s", reason);
    return call_with_text("unavailable", error.text);
}
