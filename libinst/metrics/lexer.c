#include "metrics/lexer.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void lexer_start(struct lexer *lexer, const char *file, const char *text)
{
    *lexer = (struct lexer){.next = text, .next_at = {file, 1, 1}};
}

void lexer_finish(struct lexer *lexer)
{
    free(lexer->text.data);
}

bool lexer_sees(const struct lexer *lexer, const char *word)
{
    return (lexer->kind == TOKEN_SYMBOL || lexer->kind == TOKEN_NAME) &&
           strcmp(lexer->text.data, word) == 0;
}

static void skip(struct lexer *lexer, size_t length)
{
    for (; length; length--, lexer->next++) {
        if (*lexer->next == '\n') {
            lexer->next_at.line++;
            lexer->next_at.column = 1;
        } else if ((*lexer->next & 0xc0) != 0x80) {
            lexer->next_at.column++;
        }
    }
}

static bool take(struct lexer *lexer, enum token_kind kind, size_t length)
{
    lexer->kind = kind;
    text_add_bytes(&lexer->text, lexer->next, length);
    skip(lexer, length);
    return true;
}

static void skip_blanks(struct lexer *lexer)
{
    for (;;) {
        const char c = *lexer->next;
        if (c == '#')
            skip(lexer, strcspn(lexer->next, "\n"));
        else if (c == ' ' || c == '\t' || c == '\r' || (c == '\n' && lexer->open_brackets))
            skip(lexer, 1);
        else if (starts_with(lexer->next, "\\\n") || starts_with(lexer->next, "\xc2\xa0"))
            skip(lexer, 2); /* a continued line; the no-break space of text copied from a page */
        else
            return;
    }
}

static bool take_string(struct lexer *lexer, struct error *error)
{
    char quote[4] = {*lexer->next, *lexer->next, *lexer->next, '\0'};
    if (!starts_with(lexer->next, quote))
        quote[1] = '\0';
    lexer->kind = TOKEN_STRING;
    skip(lexer, strlen(quote));
    while (*lexer->next != quote[0] || !starts_with(lexer->next, quote)) {
        char c = *lexer->next;
        if (!c || (c == '\n' && !quote[1]))
            return fail_at(error, lexer->at, "this string never ends; close it with %s", quote);
        const bool is_escape = c == '\\' && lexer->next[1] && strchr("\\\"'n\n", lexer->next[1]);
        if (is_escape) {
            skip(lexer, 1);
            c = *lexer->next;
        }
        const bool is_break = c == '\n' || (is_escape && c == 'n');
        text_add_bytes(&lexer->text, is_break ? " " : &c, 1);
        skip(lexer, 1);
    }
    skip(lexer, strlen(quote));
    return true;
}

static bool take_number(struct lexer *lexer, struct error *error)
{
    char *end;
    lexer->number = strtod_plain(lexer->next, &end);
    if (!isfinite(lexer->number))
        return fail_at(error, lexer->at, "this number is too large; the limit is about 1e308");
    return take(lexer, TOKEN_NUMBER, (size_t)(end - lexer->next));
}

static bool take_symbol(struct lexer *lexer, struct error *error)
{
    const char c = *lexer->next;
    const char pair[] = {c, lexer->next[1], '\0'};
    if (is_one_of(pair, "** <= >= == != && || +=") && pair[1])
        return take(lexer, TOKEN_SYMBOL, 2);
    if (starts_with(lexer->next, "\xe2\x80"))
        return fail_at(error, lexer->at, "typographic quote or dash; type a plain \" or -");
    if (!strchr("()[]{},.=+-*/%^<>&|:", c))
        return fail_at(error, lexer->at, "unexpected character '%c'; put text inside quotes",
                       isprint((unsigned char)c) ? c : '?');
    if (strchr("([{", c))
        lexer->open_brackets++;
    if (strchr(")]}", c) && lexer->open_brackets)
        lexer->open_brackets--;
    return take(lexer, TOKEN_SYMBOL, 1);
}

bool lexer_advance(struct lexer *lexer, struct error *error)
{
    skip_blanks(lexer);
    lexer->at = lexer->next_at;
    lexer->text.length = 0;
    text_add(&lexer->text, "");
    const unsigned char c = (unsigned char)*lexer->next;
    if (!c)
        return take(lexer, TOKEN_END, 0);
    if (c == '\n' || c == ';')
        return take(lexer, TOKEN_NEWLINE, 1);
    if (c == '"' || c == '\'')
        return take_string(lexer, error);
    if (isdigit(c) || (c == '.' && isdigit((unsigned char)lexer->next[1])))
        return take_number(lexer, error);
    if (!isalpha(c) && c != '_')
        return take_symbol(lexer, error);
    size_t length = 1;
    while (isalnum((unsigned char)lexer->next[length]) || lexer->next[length] == '_')
        length++;
    return take(lexer, TOKEN_NAME, length);
}
