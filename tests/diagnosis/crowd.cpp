// Four times as many threads as CPUs.
#include "compute.h"

#include <omp.h>

int main()
{
    for (int step = 0; step < 20; step++) {
#pragma omp parallel num_threads(4 * omp_get_num_procs())
        compute(6000000);
    }
}
