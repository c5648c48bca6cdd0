/* A child process that answers questions in this one's stead, and so takes the crash or the endless
 * loop that a damaged file can cause in a library. */
#ifndef INST_TOOLS_STORE_PROXY_H
#define INST_TOOLS_STORE_PROXY_H

#include "support/base.h"

#include <sys/types.h>

/* The caller sets the first four fields and zeroes the rest. */
struct proxy {
    /* Runs in the child, on its copy of `context`. Gives bytes from malloc, or NULL. */
    void *(*answer)(void *context, const void *question, size_t *size);
    void *context;
    size_t question_size;
    time_t cpu_seconds; /* that one answer may take */
    pid_t child;
    int channel;
};

/* The answer, which the caller frees, or NULL if there is none or the child died. The next question
 * then goes to a new child. Where none can be started, this process answers. */
void *proxy_ask(struct proxy *proxy, const void *question);
void proxy_stop(struct proxy *proxy);

#endif
