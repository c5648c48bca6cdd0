/* A quick smoother and then a solver, which call MPI through one helper. */
#include "compute.h"

#include <mpi.h>

static double norm(double part)
{
    MPI_Allreduce(MPI_IN_PLACE, &part, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return part;
}

__attribute__((noinline)) static void iterate(long steps)
{
    for (int i = 0; i < 100; i++)
        norm(compute(steps));
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    iterate(1500000);
    iterate(6000000);
    MPI_Finalize();
}
