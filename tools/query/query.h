/* A query puts a request to one table of one launch.
 *
 * It has keys, which say what its rows are about, and quantities, which each row has a value of. A
 * value is asked for with its row and comes with its quality, so the order of asking does not
 * matter. The job's rows are at hand; groups.h streams those of nodes, ranks and threads, and
 * findings.h searches the job's for what holds it back. Nothing here prints. */
#ifndef INST_TOOLS_QUERY_QUERY_H
#define INST_TOOLS_QUERY_QUERY_H

#include "tools/query/quantities.h"

struct query;

/* The results must outlive the query. Fails if the table cannot be had, a definition is wrong, or
 * the request names something unknown. */
struct query *query_open(struct results *results, const struct query_request *request,
                         struct error *error);
void query_close(struct query *query);

/* What these return belongs to the query. */
struct results *query_results(const struct query *query);
const struct query_request *query_request(const struct query *query);
const struct definitions *query_definitions(const struct query *query);
const struct regions *query_keys(const struct query *query);
/* The key's name as it is shown to people. */
const char *query_label(const struct query *query, size_t key);
const struct index_set *query_children(const struct query *query, size_t key);
const struct quantities *query_quantities(const struct query *query);
/* The metrics under their headings, without the optional ones that this run lacks. */
const struct view *query_outline(const struct query *query);
/* The architecture whose analyses apply. */
const char *query_arch(const struct query *query);
/* The job's rows, by key. The first is the whole program's. */
const struct query_row *query_rows(const struct query *query);

/* Whether the request's filter lets the key through. */
bool query_wants(const struct query *query, size_t key);
/* Whether its counts are estimated from samples. */
bool query_is_sampled(const struct query *query);
/* Whether its keys are files, intervals or the like, and what one of them is about. */
bool query_has_places(const struct query *query);
struct key_place query_place(const struct query *query, size_t key);
/* NULL if there is none. */
const struct quantity *query_find_quantity(const struct query *query, const char *name);
/* The first event that did not fail to be collected, or NULL. */
const struct quantity *query_first_event(const struct query *query);
/* A formula's constant, or NaN. */
double query_constant(const struct query *query, const char *name);

/* The quantity need not be a listed one. A value's note lasts as long as the query. */
struct value query_value(struct query *query, const struct query_row *row,
                         const struct quantity *quantity);
struct value query_metric(struct query *query, const struct query_row *row,
                          const struct metric *metric);
/* Only the number, or NaN. */
double query_measure(const struct query *query, const struct query_row *row, enum measure measure);
/* Whether the metric is past its threshold, and the seconds that this costs. */
bool query_is_flagged(struct query *query, const struct query_row *row,
                      const struct metric *metric);
double query_stake(struct query *query, const struct query_row *row, const struct metric *metric);
/* A condition in the metric's evidence. */
bool query_holds(struct query *query, const struct query_row *row, const struct metric *metric,
                 const struct expr *condition);
struct marks query_marks(const struct query *query, const struct query_row *row);
/* Whether measuring disturbs the row's region. */
bool query_is_too_short(const struct query *query, const struct query_row *row);

struct sampling {
    double samples, period; /* the period is NaN for an event that was not sampled */
};
/* For a sampled query only. */
struct sampling query_sampling(const struct query *query, const struct query_row *row,
                               const struct quantity *event);

/* What a key did outside its children, given a group's `rows`. It is valid until the next call.
 * False if the table's keys do not include their children. */
bool query_self_row(struct query *query, const struct query_row *rows, size_t key,
                    struct query_row *self);
/* Orders `keys` by their value in a group's `rows`, largest first; without a quantity, by name. */
void query_sort(struct query *query, const struct query_row *rows, const struct quantity *quantity,
                size_t *keys, size_t count);

/* Visits every rank. The table must be one that can be grouped by thread. */
void query_scan(struct query *query, rank_rows_visitor visit, void *context);

/* For this folder's own use. */
struct query_table *query_table(const struct query *query);

#endif
