#include "tools/views/grid.h"

#include "tools/query/keys.h"
#include "tools/query/shares.h"
#include "tools/query/waiting.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CELL = 11, LEAST_LABEL = 32, DEEPEST_INDENT = 10 };
#define ROUGH 0.1
#define LEAST_SHARE 5e-4 /* that does not print as 0.0% */

static const struct {
    char mark;
    const char *meaning;
} marks[] = {{'*', "past its threshold"}, {'~', "estimated"},
             {'?', "doubtful"},           {'#', "error over 10%"},
             {'!', "too short to trust"}, {'+', "beside the main thread"}};
static bool marks_used[COUNT_OF(marks)];

static char use_mark(char mark)
{
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        marks_used[i] |= marks[i].mark == mark;
    return mark;
}

void print_legend(const struct page *page)
{
    size_t column = 0;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (!marks_used[i])
            continue;
        const size_t width = strlen(marks[i].meaning) + 2;
        const bool fits = column && column + 3 + width <= page->width;
        fprintf(page->stream, "%s%c %s", fits ? "   " : "\n", marks[i].mark, marks[i].meaning);
        column = fits ? column + 3 + width : width;
    }
    if (column)
        fputc('\n', page->stream);
    memset(marks_used, 0, sizeof marks_used);
}

void grid_add_row(struct grid *grid, const struct query_row *row, char *label, size_t depth)
{
    *APPEND(grid->lines, grid->count) =
        (struct grid_line){row, label, depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT};
}

void grid_clear(struct grid *grid)
{
    for (size_t i = 0; i < grid->count; i++)
        free(grid->lines[i].label);
    free(grid->lines);
    *grid = (struct grid){0};
}

char *key_label(const struct query *query, size_t key)
{
    return must_strdup(query_label(query, key));
}

void print_value(const struct page *page, struct query *query, const struct query_row *row,
                 const struct quantity *quantity, size_t width)
{
    const struct value value = query_value(query, row, quantity);
    const bool is_there = value.quality != QUALITY_UNAVAILABLE;
    const bool is_flagged = quantity->metric && query_is_flagged(query, row, quantity->metric);
    const bool is_estimate =
        is_there && (value.quality == QUALITY_ESTIMATED || value.coverage < 1 || value.error > 0);
    const struct figure figure = figure_of(value.number, quantity->unit);
    const size_t length = strlen(figure.text) + is_estimate + 1;
    fprintf(page->stream, "%*s", (int)(length < width ? width - length : 1), "");
    if (is_flagged || !is_there)
        page_style(page, is_flagged ? STYLE_ISSUE : STYLE_FAINT);
    if (is_estimate)
        fputc(use_mark('~'), page->stream);
    fprintf(page->stream, "%s%c", figure.text,
            is_there && value.note_kind >= NOTE_DOUBT                             ? use_mark('?')
            : is_there && !is_flagged && value.error > ROUGH * fabs(value.number) ? use_mark('#')
            : is_flagged                                                          ? use_mark('*')
                                                                                  : ' ');
    if (is_flagged || !is_there)
        page_style(page, STYLE_PLAIN);
}

void print_estimate(const struct page *page, double number, const char *unit, size_t width)
{
    const struct figure figure = figure_of(number, unit);
    fprintf(page->stream, "%*c%s", (int)width - (int)strlen(figure.text),
            isnan(number) ? ' ' : use_mark('~'), figure.text);
}

static void print_label(const struct page *page, const struct grid_line *line, size_t width)
{
    const size_t indent = line->depth < 5 ? 2 * line->depth : 4 + line->depth;
    fprintf(page->stream, "%*s", (int)indent, "");
    print_fitted(page, line->label, width - indent);
}

static size_t label_width(const struct grid *grid, size_t most)
{
    size_t width = strlen("function ");
    for (size_t i = 0; i < grid->count; i++) {
        char *safe = printable(grid->lines[i].label);
        const size_t needed = display_width(safe) + 2 * grid->lines[i].depth;
        width = needed > width ? needed : width;
        free(safe);
    }
    return width < most ? width : most;
}

static struct figure measure_figure(const struct query *query, const struct query_row *row,
                                    enum measure measure)
{
    return figure_of(query_measure(query, row, measure), quantity_of_measure(measure).unit);
}

