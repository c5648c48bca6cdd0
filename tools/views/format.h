/* Text that fits a terminal and is safe on it. */
#ifndef INST_TOOLS_VIEWS_FORMAT_H
#define INST_TOOLS_VIEWS_FORMAT_H

#include "support/text.h"
#include "tools/support/figure.h"

#include <stdio.h>

/* How much of a result to show, and in what order. All zeros is the default. */
struct page_listing {
    const char *sort; /* a quantity, "self" or "name" */
    size_t top;
    bool expand; /* also the metrics under collapsed ones */
};

struct page {
    FILE *stream;
    size_t width;
    bool has_colour;
    struct page_listing listing;
};

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_ISSUE, STYLE_FAINT };

/* 80 columns, or a wider terminal's; colour only on a terminal, and not under NO_COLOR. */
struct page page_for(FILE *stream);
void page_style(const struct page *page, enum style style);
void print_heading(const struct page *page, const char *heading);
/* Prints a paragraph, with `first` and then `later` columns of indentation. */
void print_wrapped(const struct page *page, size_t first, size_t later, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* Fills exactly `width` columns, shortening the text in its middle if need be. */
void print_fitted(const struct page *page, const char *text, size_t width);
/* The same; but with `wraps`, text that is too long gets a line of its own first. */
void print_row_label(const struct page *page, const char *text, size_t width, bool wraps);

/* The callers free these. Bytes that are not UTF-8 become \xNN; in printable(), so do controls. */
char *valid_utf8(const char *text);
char *printable(const char *text);
/* Printable, and shortened in its middle if it is wider. */
char *fitted_text(const char *text, size_t width);
size_t display_width(const char *text);

#endif
