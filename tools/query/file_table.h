/* The table of files: the time, calls and bytes of each, summed over the ranks that gave it that
 * name. A name that ends in a slash is a folder, and stands for the files below it that have no key
 * of their own. The keys are flat, below that of all files together. */
#ifndef INST_TOOLS_QUERY_FILE_TABLE_H
#define INST_TOOLS_QUERY_FILE_TABLE_H

#include "tools/query/table.h"

/* It fails to open if the run did not record files, or the request asks for a region. */
extern const struct table_type table_of_files;

#endif
