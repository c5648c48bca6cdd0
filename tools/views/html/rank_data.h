/* The page's values by group of ranks, by node and by thread, from one scan of the ranks.
 *
 * A plane is one quantity of one region over the bins, as short cells joined by commas, or as one
 * cell if all are alike. Planes are added by quantity and then by region until the room is used. */
#ifndef INST_TOOLS_VIEWS_HTML_RANK_DATA_H
#define INST_TOOLS_VIEWS_HTML_RANK_DATA_H

#include "tools/views/html/sheet.h"

/* Adds the groups, nodes and planes, the split of time, and where threads were at the end. The
 * planes take about `room` bytes at most. */
void add_rank_data(struct sheet *sheet, json_t *data, size_t room);

#endif
