/* Rank 0 writes a large file in every step, while the others wait. */
#include "compute.h"

#include <mpi.h>
#include <stdio.h>

static char field[32 << 20] = {1};

int main(int count, char **arguments)
{
    int rank;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 30; step++) {
        compute(5000000);
        if (rank == 0) {
            FILE *file = fopen("field.bin", "w");
            fwrite(field, 1, sizeof field, file);
            fclose(file);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
}
