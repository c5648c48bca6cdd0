#include <inst.h>
#include <mpi.h>

int kernel(void);

int main(void)
{
    MPI_Init(0, 0);
    inst_region_begin("step");
    const int threads = kernel();
    MPI_Barrier(MPI_COMM_WORLD);
    inst_region_end("step");
    MPI_Finalize();
    return threads == 2 ? 0 : 1;
}
