#include "tools/views/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CELL = 11, LEAST_LABEL = 32, DEEPEST_INDENT = 10 };

static const struct {
    char mark;
    const char *meaning;
} marks[] = {{'*', "past its threshold"},
             {'~', "estimated"},
             {'?', "doubtful"},
             {'!', "too short to trust"}};
static bool marks_used[COUNT_OF(marks)];

static char use_mark(char mark)
{
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        marks_used[i] |= marks[i].mark == mark;
    return mark;
}

void print_legend(const struct page *page)
{
    struct text legend = {0};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (marks_used[i])
            text_addf(&legend, "%s%c %s", legend.length ? "   " : "", marks[i].mark,
                      marks[i].meaning);
    if (legend.length)
        fprintf(page->stream, "\n%s\n", legend.data);
    memset(marks_used, 0, sizeof marks_used);
    free(legend.data);
}

void grid_add_row(struct grid *grid, struct row_ref ref, char *label, size_t depth)
{
    *APPEND(grid->rows, grid->count) =
        (struct grid_row){ref, label, depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT};
}

void grid_clear(struct grid *grid)
{
    for (size_t i = 0; i < grid->count; i++)
        free(grid->rows[i].label);
    free(grid->rows);
    *grid = (struct grid){0};
}

char *region_label(const struct summary *summary, size_t index)
{
    const struct region *region = &summary->regions.items[index];
    const bool is_code =
        region->kind == KIND_OMP || region->kind == KIND_FUNCTION || region->kind == KIND_LINE;
    return is_code ? without_parameters(region->name) : must_strdup(region->name);
}

struct keyed {
    double key;
    const char *name;
    size_t region;
};

static int by_key(const void *left, const void *right)
{
    const struct keyed *a = left, *b = right;
    return a->key != b->key           ? ORDER_BY(b->key, a->key)
           : strcmp(a->name, b->name) ? strcmp(a->name, b->name)
                                      : ORDER_BY(a->region, b->region);
}

void sort_regions(struct study *study, const struct tally *tallies, const struct quantity *key,
                  size_t *regions, size_t count)
{
    struct keyed *keyed = must_alloc(count, sizeof *keyed);
    for (size_t i = 0; i < count; i++) {
        study_set_row(study, (struct row_ref){&tallies[regions[i]], regions[i], 0});
        const double number = key ? study_value(study, key).number : 0;
        keyed[i] = (struct keyed){isnan(number) ? -INFINITY : number,
                                  study->summary->regions.items[regions[i]].name, regions[i]};
    }
    qsort(keyed, count, sizeof *keyed, by_key);
    for (size_t i = 0; i < count; i++)
        regions[i] = keyed[i].region;
    free(keyed);
}

void print_value(const struct page *page, struct study *study, const struct quantity *quantity,
                 size_t width)
{
    const struct value value = study_value(study, quantity);
    const bool is_there = value.quality != QUALITY_UNAVAILABLE;
    const bool is_flagged = quantity->metric && study_is_flagged(study, quantity->metric);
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
            is_there && value.note_kind >= NOTE_DOUBT ? use_mark('?')
            : is_flagged                              ? use_mark('*')
                                                      : ' ');
    if (is_flagged || !is_there)
        page_style(page, STYLE_PLAIN);
}

static void print_label(const struct page *page, const struct grid_row *row, size_t width)
{
    const size_t indent = row->depth < 5 ? 2 * row->depth : 4 + row->depth;
    fprintf(page->stream, "%*s", (int)indent, "");
    print_fitted(page, row->label, width - indent);
}

static size_t label_width(const struct grid *grid, size_t most)
{
    size_t width = strlen("function ");
    for (size_t i = 0; i < grid->count; i++) {
        char *safe = printable(grid->rows[i].label);
        const size_t needed = display_width(safe) + 2 * grid->rows[i].depth;
        width = needed > width ? needed : width;
        free(safe);
    }
    return width < most ? width : most;
}

