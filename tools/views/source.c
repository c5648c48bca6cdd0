/* inst report --source: a sampled function's lines or instructions, annotated. */
#include "support/names.h"
#include "tools/files.h"
#include "tools/views/grid.h"
#include "tools/views/sampled.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { CONTEXT_LINES = 3, CELL = 10, MOST_COLUMNS = 4 };

/* A stretch of one source file, or one function's machine code. */
struct stretch {
    char *path, *build_id;
    uint64_t first, last;
};

struct search {
    const char *function;
    bool assembly;
    struct symbols *symbols;
    struct stretch *stretches;
    size_t count;
    struct strings functions; /* all that were seen, for a suggestion */
};

/* gfortran calls a procedure `name_`, or `__module_MOD_name`. */
static bool is_fortran_for(const char *symbol, const char *wanted)
{
    const char *in_module = starts_with(symbol, "__") ? strstr(symbol, "_MOD_") : NULL;
    const size_t length = strlen(wanted);
    return in_module
               ? strcasecmp(in_module + strlen("_MOD_"), wanted) == 0
               : strncasecmp(symbol, wanted, length) == 0 && strcmp(symbol + length, "_") == 0;
}

static bool is_named(const char *name, const char *wanted)
{
    char *bare = without_parameters(name);
    /* Outlined regions and the compiler's clones count as their function. */
    const bool is_whole = strcmp(bare, wanted) == 0;
    bare[strcspn(bare, ".")] = '\0';
    const char *unqualified = strrchr(bare, ':');
    const bool matches = is_whole || strcmp(name, wanted) == 0 || strcmp(bare, wanted) == 0 ||
                         (unqualified && strcmp(unqualified + 1, wanted) == 0) ||
                         is_fortran_for(bare, wanted);
    free(bare);
    return matches;
}

static void add_stretch(struct search *search, const char *path, const char *build_id,
                        uint64_t first, uint64_t last)
{
    for (struct stretch *known = search->stretches; known < search->stretches + search->count;
         known++) {
        if (strcmp(known->path, path) != 0 || (search->assembly && known->first != first))
            continue;
        known->first = first < known->first ? first : known->first;
        known->last = last > known->last ? last : known->last;
        return;
    }
    *APPEND(search->stretches, search->count) =
        (struct stretch){must_strdup(path), must_strdup(build_id), first, last};
}

static char *row_name(const char *path, uint64_t position)
{
    return must_format("%s:%" PRIu64, path, position);
}

static char *name_site(void *context, const struct site *site, char **source)
{
    struct search *search = context;
    (void)source;
    if (search->functions.count < 2000)
        strings_add_once(&search->functions, site->function);
    /* Other functions' lines and instructions may be listed among these, so all get a row. */
    char *name =
        search->assembly ? row_name(site->module, site->offset) : row_name(site->file, site->line);
    if (!is_named(site->function, search->function) && !is_named(site->inlined, search->function))
        return name;
    uint64_t first = site->offset, end = site->offset + 1;
    if (search->assembly)
        module_function_range(symbols_module(search->symbols, site->module, site->build_id),
                              site->offset, &first, &end);
    if (search->assembly)
        add_stretch(search, site->module, site->build_id, first, end);
    else
        add_stretch(search, site->file, "", site->line, site->line);
    return name;
}

struct annotator {
    const struct page *page;
    struct study *study;
    struct dict rows;
    struct index_set columns;
};

static void print_line(struct annotator *annotator, const char *path, uint64_t position,
                       const char *text)
{
    char *name = row_name(path, position);
    const size_t row = dict_find_text(&annotator->rows, name);
    if (row != NO_INDEX)
        study_set_row(annotator->study, study_job_row(annotator->study, row));
    for (size_t i = 0; i < annotator->columns.count; i++) {
        if (row == NO_INDEX)
            fprintf(annotator->page->stream, "%*s", CELL, "");
        else
            print_value(annotator->page, annotator->study,
                        &annotator->study->quantities[annotator->columns.items[i]], CELL);
    }
    char *spaced = must_strdup(text);
    for (char *tab = spaced; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    char *safe = printable(spaced);
    fprintf(annotator->page->stream, " %s\n", safe);
    free(safe);
    free(spaced);
    free(name);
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
             (double)status.st_mtime > annotator->study->summary->members[0].record.started)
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

static bool print_instructions(struct annotator *annotator, const struct search *search,
                               const struct stretch *stretch, struct error *error)
{
    const char *problem =
        module_problem(symbols_module(search->symbols, stretch->path, stretch->build_id));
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
    struct study *study = annotator->study;
    study_set_row(study, study->whole);
    for (size_t i = 0; i < study->quantity_count && annotator->columns.count < MOST_COLUMNS; i++) {
        if (!(study->quantities[i].tags & TAG_SRCASM) ||
            study_value(study, &study->quantities[i]).quality == QUALITY_UNAVAILABLE)
            continue;
        index_set_add(&annotator->columns, i);
        print_wrapped(annotator->page, 0, 2, "Column %zu: %s", annotator->columns.count,
                      study->quantities[i].name);
    }
    for (size_t row = 1; row < study->summary->regions.count; row++)
        *dict_place_text(&annotator->rows, study->summary->regions.items[row].name) = row;
}

bool print_source(const struct page *page, const struct study *regions, struct error *error)
{
    struct search search = {.function = regions->options->source,
                            .assembly = regions->options->assembly,
                            .symbols = regions->inputs->symbols};
    struct annotator annotator = {
        .page = page, .study = sampled_study_by(regions, KIND_LINE, name_site, &search, error)};
    bool ok = annotator.study != NULL;
    if (ok && !search.count) {
        fail(error, "no samples fell in '%s'", search.function);
        ok = suggest_names(error, search.function, &search.functions);
    }
    if (ok)
        choose_columns(&annotator);
    for (struct stretch *stretch = search.stretches; stretch < search.stretches + search.count;
         stretch++) {
        if (ok)
            print_heading(page, stretch->path[0] ? stretch->path : search.function);
        if (ok && search.assembly)
            ok = print_instructions(&annotator, &search, stretch, error);
        else if (ok)
            print_lines(&annotator, stretch);
        free(stretch->path);
        free(stretch->build_id);
    }
    if (ok)
        print_legend(page);
    study_close(annotator.study);
    dict_clear(&annotator.rows);
    strings_clear(&search.functions);
    free(annotator.columns.items);
    free(search.stretches);
    return ok;
}
