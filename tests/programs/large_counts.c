/* MPI 4's large-count calls, on two ranks. */
#include <mpi.h>
#include <stddef.h>
#include <sys/mman.h>

int main(int count, char **arguments)
{
#if MPI_VERSION >= 4
    int rank, in[32] = {0}, out[32];
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(in, out, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce_c(in, out, 3, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Send_c(in, 7, MPI_INT, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv_c(out, 32, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    const MPI_Count counts[] = {3, 5};
    const MPI_Aint places[] = {0, 3};
    MPI_Allgatherv_c(in, counts[rank], MPI_INT, out, counts, places, MPI_INT, MPI_COMM_WORLD);
    MPI_Reduce_scatter_c(in, out, counts, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    /* A lone rank's broadcast touches nothing. */
    const MPI_Count many = 5000000000;
    void *untouched = mmap(NULL, many, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MPI_Bcast_c(untouched, many, MPI_BYTE, 0, MPI_COMM_SELF);
    MPI_Finalize();
#endif
    return 0;
}
