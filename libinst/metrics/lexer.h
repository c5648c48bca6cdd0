/* Splits a definition file into tokens. */
#ifndef INST_METRICS_LEXER_H
#define INST_METRICS_LEXER_H

#include "metrics/expr.h"

enum token_kind { TOKEN_END, TOKEN_NEWLINE, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SYMBOL };

struct lexer {
    const char *next;
    struct position next_at;
    size_t open_brackets;
    /* The current token. */
    enum token_kind kind;
    struct position at;
    struct text text;
    double number;
};

void lexer_start(struct lexer *lexer, const char *file, const char *text);
bool lexer_advance(struct lexer *lexer, struct error *error);
/* Whether the current token is this symbol or keyword. */
bool lexer_sees(const struct lexer *lexer, const char *word);
void lexer_finish(struct lexer *lexer);

#endif
