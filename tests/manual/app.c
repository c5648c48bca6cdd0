/* The manual's ./app: a little of everything that a report can show. Its work is a fixed count, so
 * main gets samples however fast or busy the machine is. */
#include <inst.h>
#include <mpi.h>
#include <stdio.h>

enum { STEPS = 4, ROUNDS = 8000000 };

int main(int count, char **arguments)
{
    int rank, ranks, level, entered = 0, received;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int step = 0; step < STEPS; step++) {
        inst_region_begin("solve");
        for (volatile long round = 0; round < ROUNDS; round++)
            continue;
#pragma omp parallel
#pragma omp critical
        entered++;
        MPI_Sendrecv(&entered, 1, MPI_INT, (rank + 1) % ranks, 0, &received, 1, MPI_INT,
                     (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Barrier(MPI_COMM_WORLD);
        inst_region_end("solve");
    }
    FILE *const output = fopen("app.out", "w");
    if (!output || fprintf(output, "%d\n", received) < 0 || fclose(output) != 0)
        return 1;
    return MPI_Finalize();
}
