/* On 4 ranks, messages through every kind of communicator. Each is noted, in world ranks, as a line
 * "from to bytes" of the file sent.RANK. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>

#define WORLD MPI_COMM_WORLD
enum { SIZE = 4, THREADS = 3, ROUNDS = 100 };

static int rank;
static FILE *notes;
static char out[4096];

static void swap(MPI_Comm communicator, int to, int world_to, int bytes, int tag)
{
    char in[sizeof out];
    MPI_Request requests[2];
    MPI_Irecv(in, sizeof in, MPI_BYTE, MPI_ANY_SOURCE, tag, communicator, &requests[0]);
    MPI_Isend(out, bytes, MPI_BYTE, to, tag, communicator, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    fprintf(notes, "%d %d %d\n", rank, world_to, bytes);
}

/* The handles are used again, for other members. */
static void split_and_reordered(void)
{
    MPI_Comm part;
    for (int bit = 1; bit <= 2; bit++) {
        MPI_Comm_split(WORLD, rank & ~bit, rank, &part);
        swap(part, !(rank & bit), rank ^ bit, 10 * bit + rank, 0);
        MPI_Comm_free(&part);
    }
    MPI_Comm_split(WORLD, 0, -rank, &part);
    swap(part, (SIZE - rank) % SIZE, (rank + SIZE - 1) % SIZE, 100 + rank, 0);
    MPI_Send(out, 9, MPI_BYTE, MPI_PROC_NULL, 0, part);
    MPI_Comm_free(&part);
}

static void between_groups(void)
{
    MPI_Comm half, both, merged;
    MPI_Comm_split(WORLD, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 5, &both);
    swap(both, 1 - rank / 2, 3 - rank, 200 + rank, 0);
    MPI_Intercomm_merge(both, rank % 2 == 0, &merged);
    static const int world[] = {1, 3, 0, 2}, own[] = {2, 0, 3, 1};
    swap(merged, (own[rank] + 1) % SIZE, world[(own[rank] + 1) % SIZE], 300 + rank, 0);
    MPI_Comm_free(&merged);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

static void persistent_and_one_sided(void)
{
    char in[sizeof out], *memory;
    MPI_Comm reversed;
    MPI_Request requests[2];
    MPI_Win window;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Recv_init(in, sizeof in, MPI_BYTE, rank, 0, reversed, &requests[0]);
    MPI_Send_init(out, 400 + rank, MPI_BYTE, rank, 0, reversed, &requests[1]);
    MPI_Win_allocate(sizeof out, 1, MPI_INFO_NULL, reversed, &memory, &window);
    for (int round = 0; round < 3; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* NOLINT(clang-analyzer-optin.mpi*) */
        fprintf(notes, "%d %d %d\n", rank, 3 - rank, 400 + rank);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Comm_free(&reversed);
    MPI_Win_fence(0, window);
    MPI_Put(out, 500, MPI_BYTE, 0, (MPI_Aint)500 * rank, 500, MPI_BYTE, window);
    MPI_Get(in, 600 + rank, MPI_BYTE, 1, 0, 600 + rank, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    fprintf(notes, "%d 3 500\n2 %d %d\n", rank, rank, 600 + rank);
}

static void *in_thread(void *communicator)
{
    for (int round = 0; round < ROUNDS; round++)
        swap(*(MPI_Comm *)communicator, rank, 3 - rank, 1000 + round, round);
    return NULL;
}

static void from_threads(void)
{
    pthread_t threads[THREADS];
    MPI_Comm own[THREADS];
    for (int i = 0; i < THREADS; i++) {
        MPI_Comm_split(WORLD, 0, -rank, &own[i]);
        pthread_create(&threads[i], NULL, in_thread, &own[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(int count, char **words)
{
    int level;
    char name[32];
    MPI_Init_thread(&count, &words, count > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    snprintf(name, sizeof name, "sent.%d", rank);
    notes = fopen(name, "w");
    split_and_reordered();
    between_groups();
    if (count > 1)
        from_threads();
    else
        persistent_and_one_sided();
    fclose(notes);
    return MPI_Finalize();
}
