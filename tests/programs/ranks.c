/* MPI programs with a planted fault or ending, chosen by the first argument. Their work is sleep,
 * which takes as long on a loaded machine. */
#include "work.h"

#include <inst.h>
#include <mpi.h>
#include <omp.h>
#include <signal.h>
#include <string.h>

static int rank, ranks;

static void team(double seconds, double per_thread)
{
#pragma omp parallel
    rest(seconds + per_thread * omp_get_thread_num());
}

static void take_turns(void)
{
    for (int turn = 0; turn < 4; turn++) {
        if (turn % ranks == rank)
            team(0.2, 0);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void play(const char *scene)
{
    if (!strcmp(scene, "balanced"))
        team(0.8, 0);
    if (!strcmp(scene, "threads"))
        team(0.3, 0.3);
    if (!strcmp(scene, "ranks"))
        team(0.3 * (rank + 1), 0);
    if (!strcmp(scene, "serial"))
        rest(0.7), team(0.1, 0);
    if (!strcmp(scene, "turns"))
        take_turns();
    for (double start = omp_get_wtime(); !strcmp(scene, "fine") && omp_get_wtime() < start + 0.5;) {
#pragma omp parallel
        spin(10);
    }
    for (int i = 0; !strcmp(scene, "faults") && i < 300; i++)
        touch(1000);
    if (!strcmp(scene, "crowded")) {
#pragma omp parallel
        spin(300000000);
    }
    if (!strcmp(scene, "pages"))
        touch(10000 + 20000 * rank);
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    inst_region_begin("scene");
    play(arguments[1]);
    inst_region_end("scene");
    MPI_Barrier(MPI_COMM_WORLD);
    if (!strcmp(arguments[1], "unfinalized"))
        return 0;
    if (!strcmp(arguments[1], "abort") && rank == 1)
        MPI_Abort(MPI_COMM_WORLD, 7);
    if (!strcmp(arguments[1], "segfault") && rank == 1)
        raise(SIGSEGV);
    if (!strcmp(arguments[1], "killed") && rank == 1)
        raise(SIGKILL);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
