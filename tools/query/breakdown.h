/* Where a table's sums came from. A table that is only known for the whole job tells a request's
 * breakdown each number that it adds, which keeps them by key, region and group of ranks. One pass
 * over the parts thus serves every choice of region and rank. */
#ifndef INST_TOOLS_QUERY_BREAKDOWN_H
#define INST_TOOLS_QUERY_BREAKDOWN_H

#include "tools/query/rank_groups.h"

/* Whose a number is. The region is the summary's. */
struct origin {
    size_t key, region;
    int32_t rank;
};

/* It starts out zeroed but for the groups, which it borrows. */
struct breakdown {
    const struct rank_groups *groups;
    struct strings names;
    struct portion {
        struct portion_place {
            uint32_t key, region, group, name;
        } place;
        double number;
        bool is_peak; /* the largest is kept, and not the sum */
    } * portions;
    size_t count;
    bool has_lost_ranks; /* there were too many portions, so all are of group 0 */
    struct dict index;
};

/* These two accept NULL, and pass over NaN. */
void breakdown_add(struct breakdown *breakdown, struct origin origin, const char *name,
                   double number);
void breakdown_add_peak(struct breakdown *breakdown, struct origin origin, const char *name,
                        double number);
/* Gives every portion a new key and region, by the old one, and joins those that become alike.
 * NO_INDEX drops a portion. Either array may be NULL. */
void breakdown_move(struct breakdown *breakdown, const size_t *keys, const size_t *regions);
void breakdown_lose_ranks(struct breakdown *breakdown);
void breakdown_clear(struct breakdown *breakdown);

#endif
