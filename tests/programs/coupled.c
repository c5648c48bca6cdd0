/* Usage: coupled REGION PAGES. One part of an MPMD job, under whatever name it is copied to. */
#include "work.h"

#include <inst.h>
#include <mpi.h>

/* So that it can also be built without instcc. */
#pragma weak inst_region_begin
#pragma weak inst_region_end

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    inst_region_begin(arguments[1]);
#pragma omp parallel num_threads(2)
    touch(strtol(arguments[2], NULL, 10));
    inst_region_end(arguments[1]);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
