/* What all parts of the page share while its data is gathered, and the forms that values take. */
#ifndef INST_TOOLS_VIEWS_HTML_SHEET_H
#define INST_TOOLS_VIEWS_HTML_SHEET_H

#include "tools/query/query.h"

#include <jansson.h>

enum { MOST_GROUPS = 256 };

struct sheet {
    struct query *query; /* of the job's regions */
    struct rank_groups groups;
    struct index_set regions;     /* the program, and then the costliest first */
    size_t *shown_as;             /* by region: itself, or the nearest around it that is shown */
    size_t region_count;          /* of which `regions` are the costliest */
    struct quantities quantities; /* those that have values */
    size_t breakdown_room;        /* in bytes */
    struct dict note_index;
    json_t *notes;
};

void sheet_open(struct sheet *sheet, struct query *query);
void sheet_clear(struct sheet *sheet);

/* Like query_value(), but own times become shares of `whole` seconds. */
struct value sheet_value(const struct sheet *sheet, const struct query_row *row,
                         const struct quantity *quantity, double whole);

/* A cell is its number, or with more to say [number, marks, position among the notes, standard
 * error]. The marks are ~ for an estimate, ? for a doubt and * for an issue. */
json_t *cell_to_json(struct sheet *sheet, struct query *query, const struct query_row *row,
                     const struct quantity *quantity, struct value value);
/* The short form, for long series: the marks and then four digits, or nothing. */
void text_add_cell(struct text *text, struct query *query, const struct query_row *row,
                   const struct quantity *quantity, struct value value);
void text_add_digits(struct text *text, double number);

/* Opens another table, which fills in the breakdown. If it cannot be had, `*absence` says why. */
struct query *sheet_query(const struct sheet *sheet, struct query_request request,
                          struct breakdown *breakdown, json_t **absence);
/* Packs the named numbers as "row,region,group,NUMBER...;" and clears the breakdown. `rows` is by
 * key, as breakdown_move() takes it. Ranks are given up if that would take over half of the
 * room that is left. */
json_t *breakdown_to_json(struct sheet *sheet, struct breakdown *breakdown, const size_t *rows,
                          const struct strings *names);
/* The keys after the first, by falling value. The caller frees them. */
size_t *keys_by_value(struct query *query, const struct quantity *quantity);
/* Takes the remarks over. */
json_t *remarks_to_json(struct strings *remarks);
/* Cut to a length that a person would read. */
json_t *name_to_json(const char *name);

#endif
