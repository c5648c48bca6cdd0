/* Heat flow through a plate, with MPI and OpenMP. It has a fault for inst to find.
 *
 * Each rank's upper rows are a material whose conductivity takes an iteration to work out. A static
 * schedule gives all those rows to the first thread. The loop takes its schedule from OMP_SCHEDULE,
 * so OMP_SCHEDULE=dynamic,4 is the fix.
 *
 * Usage: stencil [STEPS] */
#include <inst.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 256, COLUMNS = 512, ALLOY_ROWS = ROWS / 4 };
typedef double plate[ROWS + 2][COLUMNS];

/* The square root of 1 + temperature, by Newton's method, scaled to keep the scheme stable. */
static double alloy_conductivity(double temperature)
{
    double root = 1;
    for (int i = 0; i < 12; i++)
        root = (root + (1 + temperature) / root) / 2;
    return 0.15 * root;
}

static void exchange_edges(plate heat, int rank, int ranks)
{
    const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    const int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(heat[1], COLUMNS, MPI_DOUBLE, above, 0, heat[ROWS + 1], COLUMNS, MPI_DOUBLE, below,
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(heat[ROWS], COLUMNS, MPI_DOUBLE, below, 1, heat[0], COLUMNS, MPI_DOUBLE, above, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void relax(plate old, plate new)
{
#pragma omp parallel for schedule(runtime)
    for (int row = 1; row <= ROWS; row++) {
        for (int column = 1; column < COLUMNS - 1; column++) {
            const double here = old[row][column];
            const double around = old[row - 1][column] + old[row + 1][column] +
                                  old[row][column - 1] + old[row][column + 1];
            new[row][column] =
                here + (row <= ALLOY_ROWS ? alloy_conductivity(here) : 0.2) * (around - 4 * here);
        }
    }
}

int main(int count, char **arguments)
{
    static plate heat[2];
    int rank, ranks, level;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const long steps = count > 1 ? strtol(arguments[1], NULL, 10) : 400;
    if (!getenv("OMP_SCHEDULE"))
        omp_set_schedule(omp_sched_static, 0);
    for (int row = 0; row < ROWS + 2; row++)
        heat[0][row][0] = heat[1][row][0] = 1;

    for (long step = 0; step < steps; step++) {
        inst_region_begin("step");
        exchange_edges(heat[step % 2], rank, ranks);
        relax(heat[step % 2], heat[1 - step % 2]);
        inst_region_end("step");
    }

    double own = 0, total = 0;
    for (int row = 1; row <= ROWS; row++)
        for (int column = 1; column < COLUMNS - 1; column++)
            own += heat[steps % 2][row][column];
    MPI_Reduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("heat after %ld steps: %.6f\n", steps, total);
    MPI_Finalize();
    return 0;
}
