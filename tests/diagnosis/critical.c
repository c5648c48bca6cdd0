/* Nearly all the work is in a critical section. */
#include "compute.h"

int main(void)
{
#pragma omp parallel for
    for (int i = 0; i < 4000; i++) {
        compute(5000);
#pragma omp critical
        compute(100000);
    }
}
