/* A triangular loop with a static schedule. */
#include "compute.h"

int main(void)
{
    for (int step = 0; step < 20; step++) {
#pragma omp parallel for schedule(static)
        for (int row = 0; row < 1000; row++)
            compute(60L * row);
    }
}
