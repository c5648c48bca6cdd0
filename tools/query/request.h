/* What a query is asked. */
#ifndef INST_TOOLS_QUERY_REQUEST_H
#define INST_TOOLS_QUERY_REQUEST_H

#include "metrics/request.h"

enum grouping { GROUP_BY_JOB, GROUP_BY_NODE, GROUP_BY_RANK, GROUP_BY_THREAD };

/* Everything in it is borrowed, and must outlive the query. Only `table` is needed. */
struct query_request {
    const struct table_type *table;
    const struct site_keying *keying; /* for a table whose rows are places in the code */
    enum grouping group_by;
    const char *region; /* the filter: a name, path or pattern, as keys_matching() takes it */
    /* Analyses, metrics, events and constants. If it names none, the run's own are taken. */
    struct request quantities;
    struct strings definition_files;
    struct breakdown *breakdown; /* filled in on opening, by a table that cannot be grouped */
};

#endif