static void print_share(const struct page *page, struct share share, bool is_too_short,
                        bool has_waits)
{
    fprintf(page->stream, " %6s%c", figure_of(share.all, "fraction").text,
            share.is_beside ? use_mark('+')
            : is_too_short  ? use_mark('!')
                            : ' ');
    if (has_waits)
        fprintf(page->stream, "%7s",
                share.waiting > 0 ? figure_of(share.waiting, "fraction").text : "-");
}

/* What the job's lines leave out, so that the column adds up. */
static void print_rest(const struct page *page, const struct query *query, const struct grid *grid,
                       size_t width, bool has_waits)
{
    const double whole = shares_whole(query, query_rows(query));
    bool *is_shown = must_alloc(query_keys(query)->count, sizeof *is_shown);
    struct share rest = {0};
    for (size_t i = 0; i < grid->count; i++)
        is_shown[grid->lines[i].row->key] = true;
    for (size_t key = 0; key < query_keys(query)->count; key++) {
        const struct share share = share_of(query, &query_rows(query)[key], whole);
        if (!is_shown[key] && !share.is_beside) {
            rest.all += share.all;
            rest.waiting += share.waiting;
        }
    }
    free(is_shown);
    if (rest.all >= LEAST_SHARE) {
        fprintf(page->stream, "%-*s %6s %8s", (int)width, "the rest", "", "");
        print_share(page, rest, false, has_waits);
        fputc('\n', page->stream);
    }
}

/* Whoever spends longest in an MPI call is the victim; the worst is the one that it waits for. */
static void print_ranks(const struct page *page, const struct query *query,
                        const struct query_row *row)
{
    const int32_t worst = !region_communicates(&query_keys(query)->items[row->key])
                              ? query_marks(query, row).slowest_rank
                          : row == &query_rows(query)[row->key]
                              ? region_culprit(results_summary(query_results(query)), row->key)
                              : -1;
    fprintf(page->stream, worst < 0 ? " %8s     -" : " %8s %5d",
            measure_figure(query, row, MEASURE_MIN_RANK_TIME).text, worst);
}

void print_time_grid(const struct page *page, const struct query *query, const struct grid *grid)
{
    const struct query_row *job = query_rows(query);
    if (!grid->count || isnan(query_measure(query, job, MEASURE_TIME)))
        return;
    const struct query_row *root = grid->is_tree ? grid->lines[0].row : job;
    const double whole = shares_whole(query, root);
    const bool has_waits = query_measure(query, job, MEASURE_WAIT_TIME) > 0,
               has_ranks =
                   grid->lines[0].row->nodes && query_measure(query, job, MEASURE_RANKS) > 1;
    const size_t width =
        label_width(grid, page->width - 24 - (has_waits ? 7 : 0) - (has_ranks ? 15 : 0));
    page_style(page, STYLE_FAINT);
    fprintf(page->stream, "%-*s %6s %8s %6s%s%s\n", (int)width, "region", "calls", "time", "share",
            has_waits ? " waiting" : "",
            has_ranks ? has_waits ? " min rank worst" : "  min rank worst" : "");
    page_style(page, STYLE_PLAIN);
    for (const struct grid_line *line = grid->lines; line < grid->lines + grid->count; line++) {
        const struct query_row *row = line->row;
        print_label(page, line, width);
        fprintf(page->stream, " %6s %8s", measure_figure(query, row, MEASURE_CALLS).text,
                measure_figure(query, row, MEASURE_TIME).text);
        print_share(page, share_of(query, row, whole), query_is_too_short(query, row), has_waits);
        if (has_ranks)
            print_ranks(page, query, row);
        fputc('\n', page->stream);
    }
    if (root == job)
        print_rest(page, query, grid, width, has_waits);
}

bool is_folded_away(const struct page *page, struct query *query, size_t line)
{
    const struct view_line *lines = query_outline(query)->lines;
    for (size_t above = line, depth = lines[line].depth;
         !page->listing.expand && depth && above-- > 0;) {
        if (lines[above].depth >= depth)
            continue;
        depth = lines[above].depth;
        if ((lines[above].tags & TAG_COLLAPSED) &&
            !(lines[above].metric &&
              query_is_flagged(query, query_rows(query), lines[above].metric)))
            return true;
    }
    return false;
}

