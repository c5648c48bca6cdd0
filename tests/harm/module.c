/* A library with OpenMP of its own. */
#include <omp.h>

static long at_load;

long count_cells(int cells)
{
    long sum = 0;
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(4) reduction(+ : sum)
    {
#pragma omp for
        for (int i = 0; i < cells; i++)
            sum++;
#pragma omp critical
        sum++;
        omp_set_lock(&lock);
        sum--;
        omp_unset_lock(&lock);
    }
    return sum;
}

long counted_at_load(void)
{
    return at_load;
}

#ifdef WORKS_AT_LOAD
/* The loader's lock is held meanwhile. */
__attribute__((constructor)) static void on_load(void)
{
    at_load = count_cells(1000);
}
#endif
