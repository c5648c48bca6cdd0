/* Short regions whose page faults are hard to estimate. Prints the truth for "work". */
#include "work.h"

#include <inst.h>
#include <stdio.h>
#include <string.h>

enum { STEPS = 100000 };

/* Now and then the program allocates, and the entry that follows is slow but takes no fault. */
static long slow_after_allocating(void)
{
    for (long step = 1; step <= STEPS; step++) {
        if (step % 400 == 0)
            touch(8);
        inst_region_begin("work");
        spin(step % 400 == 0 ? 2000000 : 200);
        inst_region_end("work");
    }
    return 0;
}

static long in_bursts(long one_in)
{
    long faults = 0;
    for (long step = 0; step < STEPS; step++) {
        const long pages = lrand48() % one_in == 0 ? 15 : 0;
        inst_region_begin("work");
        if (pages)
            touch(pages);
        spin(200);
        inst_region_end("work");
        inst_region_begin("neighbour");
        spin(200);
        inst_region_end("neighbour");
        faults += pages;
    }
    return faults;
}

int main(int count, char **words)
{
    if (count < 2)
        return 2;
    touch(1);
    printf("%ld\n", strcmp(words[1], "after") == 0 ? slow_after_allocating()
                                                   : in_bursts(strtol(words[1], NULL, 10)));
    return 0;
}
