// The last rank's slab is three times as thick.
#include "compute.h"

#include <mpi.h>

int main(int count, char **arguments)
{
    int rank, size;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < 100; step++) {
        double residual = compute(rank == size - 1 ? 6000000 : 2000000);
        MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    MPI_Finalize();
}
