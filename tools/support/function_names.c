#include "tools/support/function_names.h"

#include "support/dict.h"
#include "support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

char *without_parameters(const char *name)
{
    struct text out = {0};
    for (size_t depth = 0; *name; name++) {
        if (depth == 0 && starts_with(name, "(anonymous namespace)::"))
            name += strlen("(anonymous namespace)::") - 1;
        else if (*name == '(')
            depth++;
        else if (*name == ')' && depth)
            depth--;
        else if (depth == 0)
            text_add_bytes(&out, name, 1);
    }
    return text_take(&out);
}

/* GNU writes __grid_MOD_solve, Intel grid_mp_solve_ and Flang _QMgridPsolve. Outside a module, all
 * write solve_. */
char *fortran_name(const char *symbol)
{
    static const char lower[] = "abcdefghijklmnopqrstuvwxyz0123456789_";
    static const struct {
        const char *start, *joint, *end;
    } styles[] = {{"__", "_MOD_", ""}, {"_QM", "P", ""}, {"", "_mp_", "_"}};
    const char *suffix = symbol + strcspn(symbol, ".");
    const bool is_external = islower((unsigned char)*symbol) &&
                             symbol + strspn(symbol, lower) == suffix && suffix[-1] == '_';
    if (starts_with(symbol, "MAIN__") && suffix == symbol + strlen("MAIN__"))
        return must_format("MAIN%s", suffix);
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        const char *module = symbol + strlen(styles[i].start),
                   *end = suffix - strlen(styles[i].end),
                   *joint = starts_with(symbol, styles[i].start) && (is_external || !*styles[i].end)
                                ? strstr(module, styles[i].joint)
                                : NULL,
                   *name = joint ? joint + strlen(styles[i].joint) : end;
        if (name < end)
            return must_format("%.*s::%.*s%s", (int)(joint - module), module, (int)(end - name),
                               name, suffix);
    }
    return is_external ? must_format("%.*s%s", (int)(suffix - 1 - symbol), symbol, suffix) : NULL;
}

static bool is_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* The length of "operator<<" and its like, whose brackets open nothing; else 0. */
static size_t operator_length(const char *at)
{
    const size_t length = strlen("operator");
    if (!starts_with(at, "operator") || is_word(at[length]))
        return 0;
    if (starts_with(at + length, "()") || starts_with(at + length, "[]"))
        return length + 2;
    if (at[length] == ' ')
        return length + strcspn(at + length, "(<");
    return length + strspn(at + length, "<>=!+-*/%&|^~,");
}

/* Just past the bracket that closes the one at `at`. */
static const char *past_brackets(const char *at)
{
    const char *const first = at;
    for (size_t depth = 0; *at;) {
        /* The demangler puts both sides of a comparison in parentheses. */
        const bool compares =
            at > first && at[-1] == ')' && at[1] == '(' && strchr("<>", *at) && strchr(at + 1, '>');
        const size_t length = compares                         ? 1
                              : at > first && !is_word(at[-1]) ? operator_length(at)
                                                               : 0;
        depth += !length && strchr("<({[", *at);
        if (!length && strchr(">)}]", *at) && !--depth)
            return at + 1;
        at += length ? length : 1;
    }
    return at;
}

struct outline {
    struct strings scopes; /* the function's own name is the last */
    char *lambda;          /* the first among its template arguments, or NULL */
    const char *suffix;
};

static char *first_lambda(const char *from, const char *to);

static void end_scope(struct outline *outline, struct text *scope)
{
    if (scope->length)
        strings_add(&outline->scopes, scope->data);
    free(text_take(scope));
}

static void add_braces(struct text *scope, const char *at, const char *end)
{
    const char *number = memrchr(at, '#', (size_t)(end - at));
    if (starts_with(at, "{lambda") && number)
        text_addf(scope, "lambda%.*s", (int)(end - 1 - number), number);
    else
        text_add_bytes(scope, at, (size_t)(end - at));
}

/* Reads up to a suffix, or to the end of the argument that the name is. */
static struct outline read_outline(const char *at, bool wants_lambda)
{
    struct outline outline = {0};
    struct text scope = {0};
    for (const char *next; *at && !strchr("@.,>", *at); at = next) {
        const size_t length = scope.length ? 0 : operator_length(at);
        next = length ? at + length : strchr("<({[", *at) ? past_brackets(at) : at + 1;
        if (length || !strchr("<({[ :&", *at)) {
            text_add_bytes(&scope, at, (size_t)(next - at));
        } else if (*at == '{') {
            add_braces(&scope, at, next);
        } else if (*at == '<' && wants_lambda && !outline.lambda) {
            outline.lambda = first_lambda(at, next);
        } else if (*at == ':') {
            end_scope(&outline, &scope);
        } else if (starts_with(at, " const") && !is_word(at[strlen(" const")])) {
            next = at + strlen(" const");
        } else if (*at == ' ' && (is_word(at[1]) || at[1] == '(')) {
            /* All so far was the return type. */
            end_scope(&outline, &scope);
            strings_clear(&outline.scopes);
        }
    }
    end_scope(&outline, &scope);
    outline.suffix = at;
    return outline;
}

/* Clang calls its lambdas $_0 and so on. */
static bool is_lambda(const char *scope)
{
    return starts_with(scope, "lambda#") || starts_with(scope, "$_") ||
           starts_with(scope, "'lambda");
}

