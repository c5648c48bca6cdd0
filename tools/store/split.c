/* inst 1.0.0 hashed the job, the step, the restart count and one of srun's ports into a launch id,
 * and a step has several ports if it is heterogeneous or has more than 48 nodes.
 *
 * Files record the job but not the step. Trying every port with each step in turn finds the step
 * that an id came from, so steps are never mixed up, however alike they are. */
#include "tools/store/split.h"

#include "support/dict.h"
#include "support/launch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A step takes some 0.4 ms to try, and an id from another launcher is tried with all. Advice is
 * worth less waiting than a result. After a restart, a hundredth as many are tried. */
enum { MOST_STEPS = 10000, MOST_STEPS_FOR_ADVICE = 1000, MOST_RESTARTS = 9 };
enum { PORTS = 65536, PREFIX_DIGITS = 4, PREFIX_BITS = 4 * PREFIX_DIGITS };
/* Job ids recur, but not within these seconds, by which nodes' clocks may differ. */
enum { LONGEST_GAP = 600 };

struct search {
    struct dict positions;           /* of the ids */
    bool prefixes[1 << PREFIX_BITS]; /* a hash's first bits, if some id has them */
    uint64_t *steps;                 /* by id: the hash up to the port, or 0 */
    size_t wanted, found;            /* among the first ids */
};

static uint64_t hash_number(uint64_t hash, uint32_t number)
{
    char digits[16];
    return hash_bytes(hash, digits, (size_t)snprintf(digits, sizeof digits, "%u", number) + 1);
}

static void try_hash(struct search *search, uint64_t step, uint64_t hash)
{
    if (!search->prefixes[hash >> (64 - PREFIX_BITS)])
        return;
    char id[LAUNCH_ID_SIZE];
    launch_id_of_hash(hash, id);
    const size_t position = dict_find_text(&search->positions, id);
    if (position != NO_INDEX && !search->steps[position]) {
        search->steps[position] = step;
        search->found += position < search->wanted;
    }
}

/* Tries the ports that start with `port`, whose digits are in `hash`. So short a text is hashed
 * byte by byte. */
static void try_ports(struct search *search, uint64_t step, uint64_t hash, uint32_t port)
{
    for (uint32_t digit = port == 0; digit <= 9 && port * 10 + digit < PORTS; digit++) {
        const uint64_t longer = hash_bytes(hash, &(char){(char)('0' + digit)}, 1);
        try_hash(search, step, hash_bytes(longer, "", 1));
        if ((port * 10 + digit) * 10 < PORTS)
            try_ports(search, step, longer, port * 10 + digit);
    }
}

static void try_step(struct search *search, uint64_t step)
{
    /* Later versions leave the port out. Knowing their ids ends the search early. */
    try_hash(search, step, step);
    try_ports(search, step, step, 0);
}

/* For each id, a number that stands for its step, or 0. The search ends once the first `wanted` are
 * known. The caller frees the array. */
static uint64_t *find_steps(const char *job, const struct strings *ids, size_t wanted,
                            uint32_t most_steps)
{
    struct search *search = must_alloc(1, sizeof *search);
    uint64_t *steps = search->steps = must_alloc(ids->count, sizeof *steps);
    search->wanted = wanted;
    for (size_t i = ids->count; i-- > 0;) {
        char prefix[PREFIX_DIGITS + 1];
        snprintf(prefix, sizeof prefix, "%s", ids->items[i] + (ids->items[i][0] != '\0'));
        search->prefixes[strtoul(prefix, NULL, 16) % COUNT_OF(search->prefixes)] = true;
        *dict_place_text(&search->positions, ids->items[i]) = i;
    }
    const uint64_t of_job = hash_bytes(HASH_START, job, strlen(job) + 1);
    for (uint32_t number = 0; number < most_steps && search->found < wanted; number++) {
        const uint64_t step = hash_number(of_job, number);
        try_step(search, step);
        for (uint32_t restarts = 0; number < most_steps / 100 && restarts <= MOST_RESTARTS;
             restarts++)
            try_step(search, hash_number(step, restarts));
    }
    dict_clear(&search->positions);
    free(search);
    return steps;
}

bool *pieces_of_first(const char *job, const struct strings *ids)
{
    uint64_t *steps = *job ? find_steps(job, ids, 1, MOST_STEPS_FOR_ADVICE) : NULL;
    bool *belongs = must_alloc(ids->count, sizeof *belongs);
    for (size_t i = 0; i < ids->count; i++)
        belongs[i] = strcmp(ids->items[i], ids->items[0]) == 0 ||
                     (steps && steps[i] && steps[i] == steps[0]);
    free(steps);
    return belongs;
}

static int by_job_and_size(const struct piece *a, const struct piece *b)
{
    return strcmp(a->job, b->job) ? strcmp(a->job, b->job) : ORDER_BY(a->size, b->size);
}

static int by_job_size_and_start(const void *left, const void *right)
{
    const struct piece *a = *(struct piece *const *)left, *b = *(struct piece *const *)right;
    return by_job_and_size(a, b) ? by_job_and_size(a, b) : ORDER_BY(a->started, b->started);
}

static int by_first_rank(const void *left, const void *right)
{
    const struct piece *a = *(struct piece *const *)left, *b = *(struct piece *const *)right;
    return ORDER_BY(a->first_rank, b->first_rank);
}

/* These pieces agree in job, size and time. */
static void reunite_alike(struct piece **pieces, size_t count)
{
    qsort(pieces, count, sizeof(struct piece *), by_first_rank);
    if (pieces[0]->first_rank == pieces[count - 1]->first_rank)
        return;
    struct strings ids = {0};
    struct dict wholes = {0};
    for (size_t i = 0; i < count; i++)
        strings_add(&ids, pieces[i]->id);
    uint64_t *steps = find_steps(pieces[0]->job, &ids, count, MOST_STEPS);
    for (size_t i = 0; i < count; i++) {
        size_t *whole = dict_place(&wholes, &steps[i], sizeof *steps);
        if (*whole == NO_INDEX || !steps[i])
            *whole = pieces[i]->whole;
        pieces[i]->whole = *whole;
    }
    free(steps);
    dict_clear(&wholes);
    strings_clear(&ids);
}

void pieces_reunite(struct piece *pieces, size_t count)
{
    struct piece **partial = must_alloc(count, sizeof(struct piece *));
    size_t partial_count = 0;
    for (size_t i = 0; i < count; i++) {
        pieces[i].whole = i;
        if (pieces[i].job[0] && pieces[i].rank_count < pieces[i].size)
            partial[partial_count++] = &pieces[i];
    }
    qsort(partial, partial_count, sizeof(struct piece *), by_job_size_and_start);
    for (size_t first = 0, end; first < partial_count; first = end) {
        double updated = partial[first]->updated;
        for (end = first + 1;
             end < partial_count && !by_job_and_size(partial[first], partial[end]) &&
             partial[end]->started < updated + LONGEST_GAP;
             end++)
            updated = fmax(updated, partial[end]->updated);
        reunite_alike(partial + first, end - first);
    }
    free(partial);
}
