/* Numbers that a person reads at a glance, and text that is safe on a terminal. */
#ifndef INST_TOOLS_VIEWS_FORMAT_H
#define INST_TOOLS_VIEWS_FORMAT_H

#include "support/text.h"

#include <stdio.h>

struct page {
    FILE *stream;
    size_t width;
    bool has_colour;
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

/* The callers free these. Bytes that are not UTF-8 become \xNN; in printable(), so do controls. */
char *valid_utf8(const char *text);
char *printable(const char *text);
/* A function's name without its parameter lists. */
char *without_parameters(const char *name);
size_t display_width(const char *text);

struct figure {
    char text[48];
};
/* Three significant digits and the unit, if it is one that has a short form. */
struct figure figure_of(double number, const char *unit);
bool unit_is_share(const char *unit);

#endif
