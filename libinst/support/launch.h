/* Where this process stands in its job, as the launcher's environment tells it. */
#ifndef INST_SUPPORT_LAUNCH_H
#define INST_SUPPORT_LAUNCH_H

#include "support/text.h"

struct launch {
    char id[16];  /* the same on every rank */
    char job[64]; /* the batch system's id, or empty */
    bool has_launcher;
    int32_t rank, size;             /* size is 0 when unknown */
    int32_t local_rank, local_size; /* on this node; -1 and 0 when unknown */
};

void launch_identify(struct launch *launch);
/* Whether this process acts for its node. */
bool launch_leads_node(const struct launch *launch);
/* RUN as an absolute path: `chosen`, or without one inst-PROGRAM-LAUNCH. The caller frees it. */
char *launch_folder(const struct launch *launch, const char *chosen, const char *program);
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