/* A heading is broken into lines that fit a cell, at spaces and punctuation where it can be. */
static void break_heading(const struct quantity *quantity, struct strings *lines)
{
    const struct strings *aliases =
        quantity->metric ? &quantity->metric->naming.aliases : &(struct strings){0};
    const bool has_shorter = aliases->count && quantity->metric->naming.shipped &&
                             strlen(aliases->items[0]) < strlen(quantity->name);
    char *heading = printable(has_shorter ? aliases->items[0] : quantity->name);
    for (const char *at = heading; *at;) {
        size_t length = strnlen(at, CELL - 1);
        for (size_t end = length; at[length] && end > 2; end--) {
            if (at[end] == ' ' || strchr("._:-", at[end - 1])) {
                length = end;
                break;
            }
        }
        while ((at[length] & 0xc0) == 0x80)
            length--;
        char *line = must_strndup(at, length);
        strings_add(lines, line);
        free(line);
        at += length + strspn(at + length, " ");
    }
    free(heading);
}

/* Rows of samples are modules, functions or lines. */
static const char *row_word(const struct query *query, const struct grid *grid)
{
    return query_is_sampled(query)
               ? kind_names[query_keys(query)->items[grid->lines[0].row->key].kind]
               : "region";
}

static void print_table(const struct page *page, struct query *query, const struct grid *grid,
                        const size_t *columns, size_t count)
{
    const size_t width = label_width(grid, page->width - count * CELL);
    struct strings *headings = must_alloc(count, sizeof *headings);
    size_t height = 0;
    for (size_t i = 0; i < count; i++) {
        break_heading(&query_quantities(query)->items[columns[i]], &headings[i]);
        height = headings[i].count > height ? headings[i].count : height;
    }
    fputc('\n', page->stream);
    page_style(page, STYLE_FAINT);
    for (size_t left = height; left > 0; left--) {
        fprintf(page->stream, "%-*s", (int)width - 1, left == 1 ? row_word(query, grid) : "");
        for (size_t i = 0; i < count; i++) {
            const char *word =
                left <= headings[i].count ? headings[i].items[headings[i].count - left] : "";
            fprintf(page->stream, "%*s%s", (int)(CELL - display_width(word)), "", word);
        }
        fputc('\n', page->stream);
    }
    page_style(page, STYLE_PLAIN);
    for (const struct grid_line *line = grid->lines; line < grid->lines + grid->count; line++) {
        print_label(page, line, width);
        for (size_t i = 0; i < count; i++)
            print_value(page, query, line->row, &query_quantities(query)->items[columns[i]], CELL);
        fputc('\n', page->stream);
    }
    for (size_t i = 0; i < count; i++)
        strings_clear(&headings[i]);
    free(headings);
}

static bool is_in_grid(const struct page *page, struct query *query, const struct grid *grid,
                       const struct quantity *quantity, uint32_t tag, bool events)
{
    if (quantity->metric
            ? !(quantity->tags & tag)
            : !events || !(quantity->was_requested ||
                           (!quantity->event && (quantity->tags & tag) && grid->is_tree)))
        return false;
    for (size_t line = 0; quantity->metric && line < query_outline(query)->count; line++)
        if (query_outline(query)->lines[line].metric == quantity->metric &&
            is_folded_away(page, query, line))
            return false;
    /* A measure that no region has any of would be a column of gaps. */
    const bool is_measure = quantity_is_measure(quantity);
    for (size_t i = 0; i < grid->count; i++) {
        const struct value value = query_value(query, grid->lines[i].row, quantity);
        if (value.quality != QUALITY_UNAVAILABLE &&
            (!is_measure ||
             (value.number != 0 &&
              query_keys(query)->items[grid->lines[i].row->key].kind != KIND_PROGRAM)))
            return true;
    }
    return false;
}

void print_metric_grid(const struct page *page, struct query *query, const struct grid *grid,
                       uint32_t tag, bool events, size_t most_tables)
{
    const struct quantities *quantities = query_quantities(query);
    struct index_set columns = {0};
    for (size_t i = 0; i < quantities->count; i++)
        if (!quantity_is_measure(&quantities->items[i]) &&
            is_in_grid(page, query, grid, &quantities->items[i], tag, events))
            index_set_add(&columns, i);
    for (size_t i = 0; i < quantities->count; i++)
        if (quantity_is_measure(&quantities->items[i]) &&
            is_in_grid(page, query, grid, &quantities->items[i], tag, events))
            index_set_add(&columns, i);
    const size_t per_table = (page->width - label_width(grid, LEAST_LABEL)) / CELL;
    for (size_t first = 0; first < columns.count && most_tables-- > 0; first += per_table)
        print_table(page, query, grid, columns.items + first,
                    columns.count - first < per_table ? columns.count - first : per_table);
    free(columns.items);
}
