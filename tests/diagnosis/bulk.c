/* Even work, and far too much data for it. */
#include "compute.h"

#include <mpi.h>

int main(int count, char **arguments)
{
    static char out[16 << 20] = {1}, in[sizeof out];
    MPI_Init(&count, &arguments);
    for (int step = 0; step < 200; step++) {
        compute(1000000);
        MPI_Alltoall(out, sizeof out / 2, MPI_BYTE, in, sizeof in / 2, MPI_BYTE, MPI_COMM_WORLD);
    }
    MPI_Finalize();
}
