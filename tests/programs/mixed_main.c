/* Starts MPI from C, for fortran_receive.F90. */
#include <mpi.h>

void exchange(void);

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    exchange();
    return MPI_Finalize();
}
