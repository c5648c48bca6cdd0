/* The processes that share a merge. `inst` is a crew of one; its MPI twin supplies a real one. */
#ifndef INST_TOOLS_COMMANDS_MERGE_CREW_H
#define INST_TOOLS_COMMANDS_MERGE_CREW_H

#include "support/base.h"

/* A sender carries on at once while no more than this many of its messages are untaken. */
enum { MESSAGES_IN_FLIGHT = 3 };

struct message {
    void *bytes;
    size_t size;
    size_t peer; /* the rank that it goes to, or came from */
};

struct crew {
    size_t rank, size;
    /* Takes the bytes over. Each sender's messages arrive in order. */
    void (*send)(struct message message);
    /* From any rank; false if there is none and `wait` is false. The caller frees the bytes. */
    bool (*receive)(struct message *message, bool wait);
};

extern struct crew crew;

#endif