/* A long name keeps its last two scopes, and any lambdas within them. */
static char *join_scopes(struct outline *outline)
{
    enum { LONGEST_WHOLE = 20 };
    size_t length = 0;
    for (size_t i = 0; i < outline->scopes.count; i++)
        length += strlen(outline->scopes.items[i]) + strlen("::");
    size_t kept = length <= LONGEST_WHOLE ? SIZE_MAX : 2;
    char **scopes = outline->scopes.items;
    size_t first = outline->scopes.count;
    struct text name = {0};
    for (; first && kept; first--)
        kept -= !is_lambda(scopes[first - 1]) && !(first > 1 && is_lambda(scopes[first - 2]) &&
                                                   starts_with(scopes[first - 1], "operator()"));
    for (size_t i = first; i < outline->scopes.count; i++)
        if (!(i && is_lambda(scopes[i - 1]) && starts_with(scopes[i], "operator()")))
            text_addf(&name, "%s%s", name.length ? "::" : "", scopes[i]);
    strings_clear(&outline->scopes);
    return text_take(&name);
}

/* An argument is tried before those within it. */
static char *first_lambda(const char *from, const char *to)
{
    enum { MOST_TRIED = 200 };
    for (size_t tried = 0; from < to && tried < MOST_TRIED; from++) {
        if (*from != '<' && *from != ',')
            continue;
        struct outline argument = read_outline(from + 1, false);
        const size_t count = argument.scopes.count;
        if (count > 1 && is_lambda(argument.scopes.items[count - 1]))
            return join_scopes(&argument);
        strings_clear(&argument.scopes);
        tried++;
    }
    return NULL;
}

/* `differences` are the words, if any, that go in brackets behind the name. */
static char *shorten(const char *name, const char *differences)
{
    if (!strpbrk(name, "(<") && !strstr(name, "::"))
        return must_strdup(name);
    struct outline outline = read_outline(name, true);
    const bool is_region = *outline.suffix == '@' || starts_with(outline.suffix, "._omp_fn");
    char *own = join_scopes(&outline);
    struct text label = {0};
    text_add(&label, is_region && outline.lambda ? outline.lambda : *own ? own : name);
    if (outline.lambda && !is_region)
        text_addf(&label, "<%s>", outline.lambda);
    if (differences)
        text_addf(&label, "[%s]", differences);
    text_add(&label, *own ? outline.suffix : "");
    free(outline.lambda);
    free(own);
    return text_take(&label);
}

char *short_name(const char *name)
{
    return shorten(name, NULL);
}

/* One of several names that would look alike, and how far it has been compared. */
struct rival {
    size_t position, group;
    const char *word;
    size_t length;
    struct text differences;
};

static void next_word(struct rival *rival)
{
    const char *at = rival->word + rival->length;
    while (*at && !is_word(*at) && !strchr("*&", *at))
        at++;
    rival->word = at;
    for (rival->length = *at != '\0'; is_word(*at) && is_word(at[rival->length]);)
        rival->length++;
}

static int by_group_and_word(const void *left, const void *right)
{
    const struct rival *a = left, *b = right;
    return a->group != b->group     ? ORDER_BY(a->group, b->group)
           : a->length != b->length ? ORDER_BY(a->length, b->length)
                                    : memcmp(a->word, b->word, a->length);
}

/* A most-significant-digit radix sort by words, in which each split leaves its word behind. */
static void tell_apart(struct rival *rivals, size_t count)
{
    for (bool are_alike = true; count > 1 && are_alike;) {
        for (size_t i = 0; i < count; i++)
            next_word(&rivals[i]);
        qsort(rivals, count, sizeof *rivals, by_group_and_word);
        are_alike = !by_group_and_word(rivals, rivals + count - 1);
        if (are_alike && !rivals->length)
            return;
    }
    for (size_t first = 0, end = 0; count > 1 && first < count; first = end) {
        for (; end < count && !by_group_and_word(rivals + first, rivals + end); end++)
            if (rivals[end].length)
                text_addf(&rivals[end].differences, "%s%.*s",
                          rivals[end].differences.length ? "," : "", (int)rivals[end].length,
                          rivals[end].word);
        tell_apart(rivals + first, end - first);
    }
}

char **short_names(const char *const *names, size_t count)
{
    char **labels = must_alloc(count, sizeof *labels);
    struct rival *rivals = must_alloc(count, sizeof *rivals);
    struct dict groups = {0};
    size_t rival_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!names[i])
            continue;
        size_t *group = dict_place_text(&groups, labels[i] = short_name(names[i]));
        *group = *group == NO_INDEX ? i : *group;
        rivals[rival_count++] = (struct rival){.position = i, .group = *group, .word = names[i]};
    }
    qsort(rivals, rival_count, sizeof *rivals, by_group_and_word);
    for (size_t first = 0, end = 0; first < rival_count; first = end) {
        while (end < rival_count && rivals[end].group == rivals[first].group)
            end++;
        tell_apart(rivals + first, end - first);
    }
    for (const struct rival *rival = rivals; rival < rivals + rival_count; rival++) {
        if (!rival->differences.length)
            continue;
        free(labels[rival->position]);
        labels[rival->position] = shorten(names[rival->position], rival->differences.data);
        free(rival->differences.data);
    }
    dict_clear(&groups);
    free(rivals);
    return labels;
}
