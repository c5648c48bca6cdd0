#include "tools/views/compare/study_text.h"

#include "tools/views/compare/sheets.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_REGIONS = 10, LEAST_NAME = 31, DEEPEST_INDENT = 6, GAP = 2, TREND_WIDTH = 12 };
enum { BAR_HEIGHTS = 8 };

/* The bars span at least this share of the largest time, so that noise does not look like much. */
#define LEAST_SPAN 0.3

/* A bar for each run, or for the mean of several. */
static void print_trend(const struct page *page, const struct history *history, size_t region)
{
    static const char *const bars[BAR_HEIGHTS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t runs = history->comparison->run_count,
                 width = runs < TREND_WIDTH ? runs : TREND_WIDTH;
    double sums[TREND_WIDTH] = {0}, counts[TREND_WIDTH] = {0}, least = INFINITY, most = 0;
    for (size_t run = 0; run < runs; run++) {
        const struct reading time = history_time(history, run, region);
        if (time.quality < QUALITY_PARTIAL) {
            sums[run * width / runs] += time.number;
            counts[run * width / runs]++;
        }
    }
    for (size_t i = 0; i < width; i++) {
        least = fmin(least, sums[i] / counts[i]);
        most = fmax(most, sums[i] / counts[i]);
    }
    const double span = fmax(most - least, LEAST_SPAN * most);
    fprintf(page->stream, "%*s", GAP, "");
    for (size_t i = 0; i < width; i++) {
        const double height = span > 0 ? (sums[i] / counts[i] - least) / span : 0;
        fputs(counts[i] > 0 ? bars[lrint(height * (BAR_HEIGHTS - 1))] : "·", page->stream);
    }
}

static size_t indent_of(const struct sheet_row *row)
{
    return 2 * (row->depth < DEEPEST_INDENT ? row->depth : DEEPEST_INDENT);
}

static size_t column_width(const struct sheet *sheet, size_t column)
{
    size_t width = strlen(sheet->headings.items[column + 1]);
    for (size_t i = 0; i < sheet->row_count; i++) {
        const size_t needed = strlen(sheet->rows[i].cells.items[column]);
        width = needed > width ? needed : width;
    }
    return GAP + width;
}

static size_t name_width(const struct sheet *sheet, size_t room)
{
    size_t width = strlen(sheet->headings.items[0]);
    for (size_t i = 0; i < sheet->row_count; i++) {
        char *safe = printable(sheet->rows[i].name);
        const size_t needed = indent_of(&sheet->rows[i]) + display_width(safe);
        width = needed > width ? needed : width;
        free(safe);
    }
    return width < room ? width : room;
}

/* As many columns as fit, from `first` on. Returns the next. */
static size_t print_columns(const struct page *page, const struct study *study,
                            const struct sheet *sheet, size_t first)
{
    const size_t columns = sheet->headings.count - 1;
    size_t *widths = must_alloc(columns, sizeof *widths), end = first,
           room = page->width - (sheet->has_trends ? GAP + TREND_WIDTH : 0);
    const size_t least_name = sheet->has_trends ? 0 : name_width(sheet, LEAST_NAME);
    for (; end < columns; room -= widths[end++]) {
        widths[end] = column_width(sheet, end);
        if (end > first && widths[end] + least_name > room)
            break;
    }
    room = name_width(sheet, room);
    print_fitted(page, sheet->headings.items[0], room);
    for (size_t k = first; k < end; k++)
        fprintf(page->stream, "%*s", (int)widths[k], sheet->headings.items[k + 1]);
    fputs(sheet->has_trends ? "  trend\n" : "\n", page->stream);
    for (const struct sheet_row *row = sheet->rows; row < sheet->rows + sheet->row_count; row++) {
        page_style(page, row->is_named ? STYLE_BOLD : STYLE_PLAIN);
        fprintf(page->stream, "%*s", (int)indent_of(row), "");
        print_fitted(page, row->name, room - indent_of(row));
        for (size_t k = first; k < end; k++)
            fprintf(page->stream, "%*s", (int)widths[k], row->cells.items[k]);
        if (sheet->has_trends)
            print_trend(page, study->history, row->region);
        page_style(page, STYLE_PLAIN);
        fputc('\n', page->stream);
    }
    free(widths);
    return end;
}

static void print_sheet(const struct page *page, const struct study *study,
                        const struct sheet *sheet)
{
    print_heading(page, sheet->title);
    for (size_t next = 0; next + 1 < sheet->headings.count;) {
        fputs(next ? "\n" : "", page->stream);
        next = print_columns(page, study, sheet, next);
    }
    if (sheet->left_out)
        fprintf(page->stream, "and %zu more; see --top\n", sheet->left_out);
    if (sheet->has_trends)
        print_wrapped(page, 0, 0, "%s", sheet->explanation);
}

void print_study(const struct page *page, const struct study *study)
{
    page_style(page, STYLE_BOLD);
    print_wrapped(page, 0, 2, "%s", study->title);
    page_style(page, STYLE_PLAIN);
    print_wrapped(page, 0, 0, "%s", study->method);
    for (size_t i = 0; i < study->comparison->notes.count; i++)
        print_wrapped(page, 0, 2, "%s", study->comparison->notes.items[i]);
    print_heading(page, "Findings");
    for (size_t i = 0; i < study->conclusions.count; i++)
        print_wrapped(page, 0, 2, "%s", study->conclusions.items[i]);
    struct sheets sheets = sheets_of(study, page->listing.top, DEFAULT_REGIONS);
    for (size_t i = 0; i < sheets.count; i++)
        if (sheets.items[i].row_count)
            print_sheet(page, study, &sheets.items[i]);
    fputs(sheets.legend[0] ? "\n" : "", page->stream);
    print_wrapped(page, 0, 0, "%s", sheets.legend);
    sheets_clear(&sheets);
    for (size_t i = 0; i < study->gate.count; i++) {
        if (study->gate.verdicts[i].outcome == OUTCOME_UNCHECKED)
            continue;
        fputc('\n', page->stream);
        print_wrapped(page, 0, 2, "%s", study->gate.verdicts[i].text);
    }
}
