/* Lines of CSV, cell by cell. An export has millions, so the usual cell is only copied. */
#ifndef INST_TOOLS_VIEWS_CSV_H
#define INST_TOOLS_VIEWS_CSV_H

#include "support/text.h"

#include <math.h>
#include <stdio.h>

/* It starts out zeroed, but for the stream. */
struct csv {
    FILE *stream;
    struct text pending, head;
    size_t line_start; /* in `pending` */
    /* The last fraction, as its digits were asked for and came out. */
    double fraction;
    int32_t digits;
    char written[32];
};

static inline bool is_whole(double number)
{
    return fabs(number) < 1e18 && number == (double)(int64_t)number;
}

void csv_grow(struct csv *csv, size_t more);

/* Returns where the cell's bytes go. A comma follows them, until the line ends. */
static inline char *csv_add_cell(struct csv *csv, size_t length)
{
    struct text *pending = &csv->pending;
    if (UNLIKELY(pending->length + length >= pending->capacity))
        csv_grow(csv, length);
    char *cell = pending->data + pending->length;
    pending->length += length + 1;
    cell[length] = ',';
    return cell;
}

/* Text stays text, also in a spreadsheet. */
void csv_add_text(struct csv *csv, const char *text);
/* A whole number gets all its digits. One that is not finite leaves the cell empty. */
void csv_add_number(struct csv *csv, double number, int32_t digits);
/* Keeps the line's cells so far, and begins a later line with them. */
void csv_keep_head(struct csv *csv);
void csv_repeat_head(struct csv *csv);
/* After at least one cell. */
void csv_end_line(struct csv *csv);
void csv_finish(struct csv *csv);

#endif
