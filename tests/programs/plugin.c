/* Built under several names, to be loaded at one address in turn. */
#include "work.h"

#ifndef NAME
#define NAME plugin
#endif
#define JOINED(first, second) first##second
#define WITH_PREFIX(name) JOINED(end_of_, name)

__attribute__((noinline)) static void NAME(long pages)
{
    touch(pages);
}

void plugin_work(long pages)
{
    NAME(pages);
#pragma omp parallel num_threads(2)
    touch(100);
}

__attribute__((destructor)) static void WITH_PREFIX(NAME)(void)
{
    touch(500);
}
