/* MPI programs with a planted fault or ending, chosen by the first argument. Their work is sleep.
 * With a second argument, each prints its own timers as "NAME RANK THREAD SECONDS". */
#include "work.h"

#include <inst.h>
#include <mpi.h>
#include <omp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { MOST_THREADS = 64 };
static int rank, ranks;
static double worked[MOST_THREADS], in_teams, in_barriers;

/* With `per_thread`, each thread works that long after the one before it has finished. */
static void team(double seconds, double per_thread)
{
    atomic_int finished = 0;
    const double forked = omp_get_wtime();
#pragma omp parallel
    {
        const double start = omp_get_wtime();
        const int thread = omp_get_thread_num();
        while (per_thread > 0 && finished < thread)
            rest(0.001);
        rest(per_thread > 0 && thread ? per_thread : seconds);
        finished++;
        worked[thread % MOST_THREADS] += omp_get_wtime() - start;
    }
    in_teams += omp_get_wtime() - forked;
}

static void take_turns(void)
{
    for (int turn = 0; turn < 4; turn++) {
        if (turn % ranks == rank)
            team(0.2, 0);
        const double start = omp_get_wtime();
        MPI_Barrier(MPI_COMM_WORLD);
        in_barriers += omp_get_wtime() - start;
    }
}

static void print_timers(double in_scene)
{
    printf("scene %d 0 %f\nteams %d 0 %f\nbarriers %d 0 %f\n", rank, in_scene, rank, in_teams, rank,
           in_barriers);
    for (int thread = 0; thread < MOST_THREADS && worked[thread] > 0; thread++)
        printf("work %d %d %f\n", rank, thread, worked[thread]);
    fflush(stdout);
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
    for (int i = 0; !strcmp(scene, "fine") && i < 5000; i++) {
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
    const double start = omp_get_wtime();
    play(arguments[1]);
    const double in_scene = omp_get_wtime() - start;
    inst_region_end("scene");
    if (count > 2)
        print_timers(in_scene);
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
