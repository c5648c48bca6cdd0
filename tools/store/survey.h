/* What it takes of all of a launch's ranks to say how long one of them waited: how they arrived at
 * the sampled collective calls, how quickly a message of each size can go, and who is on which
 * node. Surveys of parts add up to the launch's. */
#ifndef INST_TOOLS_STORE_SURVEY_H
#define INST_TOOLS_STORE_SURVEY_H

#include "tools/store/part.h"

struct survey;

/* One collective call, over all who made it. Times are in seconds. */
struct matched_call {
    bool is_meeting; /* nobody could leave before all had come */
    uint32_t members;
    double chance;   /* of being in every member's sample */
    double shortest; /* of the members' durations */
    double lateness; /* of the last to arrive, behind the first */
    double caused;   /* the others' waiting for the last, summed */
    int32_t late_rank;
    /* The region in which it spent at least half of `lateness` more than the first did, as
     * region_hashes() gives it; or 0. */
    uint32_t late_region;
};

/* The tables that a survey reads, with spaces between. */
#define SURVEYED_TABLES "mpi_matches mpi_approaches mpi_episodes"

struct survey *survey_create(void);
struct survey *survey_of_part(const struct part *part, const bool *included);
void survey_add(struct survey *into, const struct survey *from);
void survey_destroy(struct survey *survey);
/* For another process of the same program. The caller frees the bytes. */
void *survey_pack(const struct survey *survey, size_t *size);
struct survey *survey_unpack(const void *bytes);

/* False unless every member kept the call of that name. */
bool survey_find_call(const struct survey *survey, uint32_t name, struct matched_call *call);
/* The least time in which any rank regularly moved about so many bytes; infinite if none did. */
double survey_best_time(const struct survey *survey, double bytes);
bool survey_share_node(const struct survey *survey, int32_t first_rank, int32_t second_rank);
bool survey_spans_nodes(const struct survey *survey);

/* For each region, a number that it has in every part. The caller frees the array. */
uint32_t *region_hashes(const struct regions *regions);

#endif
