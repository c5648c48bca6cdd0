/* Three times, the job's Nth thread touches N thousand pages. Teams have 2 threads. */
#include "work.h"

#include <gnu/libc-version.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    int rank;
    long own = 0, total = 0;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 3; round++) {
#pragma omp parallel num_threads(2) reduction(+ : own)
        {
            const long pages = 1000L * (1 + 2 * rank + omp_get_thread_num());
            touch(pages);
            own += pages;
        }
    }
    MPI_Reduce(&own, &total, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%ld pages on glibc %s\n", total, gnu_get_libc_version());
    return MPI_Finalize();
}
