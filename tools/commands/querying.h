/* From the command line to a query. */
#ifndef INST_TOOLS_COMMANDS_QUERYING_H
#define INST_TOOLS_COMMANDS_QUERYING_H

#include "tools/commands/cli.h"
#include "tools/query/query.h"

/* For the whole job's regions. It borrows from the options. */
struct query_request request_from_options(const struct options *options);
/* The launch that --launch names, else the only or newest real one. NO_INDEX if there is none. */
size_t pick_launch(const struct inputs *inputs, const struct options *options, struct error *error);

#endif
