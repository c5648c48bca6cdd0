/* What `inst merge` becomes under a launcher. It is a program of its own so that inst needs no MPI.
 */
#include "tools/cli.h"
#include "tools/merge/crew.h"

#include <mpi.h>

static void send_to_first(const void *bytes, size_t size)
{
    MPI_Send(bytes, (int)size, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

static void *receive(size_t from, size_t *size)
{
    MPI_Status status;
    int length;
    MPI_Probe((int)from, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_BYTE, &length);
    *size = (size_t)length;
    void *bytes = must_realloc(NULL, *size, 1);
    MPI_Recv(bytes, length, MPI_BYTE, (int)from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return bytes;
}

int main(int count, char **words)
{
    int rank, size;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    crew = (struct crew){(size_t)rank, (size_t)size, send_to_first, receive};
    const int status = cli_main(count, words);
    /* The others may be waiting to send. */
    if (status != 0 && rank == 0 && size > 1)
        MPI_Abort(MPI_COMM_WORLD, status);
    MPI_Finalize();
    return rank == 0 ? status : 0;
}
