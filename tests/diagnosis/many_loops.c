/* Twelve uneven loops, none of which matters alone. */
#include "compute.h"

#include <omp.h>

#define LOOP _Pragma("omp parallel") compute(omp_get_thread_num() ? 500000 : 2000000)

int main(void)
{
    for (int step = 0; step < 20; step++) {
        LOOP;
        LOOP;
        LOOP;
        LOOP;
        LOOP;
        LOOP;
        LOOP;
        LOOP;
        LOOP;
        LOOP;
        LOOP;
        LOOP;
    }
}
