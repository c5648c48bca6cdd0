/* Another profiler's hooks for -finstrument-functions. */
#include <stdio.h>

static int entries;

void __cyg_profile_func_enter(void *function, void *call_site)
{
    entries += function && call_site;
}

__attribute__((destructor)) static void report(void)
{
    printf("%s\n", entries ? "called" : "bypassed");
}
