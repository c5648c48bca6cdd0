/* A halo that is sent one number at a time. */
#include "compute.h"

#include <mpi.h>

enum { WIDTH = 2000 };

int main(int count, char **arguments)
{
    static double edge[WIDTH], halo[WIDTH];
    static MPI_Request requests[2 * WIDTH];
    int rank;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 400; step++) {
        compute(500000);
        for (int i = 0; i < WIDTH; i++) {
            MPI_Irecv(&halo[i], 1, MPI_DOUBLE, rank ^ 1, 0, MPI_COMM_WORLD, &requests[i]);
            MPI_Isend(&edge[i], 1, MPI_DOUBLE, rank ^ 1, 0, MPI_COMM_WORLD, &requests[WIDTH + i]);
        }
        MPI_Waitall(2 * WIDTH, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Finalize();
}
