#include "tools/query/compare/match.h"

#include "tools/query/keys.h"

#include <stdlib.h>
#include <string.h>

struct matcher {
    const struct regions **regions;
    struct index_set *children[2];
    size_t **partners;
};

/* The length of a name without its line number, which edits shift. */
static size_t stem_length(const struct region *region)
{
    const char *colon =
        region->kind == KIND_OMP && region->source[0] ? strrchr(region->name, ':') : NULL;
    return colon ? (size_t)(colon - region->name) : strlen(region->name);
}

static int by_stem(const struct region *a, const struct region *b)
{
    const size_t length = stem_length(a);
    return a->kind != b->kind         ? ORDER_BY(a->kind, b->kind)
           : length != stem_length(b) ? ORDER_BY(length, stem_length(b))
                                      : strncmp(a->name, b->name, length);
}

static int by_stem_and_line(const void *left, const void *right, void *regions)
{
    const struct region *a = &((const struct region *)regions)[*(const size_t *)left],
                        *b = &((const struct region *)regions)[*(const size_t *)right];
    return by_stem(a, b) ? by_stem(a, b) : strverscmp(a->name, b->name);
}

static const struct region *region_of(const struct matcher *matcher, size_t side, size_t region)
{
    return &matcher->regions[side]->items[region];
}

static void match(struct matcher *matcher, size_t old, size_t new);

static long line_of(const struct region *region)
{
    const char *colon = region->name + stem_length(region);
    return *colon ? strtol(colon + 1, NULL, 10) : 0;
}

/* A function's parallel regions match in order. Where one side has more, the shorter list takes the
 * nearest lines that keep that order. */
static void match_namesakes(struct matcher *matcher, const size_t *lists[2], const size_t counts[2])
{
    const size_t few = counts[OLD] <= counts[NEW] ? OLD : NEW, many = 1 - few;
    for (size_t i = 0, next = 0; i < counts[few]; i++) {
        const long line = line_of(region_of(matcher, few, lists[few][i]));
        while (counts[many] - next > counts[few] - i &&
               labs(line_of(region_of(matcher, many, lists[many][next + 1])) - line) <
                   labs(line_of(region_of(matcher, many, lists[many][next])) - line))
            next++;
        match(matcher, few == OLD ? lists[few][i] : lists[many][next],
              few == NEW ? lists[few][i] : lists[many][next]);
        next++;
    }
}

static void match(struct matcher *matcher, size_t old, size_t new)
{
    matcher->partners[OLD][old] = new;
    matcher->partners[NEW][new] = old;
    struct index_set rest[2] = {matcher->children[OLD][old], matcher->children[NEW][new]};
    for (size_t side = OLD; side <= NEW; side++)
        if (rest[side].count)
            qsort_r(rest[side].items, rest[side].count, sizeof(size_t), by_stem_and_line,
                    matcher->regions[side]->items);
    while (rest[OLD].count && rest[NEW].count) {
        const struct region *heads[2] = {region_of(matcher, OLD, rest[OLD].items[0]),
                                         region_of(matcher, NEW, rest[NEW].items[0])};
        const struct region *first = heads[by_stem(heads[OLD], heads[NEW]) > 0];
        size_t counts[2] = {0, 0};
        for (size_t side = OLD; side <= NEW; side++)
            while (counts[side] < rest[side].count &&
                   by_stem(region_of(matcher, side, rest[side].items[counts[side]]), first) == 0)
                counts[side]++;
        match_namesakes(matcher, (const size_t *[]){rest[OLD].items, rest[NEW].items}, counts);
        for (size_t side = OLD; side <= NEW; side++)
            rest[side] = (struct index_set){rest[side].items + counts[side],
                                            rest[side].count - counts[side]};
    }
}

void match_regions(const struct regions *regions[2], size_t *partners[2])
{
    struct matcher matcher = {
        regions, {keys_children(regions[OLD]), keys_children(regions[NEW])}, partners};
    for (size_t side = OLD; side <= NEW; side++)
        partners[side] = memset(must_alloc(regions[side]->count, sizeof(size_t)), 0xff,
                                regions[side]->count * sizeof(size_t));
    match(&matcher, 0, 0);
    for (size_t side = OLD; side <= NEW; side++)
        keys_free_children(matcher.children[side], regions[side]->count);
}
