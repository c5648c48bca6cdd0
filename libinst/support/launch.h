/* Where this process stands in its job, as the launcher's environment tells it. */
#ifndef INST_SUPPORT_LAUNCH_H
#define INST_SUPPORT_LAUNCH_H

#include "support/text.h"

enum { LAUNCH_ID_SIZE = 16 };

struct launch {
    char id[LAUNCH_ID_SIZE]; /* the same on every rank */
    char job[64];            /* the batch system's id, or empty */
    bool has_launcher;
    int32_t rank, size;             /* size is 0 when unknown */
    int32_t local_rank, local_size; /* on this node; -1 and 0 when unknown */
};

void launch_identify(struct launch *launch);
void launch_id_of_hash(uint64_t hash, char id[static LAUNCH_ID_SIZE]);
/* How many ranks a node's journal must hold before no other can be yet to start; SIZE_MAX if that
 * cannot be told. `finalized_ranks` is MPI's size once MPI_Finalize has returned, and else 0. */
size_t launch_ranks_to_await(const struct launch *launch, int32_t finalized_ranks);
/* Whether the rank is a shell script, and this is not its first command. */
bool launch_rank_ran_before(void);
/* Whether this process acts for its node. */
bool launch_leads_node(const struct launch *launch);
/* RUN as an absolute path: `chosen`, or without one inst-PROGRAM-LAUNCH. Where ranks run different
 * programs, all get the default folder of whichever asks first, so a rank's call creates it. The
 * caller frees the path. */
char *launch_folder(const struct launch *launch, const char *chosen, const char *program);
/* What follows the program in a default folder's name, or NULL for any other name. */
const char *launch_id_in_folder_name(const char *name);
/* A number that changes whenever a file in the folder does. A missing folder has an empty one's. */
uint64_t launch_folder_stamp(const char *folder);
/* False on 9p, where two processes' appending writes can land at one offset. The folder need not
 * exist yet. */
bool folder_appends_atomically(const char *folder);
/* Like mkdir -p. A failure shows when the folder is used. */
void make_folders(char *path);
uint64_t random_id(void);

/* Adds the names of the variables that a rank needs in order to be measured. Slurm and Hydra pass
 * the whole environment to other nodes, but Open MPI only what it is told to. */
void launch_variables(struct strings *names);
/* Adds those names to the user's mca_base_env_list, if the command or the environment has one;
 * Open MPI then refuses -x. A word that is replaced is not freed, and nor is its replacement. */
bool launch_extend_list(char **words);
/* For an mpirun that a script started: called in that process, before its main. */
void launch_forward_from_within(const char *program, char **arguments);

/* Kinds of program that stand around the measured one, by file name. */
bool is_launcher(const char *name);
bool is_shell_or_prefix(const char *name);

#endif
