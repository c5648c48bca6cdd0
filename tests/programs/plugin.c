/* Built under several names, to be loaded at one address in turn. */
#include "work.h"

#ifndef NAME
#define NAME plugin
#endif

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
