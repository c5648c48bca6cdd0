/* Small programs whose behaviour is known, for analyses/expected.inst to say what each metric must
 * be on them. Their loops are in assembly, so no compiler changes what they execute. */
#ifndef INST_TOOLS_COMMANDS_DOCTOR_KERNELS_H
#define INST_TOOLS_COMMANDS_DOCTOR_KERNELS_H

#include "support/base.h"

struct arena {
    char *start;
    size_t size;
    void *cursor; /* where a chase goes on, so that a second run finds nothing left in a cache */
};

struct kernel {
    const char *name, *description;
    /* NULL if there is nothing to prepare. Returns NULL, or why it cannot run here. */
    const char *(*prepare)(struct arena *arena);
    void (*run)(struct arena *arena);
};

/* Ends with one that has no name. */
extern const struct kernel kernels[];

void arena_clear(struct arena *arena);

#endif
