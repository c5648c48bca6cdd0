/* Each rank and thread touches its own number of pages, in each kind of OpenMP construct, and
 * prints "construct rank thread pages" as it goes. */
#include "work.h"

#include <inst.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>

enum { THREADS = 4 };
static int rank;
static long touched[THREADS];

static void work(int thread, long pages)
{
    pages += 500 * rank + 300 * thread;
    touch(pages);
    touched[thread] += pages;
}

static void static_loop(void)
{
#pragma omp parallel for schedule(static)
    for (int i = 0; i < 4; i++)
        work(omp_get_thread_num(), 1500);
}

static void dynamic_loop(void)
{
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 8; i++)
        work(omp_get_thread_num(), 2000 + 100 * i);
}

static void sections(void)
{
#pragma omp parallel sections
    {
        work(omp_get_thread_num(), 3000);
#pragma omp section
        work(omp_get_thread_num(), 4000);
    }
}

static void tasks(void)
{
#pragma omp parallel
#pragma omp single nowait
    for (int i = 0; i < 8; i++) {
#pragma omp task
        work(omp_get_thread_num(), 2000);
    }
}

static void tasks_in_barrier(void)
{
#pragma omp parallel
    {
#pragma omp single
#pragma omp taskloop num_tasks(6)
        for (int i = 0; i < 6; i++)
            work(omp_get_thread_num(), 2000);
        work(omp_get_thread_num(), 2000);
    }
}

/* The inner teams take turns to start, so that their workers are threads 2 and 3 in that order. */
static void nested(void)
{
#pragma omp parallel
    for (int turn = 0; turn < 2; turn++) {
        if (turn == omp_get_thread_num()) {
#pragma omp parallel num_threads(2)
            work(omp_get_thread_num() ? 2 + turn : turn, 4000);
        }
#pragma omp barrier
    }
}

static void in_region(const char *name, void (*construct)(void))
{
    inst_region_begin(name);
    construct();
    inst_region_end(name);
    for (int thread = 0; thread < THREADS; touched[thread++] = 0)
        if (touched[thread])
            printf("%s %d %d %ld\n", name, rank, thread, touched[thread]);
    fflush(stdout);
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    omp_set_max_active_levels(2);
#pragma omp parallel
    touch(1);
    in_region("static_loop", static_loop);
    in_region("dynamic_loop", dynamic_loop);
    in_region("sections", sections);
    in_region("tasks", tasks);
    in_region("tasks_in_barrier", tasks_in_barrier);
    in_region("nested", nested);
    MPI_Finalize();
    return 0;
}
