/* A part's declared tables in HDF5. Each is a group in `tables`, with the datasets `columns`,
 * `keys` and `values`. */
#ifndef INST_TOOLS_STORE_TABLE_STORE_H
#define INST_TOOLS_STORE_TABLE_STORE_H

#include "tools/store/dataset.h"
#include "tools/store/part.h"

/* `group` is the part's. One of format 1 has no tables, not even an empty list. */
bool tables_are_stored(hid_t group);
bool tables_write(hid_t group, const struct part *part);
bool tables_read(hid_t group, struct part *part);
/* Only those that have one of these names, which have spaces between; and no labels. */
bool tables_read_some(hid_t group, struct part *part, const char *names);

#endif