void print_time_grid(const struct page *page, struct study *study, const struct grid *grid)
{
    const double *run = study->whole.tally->measures;
    if (!grid->count || isnan(run[MEASURE_TIME]))
        return;
    const bool has_waits = run[MEASURE_WAIT_TIME] > 0,
               has_ranks = grid->rows[0].ref.nodes && run[MEASURE_RANKS] > 1;
    const size_t width =
        label_width(grid, page->width - 24 - (has_waits ? 7 : 0) - (has_ranks ? 15 : 0));
    page_style(page, STYLE_FAINT);
    fprintf(page->stream, "%-*s %6s %8s %6s%s%s\n", (int)width, "region", "calls", "time",
            grid->is_tree ? "self" : "share", has_waits ? "    wait" : "",
            has_ranks ? has_waits ? " min rank worst" : "  min rank worst" : "");
    page_style(page, STYLE_PLAIN);
    for (const struct grid_row *row = grid->rows; row < grid->rows + grid->count; row++) {
        const struct tally *tally = row->ref.tally;
        const double *measured = tally->measures;
        print_label(page, row, width);
        fprintf(page->stream, " %6s %8s %6s%c", figure_of(measured[MEASURE_CALLS], "calls").text,
                figure_of(measured[MEASURE_TIME], "s").text,
                figure_of(measured[MEASURE_SELF_TIME] / run[MEASURE_TIME], "fraction").text,
                tally_is_too_short(tally, row->ref.region) ? use_mark('!') : ' ');
        if (has_waits)
            fprintf(page->stream, " %6s",
                    measured[MEASURE_WAIT_TIME] > 0
                        ? figure_of(measured[MEASURE_WAIT_TIME] / measured[MEASURE_THREAD_TIME],
                                    "fraction")
                              .text
                        : "-");
        if (has_ranks)
            fprintf(page->stream, " %8s %5d", figure_of(measured[MEASURE_MIN_RANK_TIME], "s").text,
                    tally->marks.slowest_rank);
        fputc('\n', page->stream);
    }
}

bool is_folded_away(struct study *study, size_t line)
{
    const struct view_line *lines = study->view.lines;
    for (size_t above = line, depth = lines[line].depth;
         !study->options->expand && depth && above-- > 0;) {
        if (lines[above].depth >= depth)
            continue;
        depth = lines[above].depth;
        study_set_row(study, study->whole);
        if ((lines[above].tags & TAG_COLLAPSED) &&
            !(lines[above].metric && study_is_flagged(study, lines[above].metric)))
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
static const char *row_word(const struct study *study, const struct grid *grid)
{
    const struct summary *summary = study->summary;
    return study_is_of_samples(study)
               ? kind_names[summary->regions.items[grid->rows[0].ref.region].kind]
               : "region";
}

static void print_table(const struct page *page, struct study *study, const struct grid *grid,
                        const size_t *columns, size_t count)
{
    const size_t width = label_width(grid, page->width - count * CELL);
    struct strings *headings = must_alloc(count, sizeof *headings);
    size_t height = 0;
    for (size_t i = 0; i < count; i++) {
        break_heading(&study->quantities[columns[i]], &headings[i]);
        height = headings[i].count > height ? headings[i].count : height;
    }
    fputc('\n', page->stream);
    page_style(page, STYLE_FAINT);
    for (size_t left = height; left > 0; left--) {
        fprintf(page->stream, "%-*s", (int)width - 1, left == 1 ? row_word(study, grid) : "");
        for (size_t i = 0; i < count; i++) {
            const char *word =
                left <= headings[i].count ? headings[i].items[headings[i].count - left] : "";
            fprintf(page->stream, "%*s%s", (int)(CELL - display_width(word)), "", word);
        }
        fputc('\n', page->stream);
    }
    page_style(page, STYLE_PLAIN);
    for (const struct grid_row *row = grid->rows; row < grid->rows + grid->count; row++) {
        print_label(page, row, width);
        study_set_row(study, row->ref);
        for (size_t i = 0; i < count; i++)
            print_value(page, study, &study->quantities[columns[i]], CELL);
        fputc('\n', page->stream);
    }
    for (size_t i = 0; i < count; i++)
        strings_clear(&headings[i]);
    free(headings);
}

static bool is_in_grid(struct study *study, const struct grid *grid,
                       const struct quantity *quantity, uint32_t tag, bool events)
{
    if (quantity->metric ? !(quantity->tags & tag)
                         : !events || !(quantity->was_requested ||
                                        (quantity->measure == MEASURE_DECLARED && grid->is_tree)))
        return false;
    for (size_t line = 0; quantity->metric && line < study->view.count; line++)
        if (study->view.lines[line].metric == quantity->metric && is_folded_away(study, line))
            return false;
    for (size_t i = 0; i < grid->count; i++) {
        study_set_row(study, grid->rows[i].ref);
        if (study_value(study, quantity).quality != QUALITY_UNAVAILABLE)
            return true;
    }
    return false;
}

void print_metric_grid(const struct page *page, struct study *study, const struct grid *grid,
                       uint32_t tag, bool events, size_t most_tables)
{
    struct index_set columns = {0};
    for (size_t i = 0; i < study->quantity_count; i++)
        if (study->quantities[i].measure == MEASURE_COUNT &&
            is_in_grid(study, grid, &study->quantities[i], tag, events))
            index_set_add(&columns, i);
    for (size_t i = 0; i < study->quantity_count; i++)
        if (study->quantities[i].measure != MEASURE_COUNT &&
            is_in_grid(study, grid, &study->quantities[i], tag, events))
            index_set_add(&columns, i);
    const size_t per_table = (page->width - label_width(grid, LEAST_LABEL)) / CELL;
    for (size_t first = 0; first < columns.count && most_tables-- > 0; first += per_table)
        print_table(page, study, grid, columns.items + first,
                    columns.count - first < per_table ? columns.count - first : per_table);
    free(columns.items);
}
