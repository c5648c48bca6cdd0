#include "tools/views/csv.h"

#include "tools/views/format.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FLUSH_AT = 1 << 16 };
enum { NEEDS_QUOTES = 1, IS_QUOTE = 2, MAY_OPEN_FORMULA = 4 };

static const uint8_t traits[256] = {[','] = NEEDS_QUOTES,
                                    [';'] = NEEDS_QUOTES,
                                    ['\n'] = NEEDS_QUOTES,
                                    ['"'] = NEEDS_QUOTES | IS_QUOTE,
                                    ['\r'] = NEEDS_QUOTES | MAY_OPEN_FORMULA,
                                    ['\t'] = NEEDS_QUOTES | MAY_OPEN_FORMULA,
                                    ['='] = MAY_OPEN_FORMULA,
                                    ['+'] = MAY_OPEN_FORMULA,
                                    ['-'] = MAY_OPEN_FORMULA,
                                    ['@'] = MAY_OPEN_FORMULA};

void csv_grow(struct csv *csv, size_t more)
{
    struct text *pending = &csv->pending;
    pending->capacity = 2 * (pending->length + more + FLUSH_AT);
    pending->data = must_realloc(pending->data, pending->capacity, 1);
}

static void add_guarded(struct csv *csv, const char *text, bool is_quoted, bool is_formula)
{
    char *valid = valid_utf8(text);
    size_t length = strlen(valid) + is_formula + 2 * (size_t)is_quoted;
    for (const char *at = valid; *at; at++)
        length += *at == '"';
    char *cell = csv_add_cell(csv, length);
    if (is_quoted) {
        cell[length - 1] = '"';
        *cell++ = '"';
    }
    if (is_formula)
        *cell++ = '\'';
    for (const char *at = valid; *at; at++) {
        if (*at == '"')
            *cell++ = '"';
        *cell++ = *at;
    }
    free(valid);
}

void csv_add_text(struct csv *csv, const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text, *first = bytes;
    uint32_t found = 0, bits = 0;
    size_t length = 0;
    for (; bytes[length]; length++) {
        found |= traits[bytes[length]];
        bits |= bytes[length];
    }
    while (*first == ' ')
        first++;
    const bool is_formula = traits[*first] & MAY_OPEN_FORMULA;
    if (UNLIKELY(is_formula || (found & IS_QUOTE) || bits > 0x7f)) {
        add_guarded(csv, text, found & NEEDS_QUOTES, is_formula);
    } else if (found & NEEDS_QUOTES) {
        char *cell = csv_add_cell(csv, length + 2);
        cell[0] = cell[length + 1] = '"';
        memcpy(cell + 1, text, length);
    } else {
        memcpy(csv_add_cell(csv, length), text, length);
    }
}

static void add_whole(struct csv *csv, int64_t number)
{
    char digits[24], *first = digits + sizeof digits;
    uint64_t rest = (uint64_t)llabs(number);
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--first = '-';
    const size_t length = (size_t)(digits + sizeof digits - first);
    memcpy(csv_add_cell(csv, length), first, length);
}

void csv_add_number(struct csv *csv, double number, int32_t digits)
{
    if (!isfinite(number)) {
        csv_add_cell(csv, 0);
    } else if (is_whole(number)) {
        add_whole(csv, (int64_t)number);
    } else {
        if (number != csv->fraction || digits != csv->digits)
            snprintf(csv->written, sizeof csv->written, "%.*g", digits, number);
        csv->fraction = number;
        csv->digits = digits;
        const size_t length = strlen(csv->written);
        memcpy(csv_add_cell(csv, length), csv->written, length);
    }
}

void csv_keep_head(struct csv *csv)
{
    csv->head.length = 0;
    text_add_bytes(&csv->head, csv->pending.data + csv->line_start,
                   csv->pending.length - csv->line_start - 1);
}

void csv_repeat_head(struct csv *csv)
{
    memcpy(csv_add_cell(csv, csv->head.length), csv->head.data, csv->head.length);
}

static void flush(struct csv *csv)
{
    if (csv->pending.length)
        fwrite(csv->pending.data, 1, csv->pending.length, csv->stream);
    csv->pending.length = 0;
}

void csv_end_line(struct csv *csv)
{
    csv->pending.data[csv->pending.length - 1] = '\r';
    *csv_add_cell(csv, 0) = '\n';
    if (csv->pending.length > FLUSH_AT)
        flush(csv);
    csv->line_start = csv->pending.length;
}

void csv_finish(struct csv *csv)
{
    flush(csv);
    free(text_take(&csv->pending));
    free(csv->head.data);
}
