/* Who this process is, where its results go, and whether it is being measured. The session fills it
 * in as it starts; from then on it is only read. */
#ifndef INST_CORE_PROCESS_H
#define INST_CORE_PROCESS_H

#include "support/launch.h"
#include "support/shared.h"

enum process_state {
    PROCESS_UNLOADED,
    PROCESS_WAITING, /* for a first region, which a shell or filter never has */
    PROCESS_ON,
    PROCESS_OFF,
};

struct process {
    _Atomic int32_t state;
    atomic_bool has_journal;
    pid_t pid;
    struct launch launch;
    char **arguments;
    char *folder, *journal_path, *definitions, *inst_command;
    bool folder_is_default;
    bool journal_is_shared; /* by the node's ranks */
};
extern struct process process HIDDEN;

/* False in a child of fork or vfork, which must not act for its parent. */
bool process_is_measured(void);

#endif
