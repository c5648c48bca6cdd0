#include <inst.h>

int kernel(void)
{
    int threads = 0;
    inst_region_begin("kernel");
#pragma omp parallel reduction(+ : threads)
    threads++;
    inst_region_end("kernel");
    return threads;
}
