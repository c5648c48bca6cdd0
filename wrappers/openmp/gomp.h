/* What the wrappers of libgomp's entry points share. */
#ifndef INST_WRAPPERS_OPENMP_GOMP_H
#define INST_WRAPPERS_OPENMP_GOMP_H

#include "core/notes.h"
#include "sources/openmp/openmp.h"
#include "wrappers/wrappers.h"

typedef void (*outlined)(void *);

/* Set while a wrapper starts a team, which LLVM's runtime would report through OMPT as well. */
extern THREAD_LOCAL bool gomp_is_starting HIDDEN;

/* A wrapper whose detail is the number of words in its call. */
#define WITH_WORDS(symbol, run, count)                                                             \
    {                                                                                              \
        symbol, run, &(const size_t)                                                               \
        {                                                                                          \
            count                                                                                  \
        }                                                                                          \
    }

static inline word gomp_forward(const struct call *call)
{
    return call_forward_words(call, *(const size_t *)call_detail(call));
}

#endif
