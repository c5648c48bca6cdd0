#include "tools/commands/import/cells.h"

#include "support/names.h"

#include <stdlib.h>
#include <string.h>

void cells_split(const char *line, char delimiter, struct strings *cells)
{
    for (const char *at = line; at;) {
        struct text cell = {0};
        at += strspn(at, delimiter == '\t' ? " " : " \t");
        for (bool quoted = false, in_terms = false;
             *at &&
             (quoted || in_terms || (*at != delimiter && !(delimiter == ' ' && *at == '\t')));
             at++) {
            if (*at == '/' && !quoted)
                in_terms = !in_terms && strchr(at + 1, '/') &&
                           memchr(at, '=', strcspn(at + 1, "/,;\t") + 1);
            if (*at == '"' && !(quoted && at[1] == '"'))
                quoted = !quoted;
            else
                text_add_bytes(&cell, *at == '"' ? at++ : at, 1);
        }
        char *text = text_take(&cell);
        strings_add(cells, trim(text));
        free(text);
        at = *at ? at + 1 : NULL;
    }
    while (cells->count && !cells->items[cells->count - 1][0]) {
        free(cells->items[--cells->count]);
        cells->items[cells->count] = NULL;
    }
}

const char *cell_at(const struct strings *cells, size_t column)
{
    return column < cells->count ? cells->items[column] : "";
}

bool is_totals_label(const char *cell)
{
    char *folded = name_fold(cell);
    folded[ends_with(folded, ":") ? strlen(folded) - 1 : strlen(folded)] = '\0';
    const bool is_label = is_one_of(folded, "total totals sum subtotal grandtotal overall");
    free(folded);
    return is_label;
}
