/* On 2 ranks, one call of each kind that moves bytes. Arguments that the standard ignores on a rank
 * are given as rubbish there. */
#include <mpi.h>
#include <stdio.h>

#define WORLD MPI_COMM_WORLD
#define NO_TYPE MPI_DATATYPE_NULL

static int in[1000], out[1000];
static const int counts[] = {3, 5}, starts[] = {0, 100};

static void point_to_point(int rank)
{
    MPI_Datatype triple;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Type_vector(3, 1, 2, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    if (rank == 0)
        MPI_Send(out, 10, triple, 1, 0, WORLD);
    else
        MPI_Recv(in, 1000, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Ssend(out, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Irecv(in, 7, MPI_INT, 1 - rank, 0, WORLD, &requests[0]);
    MPI_Isend(out, 7, MPI_INT, 1 - rank, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_Sendrecv(out, 9, MPI_INT, 1 - rank, 0, in, 9, MPI_INT, 1 - rank, 0, WORLD, statuses);
    MPI_Type_free(&triple);
}

static void collectives(int rank)
{
    const int own[] = {counts[rank], counts[rank]};
    MPI_Barrier(WORLD);
    MPI_Bcast(in, 11, MPI_INT, 0, WORLD);
    MPI_Reduce(out, in, 12, MPI_INT, MPI_SUM, 1, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, in, 13, MPI_INT, MPI_SUM, WORLD);
    if (rank == 0) {
        MPI_Gather(MPI_IN_PLACE, 99, NO_TYPE, in, 14, MPI_INT, 0, WORLD);
        MPI_Scatterv(out, counts, starts, MPI_INT, MPI_IN_PLACE, 99, NO_TYPE, 0, WORLD);
    } else {
        MPI_Gather(out, 14, MPI_INT, NULL, 99, NO_TYPE, 0, WORLD);
        MPI_Scatterv(NULL, NULL, NULL, NO_TYPE, in, 5, MPI_INT, 0, WORLD);
    }
    MPI_Allgather(MPI_IN_PLACE, 99, NO_TYPE, in, 15, MPI_INT, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 99, NO_TYPE, in, counts, starts, MPI_INT, WORLD);
    MPI_Alltoall(out, 16, MPI_INT, in, 16, MPI_INT, WORLD);
    MPI_Alltoallv(out, counts, starts, MPI_INT, in, own, starts, MPI_INT, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
}

static void between_groups(int rank)
{
    MPI_Comm both;
    MPI_Request request;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, 1 - rank, 0, &both);
    MPI_Ibcast(in, 21, MPI_INT, rank == 0 ? MPI_ROOT : 0, both, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&both);
}

static void one_sided(int rank)
{
    MPI_Win window;
    int *memory;
    MPI_Win_allocate(sizeof in, sizeof(int), MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 17, MPI_INT, 1 - rank, 0, 17, MPI_INT, window);
    MPI_Get(in, 18, MPI_INT, 1 - rank, 100, 18, MPI_INT, window);
    MPI_Fetch_and_op(out, &in[200], MPI_INT, 1 - rank, 200, MPI_SUM, window);
    MPI_Get_accumulate(NULL, 0, NO_TYPE, &in[300], 19, MPI_INT, 1 - rank, 300, 19, MPI_INT,
                       MPI_NO_OP, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void files(int rank)
{
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, (MPI_Offset)rank * 80, out, 20, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_File_open(WORLD, "data", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_File_read_at(file, 0, in, 1000, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int count, char **arguments)
{
    int rank;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(WORLD, &rank);
    point_to_point(rank);
    collectives(rank);
    between_groups(rank);
    one_sided(rank);
    files(rank);
    MPI_Finalize();
    if (rank == 0)
        puts("done");
    return 0;
}
