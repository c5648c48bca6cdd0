/* Many quick reductions, and then ranks that take turns. */
#include "compute.h"

#include <mpi.h>

int main(int count, char **arguments)
{
    int rank, token = 0;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 20000; i++)
        MPI_Allreduce(MPI_IN_PLACE, &token, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    for (int turn = 0; turn < 10; turn++) {
        if (turn % 2 == rank) {
            compute(40000000);
            MPI_Send(&token, 1, MPI_INT, rank ^ 1, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(&token, 1, MPI_INT, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
    MPI_Finalize();
}
