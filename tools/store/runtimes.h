/* The libraries whose insides mean nothing to a user, and what is shown in their place. */
#ifndef INST_TOOLS_STORE_RUNTIMES_H
#define INST_TOOLS_STORE_RUNTIMES_H

#define IN_MPI "in MPI"
#define WAITING_IN_OPENMP "waiting in OpenMP"
#define TRUNCATED "[truncated]"
#define UNSAMPLED "[not sampled]"

enum runtime {
    RUNTIME_NONE,
    RUNTIME_C,
    RUNTIME_LANGUAGE,
    RUNTIME_INST,
    RUNTIME_OPENMP,
    RUNTIME_MPI
};

enum runtime runtime_of_module(const char *path);
/* This one also knows an OpenMP runtime that was linked into a program. `function` may be NULL. */
enum runtime runtime_of(const char *path, const char *function);
/* What a thread is doing that has entered an OpenMP runtime by this function, which may be NULL. */
const char *openmp_activity(const char *function);

#endif
