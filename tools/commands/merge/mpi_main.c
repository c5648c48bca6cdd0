/* What `inst merge` becomes under a launcher. It is a program of its own so that inst needs no MPI.
 */
#include "tools/commands/cli.h"
#include "tools/commands/merge/crew.h"

#include <mpi.h>
#include <stdlib.h>

/* The latest sends, oldest at `next`. */
static struct {
    MPI_Request *requests;
    void **bytes;
    size_t count, next;
} sends;

static void finish_send(size_t slot)
{
    if (sends.bytes[slot])
        MPI_Wait(&sends.requests[slot], MPI_STATUS_IGNORE);
    free(sends.bytes[slot]);
}

static void send_message(struct message message)
{
    const size_t slot = sends.next++ % sends.count;
    finish_send(slot);
    sends.bytes[slot] = message.bytes ? message.bytes : must_alloc(1, 1);
    MPI_Isend(sends.bytes[slot], (int)message.size, MPI_BYTE, (int)message.peer, 0, MPI_COMM_WORLD,
              &sends.requests[slot]);
}

static bool receive_message(struct message *message, bool wait)
{
    MPI_Status status;
    int arrived = 1, length;
    if (wait)
        MPI_Probe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
    else
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &arrived, &status);
    if (!arrived)
        return false;
    MPI_Get_count(&status, MPI_BYTE, &length);
    *message = (struct message){must_realloc(NULL, (size_t)length, 1), (size_t)length,
                                (size_t)status.MPI_SOURCE};
    MPI_Recv(message->bytes, length, MPI_BYTE, status.MPI_SOURCE, 0, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    return true;
}

int main(int count, char **words)
{
    int rank, size;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    crew = (struct crew){(size_t)rank, (size_t)size, send_message, receive_message};
    sends.count = MESSAGES_IN_FLIGHT * (rank ? 1 : crew.size);
    sends.requests = must_alloc(sends.count, sizeof(MPI_Request));
    sends.bytes = must_alloc(sends.count, sizeof *sends.bytes);
    const int status = cli_main(count, words);
    /* The others may be waiting for work. */
    if (status != 0 && rank == 0 && size > 1)
        MPI_Abort(MPI_COMM_WORLD, status);
    for (size_t slot = 0; slot < sends.count; slot++)
        finish_send(slot);
    free(sends.requests);
    free(sends.bytes);
    MPI_Finalize();
    return rank == 0 ? status : 0;
}
