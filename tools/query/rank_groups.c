#include "tools/query/rank_groups.h"

#include <stdlib.h>

struct node_ranks {
    size_t count, first_group, placed;
};

static size_t divided_up(size_t value, size_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static size_t groups_needed(const struct node_ranks *nodes, size_t node_count, size_t per_group)
{
    size_t needed = 0;
    for (size_t i = 0; i < node_count; i++)
        needed += divided_up(nodes[i].count, per_group);
    return needed;
}

static struct rank_groups divide(const struct summary *summary, size_t most, size_t per_group)
{
    const size_t node_count = summary->nodes.count, nodes_per_group = divided_up(node_count, most);
    struct rank_groups groups = {summary, must_alloc(summary->member_count, sizeof(size_t)), 0};
    struct node_ranks *nodes = must_alloc(node_count, sizeof *nodes);
    for (size_t i = 0; i < summary->member_count; i++)
        nodes[summary->members[i].node].count++;
    while (per_group < summary->member_count && groups_needed(nodes, node_count, per_group) > most)
        per_group *= 2;
    for (size_t i = 0, nodes_met = 0; i < summary->member_count; i++) {
        struct node_ranks *node = &nodes[summary->members[i].node];
        if (!node->placed) {
            const bool joins_last = nodes_met++ % nodes_per_group != 0;
            node->first_group = groups.count - joins_last;
            groups.count = node->first_group + divided_up(node->count, per_group);
        }
        groups.of_member[i] = node->first_group + node->placed++ / per_group;
    }
    free(nodes);
    return groups;
}

struct rank_groups rank_groups_create(const struct summary *summary, size_t most)
{
    return divide(summary, most, 1);
}

struct rank_groups rank_groups_of_nodes(const struct summary *summary, size_t most)
{
    return divide(summary, most, summary->member_count);
}

void rank_groups_clear(struct rank_groups *groups)
{
    free(groups->of_member);
    *groups = (struct rank_groups){0};
}

static int by_rank(const void *rank, const void *member)
{
    return ORDER_BY(*(const int32_t *)rank, ((const struct member *)member)->record.rank);
}

size_t rank_group_of(const struct rank_groups *groups, int32_t rank)
{
    const struct summary *summary = groups->summary;
    const struct member *member =
        bsearch(&rank, summary->members, summary->member_count, sizeof *member, by_rank);
    return member ? groups->of_member[member - summary->members] : NO_INDEX;
}
