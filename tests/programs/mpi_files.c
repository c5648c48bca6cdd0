/* Each rank writes 1,111 bytes of a shared file and reads 300, by several kinds of MPI-IO. */
#include <mpi.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    static char bytes[1000];
    char name[32];
    int rank;
    MPI_File shared, own;
    MPI_Request request;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    const MPI_Offset at = (MPI_Offset)2000 * rank;
    MPI_File_open(MPI_COMM_WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                  &shared);
    snprintf(name, sizeof name, "./own%d", rank);
    MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &own);
    MPI_File_write_shared(shared, bytes, 1, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_write_at(shared, at, bytes, 10, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_write(own, bytes, 5 + rank, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_write_at_all(shared, at, bytes, 1000, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(shared, at, bytes, 100, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    MPI_File_sync(shared);
    MPI_File_read_at_all(shared, at, bytes, 300, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&own);
    MPI_File_close(&shared);
    MPI_Finalize();
}
