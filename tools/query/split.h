/* Where a launch's time went, and the memory that it took. */
#ifndef INST_TOOLS_QUERY_SPLIT_H
#define INST_TOOLS_QUERY_SPLIT_H

#include "tools/query/query.h"

enum { SPLIT_PARTS = 7 };
extern const struct split_part {
    const char *measure, *label;
} split_parts[SPLIT_PARTS];

/* In seconds of the working threads; NaN where unknown. */
struct split {
    double parts[SPLIT_PARTS];
    double unknown; /* what the NaN parts come to together */
    double total;   /* 0 if the run has no split */
};

struct split split_of(struct query *query, const struct query_row *row);
/* A declared measure's number, or NaN. */
double declared_number(struct query *query, const struct query_row *row, const char *name);
/* Sentences on memory and files; and on CPU time and bytes that the kernel accounts for and the
 * split does not. */
void remarks_on_resources(const struct results *results, struct strings *remarks);
void remarks_on_unseen(const struct results *results, struct strings *remarks);

#endif
