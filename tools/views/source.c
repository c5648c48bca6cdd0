#include "tools/views/source.h"

#include "tools/support/files.h"
#include "tools/views/grid.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { CONTEXT_LINES = 3, CELL = 10, MOST_COLUMNS = 4 };

struct annotator {
    const struct page *page;
    const struct code_search *search;
    struct query *query;
    struct index_set columns;
};

static void print_line(struct annotator *annotator, const char *path, uint64_t position,
                       const char *text)
{
    const struct query_row *row = code_search_row(annotator->search, path, position);
    for (size_t i = 0; i < annotator->columns.count; i++) {
        if (!row)
            fprintf(annotator->page->stream, "%*s", CELL, "");
        else
            print_value(annotator->page, annotator->query, row,
                        &query_quantities(annotator->query)->items[annotator->columns.items[i]],
                        CELL);
    }
    char *spaced = must_strdup(text);
    for (char *tab = spaced; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    char *safe = printable(spaced);
    fprintf(annotator->page->stream, " %s\n", safe);
    free(safe);
    free(spaced);
}

static void print_lines(struct annotator *annotator, const struct stretch *stretch)
{
    struct error error;
    struct stat status;
    char *text = stretch->path[0] ? read_text_file(stretch->path, &error) : NULL, *rest = text;
    if (!text)
        print_wrapped(annotator->page, 0, 2, "No source: %s",
                      stretch->path[0]
                          ? error.text
                          : "there is no line information; compile with -g, or use --asm");
    else if (stat(stretch->path, &status) == 0 &&
             (double)status.st_mtime >
                 results_summary(query_results(annotator->query))->members[0].record.started)
        print_wrapped(annotator->page, 0, 2,
                      "This file has changed since the run, so its lines may have moved.");
    for (uint64_t number = 1; number <= stretch->last + CONTEXT_LINES; number++) {
        const char *line = next_line(&rest);
        char *numbered = must_format("%5" PRIu64 "  %s", number, line ? line : "");
        if (number + CONTEXT_LINES >= stretch->first && (line || number <= stretch->last))
            print_line(annotator, stretch->path, number, numbered);
        free(numbered);
    }
    free(text);
}

static bool print_instructions(struct annotator *annotator, const struct stretch *stretch,
                               struct error *error)
{
    const char *problem = stretch->problem;
    if (problem)
        return fail(error, "%.*s, so its instructions cannot be shown",
                    (int)(strrchr(problem, ',') - problem), problem);
    char *start = must_format("--start-address=%" PRIu64, stretch->first),
         *stop = must_format("--stop-address=%" PRIu64, stretch->last);
    char *listing = program_output((char *[]){"objdump", "-d", "-l", "-C", "--no-show-raw-insn",
                                              start, stop, "--", stretch->path, NULL},
                                   -1);
    const bool ok = listing != NULL;
    for (char *rest = listing, *line; (line = next_line(&rest));) {
        char *end;
        const uint64_t address = strtoull(line, &end, 16);
        if (line[0] == ' ' && *end == ':')
            print_line(annotator, stretch->path, address, line);
        else if (line[0] == '/' && !strstr(line, "file format"))
            print_line(annotator, "", 0, path_basename(line));
    }
    free(listing);
    free(start);
    free(stop);
    return ok || fail(error, "objdump did not run; install binutils");
}

static void choose_columns(struct annotator *annotator)
{
    struct query *query = annotator->query;
    const struct quantities *quantities = query_quantities(query);
    for (size_t i = 0; i < quantities->count && annotator->columns.count < MOST_COLUMNS; i++) {
        if (!(quantities->items[i].tags & TAG_SRCASM) ||
            query_value(query, query_rows(query), &quantities->items[i]).quality ==
                QUALITY_UNAVAILABLE)
            continue;
        index_set_add(&annotator->columns, i);
        print_wrapped(annotator->page, 0, 2, "Column %zu: %s", annotator->columns.count,
                      quantities->items[i].name);
    }
}

bool print_source(const struct page *page, struct results *results,
                  const struct query_request *request, const char *function, bool as_instructions,
                  struct error *error)
{
    struct code_search *search =
        code_search_open(results, request, function, as_instructions, error);
    if (!search)
        return false;
    struct annotator annotator = {page, search, code_search_query(search), {0}};
    choose_columns(&annotator);
    size_t count;
    const struct stretch *stretches = code_search_stretches(search, &count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        print_heading(page, stretches[i].path[0] ? stretches[i].path : function);
        if (as_instructions)
            ok = print_instructions(&annotator, &stretches[i], error);
        else
            print_lines(&annotator, &stretches[i]);
    }
    if (ok)
        print_legend(page);
    free(annotator.columns.items);
    code_search_close(search);
    return ok;
}
