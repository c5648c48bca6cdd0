/* An OpenMP code whose main thread flushes every line of its log. */
#include "compute.h"

#include <stdio.h>

int main(void)
{
    FILE *log = fopen("trace.log", "w");
    for (int step = 0; step < 50; step++) {
#pragma omp parallel
        compute(3000000);
        for (int line = 0; line < 10000; line++) {
            fputs("cell updated\n", log);
            fflush(log);
        }
    }
    fclose(log);
}
