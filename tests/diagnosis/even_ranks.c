/* Even work and a small halo. It is only slow beside other programs. */
#include "compute.h"

#include <mpi.h>

int main(int count, char **arguments)
{
    double edge[512] = {0}, halo[512];
    int rank;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 200; step++) {
        edge[0] = compute(2500000);
        MPI_Sendrecv(edge, 512, MPI_DOUBLE, rank ^ 1, 0, halo, 512, MPI_DOUBLE, rank ^ 1, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(MPI_IN_PLACE, edge, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    MPI_Finalize();
}
