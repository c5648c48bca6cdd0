/* Loops of two instructions a step. Worker k (1 and up, by rank and then thread) takes 3 k STEPS
 * in long_loop and k STEPS in short_loop, each inside a region of that name. */
#include <inst.h>
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>

#if defined __aarch64__
#define LOOP(steps) __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(steps) : : "cc")
#elif defined __x86_64__
#define LOOP(steps) __asm__ volatile("1: sub $1, %0\n jnz 1b" : "+r"(steps) : : "cc")
#else
#error "no loop of known length for this processor"
#endif

/* The factor also keeps the compiler from folding the two into one. */
__attribute__((noinline)) void long_loop(long steps)
{
    steps *= 3;
    LOOP(steps);
}

__attribute__((noinline)) void short_loop(long steps)
{
    LOOP(steps);
}

int main(int count, char **arguments)
{
    int rank, provided;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel num_threads(2)
    {
        const long steps = atol(arguments[1]) * (1 + 2 * rank + omp_get_thread_num());
        inst_region_begin("long_loop");
        long_loop(steps);
        inst_region_end("long_loop");
        inst_region_begin("short_loop");
        short_loop(steps);
        inst_region_end("short_loop");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
