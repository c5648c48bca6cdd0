/* Brings MPI and OpenMP into a process that has neither, as a Python extension does. */
#include "work.h"

#include <mpi.h>

void late_work(void)
{
    MPI_Init(NULL, NULL);
#pragma omp parallel num_threads(2)
    {
        touch(2000);
#pragma omp barrier
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}
