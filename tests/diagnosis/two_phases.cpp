// A quick set-up and then a solver, which share a parallel routine.
#include "compute.h"

#include <inst.h>

static void sweep(long steps)
{
#pragma omp parallel
    compute(steps);
}

int main()
{
    for (int i = 0; i < 100; i++) {
        inst_region_begin("set-up");
        sweep(1000000);
        inst_region_end("set-up");
    }
    for (int i = 0; i < 50; i++) {
        inst_region_begin("solve");
        sweep(10000000);
        inst_region_end("solve");
    }
}
