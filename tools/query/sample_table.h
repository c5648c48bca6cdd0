/* The table of samples. Each sampled instruction is given a key, such as its function, and the
 * samples that fell in the wanted regions are summed by key and event. The keys are flat, below the
 * program's. The table's notes compare each event's estimate with its exact count. */
#ifndef INST_TOOLS_QUERY_SAMPLE_TABLE_H
#define INST_TOOLS_QUERY_SAMPLE_TABLE_H

#include "tools/query/table.h"

struct site_keying {
    enum region_kind kind;
    /* The name of the site's key, and perhaps its `file:line`. The caller frees both. */
    char *(*name)(void *context, const struct site *site, char **source);
    void *context;
};
extern const struct site_keying by_module, by_function, by_line;

/* It needs a keying, and fails to open if nothing was sampled. */
extern const struct table_type table_of_samples;

/* The same request, put to the whole job's samples. */
struct query_request request_for_samples(const struct query_request *request,
                                         const struct site_keying *keying);

#endif
