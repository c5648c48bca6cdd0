#define OMPI_SKIP_MPICXX
#include <inst.h>
#include <mpi.h>

extern "C" int kernel();

static int step()
{
    inst::region guard("step");
    const int threads = kernel();
    MPI_Barrier(MPI_COMM_WORLD);
    return threads;
}

int main()
{
    MPI_Init(nullptr, nullptr);
    const int threads = step();
    MPI_Finalize();
    return threads == 2 ? 0 : 1;
}
