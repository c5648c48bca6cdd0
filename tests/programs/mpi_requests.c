/* On 2 ranks, the calls whose bytes are not in their arguments. */
#include <mpi.h>

#define WORLD MPI_COMM_WORLD

static int in[3][1000], out[1000], other;

/* NOLINTBEGIN(clang-analyzer-optin.mpi*): the checker knows only MPI_Wait and MPI_Waitall. */

/* Each way of completing gets messages of 1, 2 and 3 integers. */
static void complete_in_every_way(void)
{
    for (int way = 0; way < 7; way++) {
        MPI_Request requests[4] = {MPI_REQUEST_NULL};
        int done, flag, index, indices[4];
        for (int i = 0; i < 3; i++)
            MPI_Irecv(in[i], 1000, MPI_INT, other, i, WORLD, &requests[1 + i]);
        for (int i = 3; i-- > 0;)
            MPI_Send(out, 1 + i, MPI_INT, other, i, WORLD);
        while (requests[1] != MPI_REQUEST_NULL || requests[2] != MPI_REQUEST_NULL ||
               requests[3] != MPI_REQUEST_NULL) {
            for (int i = 0; way == 0 && i < 4; i++)
                MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
            for (int i = 0; way == 1 && i < 4; i++)
                MPI_Test(&requests[i], &flag, MPI_STATUS_IGNORE);
            if (way == 2)
                MPI_Waitany(4, requests, &index, MPI_STATUS_IGNORE);
            if (way == 3)
                MPI_Testany(4, requests, &index, &flag, MPI_STATUS_IGNORE);
            if (way == 4)
                MPI_Waitsome(4, requests, &done, indices, MPI_STATUSES_IGNORE);
            if (way == 5)
                MPI_Testsome(4, requests, &done, indices, MPI_STATUSES_IGNORE);
            if (way == 6)
                MPI_Testall(4, requests, &flag, MPI_STATUSES_IGNORE);
        }
    }
    MPI_Request never;
    MPI_Irecv(in[0], 1000, MPI_INT, other, 99, WORLD, &never);
    MPI_Cancel(&never);
    MPI_Wait(&never, MPI_STATUS_IGNORE);
}

static void persistent(void)
{
    MPI_Request receive, send;
    MPI_Recv_init(in[0], 1000, MPI_INT, other, 0, WORLD, &receive);
    MPI_Send_init(out, 5, MPI_INT, other, 0, WORLD, &send);
    for (int round = 0; round < 4; round++) {
        MPI_Start(&receive);
        MPI_Startall(1, &send);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        MPI_Wait(&receive, MPI_STATUS_IGNORE);
    }
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    MPI_Request_free(&receive);
    MPI_Request_free(&send);
}

static void partly_filled(void)
{
    MPI_Datatype triple;
    MPI_Request request;
    MPI_Type_contiguous(3, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    MPI_Isend(out, 7, MPI_INT, other, 0, WORLD, &request);
    MPI_Recv(in[0], 10, triple, other, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&triple);
}

/* NOLINTEND(clang-analyzer-optin.mpi*) */

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    MPI_Comm_rank(WORLD, &other);
    other = 1 - other;
    complete_in_every_way();
    persistent();
    partly_filled();
    const MPI_Datatype types[] = {MPI_INT, MPI_DOUBLE},
                       own[] = {types[1 - other], types[1 - other]};
    const int counts[] = {3, 3}, starts[] = {0, 400};
    MPI_Alltoallw(out, counts, starts, types, in[0], counts, starts, own, WORLD);
    MPI_Pcontrol(0);
    MPI_Barrier(WORLD);
    return MPI_Finalize();
}
