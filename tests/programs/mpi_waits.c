/* Ranks that time their own waiting, on the clock that they share, and print its sum.
 *
 * Usage: mpi_waits allreduce|alltoall|bcast|recv|halo fixed|alternating|random BYTES STEPS WORK
 * EXTRA The last two are microseconds, which are spent asleep if they are negative. */
#include <inst.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, size, bytes;
static char *in, *out;
static const char *call;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void work(const char *region, long microseconds)
{
    inst_region_begin(region);
    if (microseconds < 0)
        usleep(-microseconds);
    for (const double end = now() + 1e-6 * (double)microseconds; now() < end;)
        continue;
    inst_region_end(region);
}

static int is(const char *name)
{
    return strcmp(call, name) == 0;
}

static void communicate(void)
{
    const int left = (rank + size - 1) % size, right = (rank + 1) % size;
    MPI_Request requests[4];
    if (is("allreduce")) {
        MPI_Allreduce(out, in, bytes / 8, MPI_DOUBLE, MPI_SUM, WORLD);
    } else if (is("alltoall")) {
        MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, WORLD);
    } else if (is("halo")) {
        MPI_Irecv(in, bytes, MPI_BYTE, left, 0, WORLD, &requests[0]);
        MPI_Irecv(in + bytes, bytes, MPI_BYTE, right, 1, WORLD, &requests[1]);
        MPI_Isend(out, bytes, MPI_BYTE, right, 0, WORLD, &requests[2]);
        MPI_Isend(out + bytes, bytes, MPI_BYTE, left, 1, WORLD, &requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    } else if (is("bcast")) {
        MPI_Bcast(in, bytes, MPI_BYTE, size - 1, WORLD);
    } else if (rank % 2) {
        MPI_Send(out, bytes, MPI_BYTE, left, 0, WORLD);
    } else {
        MPI_Recv(in, bytes, MPI_BYTE, right, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

static int needs(int waiter, int other)
{
    return is("halo")    ? other == (waiter + 1) % size || waiter == (other + 1) % size
           : is("bcast") ? other == size - 1 || waiter == size - 1
           : is("recv")  ? other == (waiter ^ 1)
                         : 1;
}

/* A call waits until the last rank that it needs has come, if it lasts that long. */
static double waiting(const double (*times)[2], int steps)
{
    double sum = 0;
    for (int at = 0; at < size * steps; at++) {
        double last = times[at][0];
        for (int other = 0; other < size; other++) {
            const double arrival = times[other * steps + at % steps][0];
            if (needs(at / steps, other) && arrival < times[at][1])
                last = fmax(last, arrival);
        }
        sum += last - times[at][0];
    }
    return sum;
}

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    call = words[1];
    bytes = (int)strtol(words[3], NULL, 10);
    const int steps = (int)strtol(words[4], NULL, 10);
    double(*own)[2] = calloc(steps, sizeof *own), (*all)[2] = calloc(steps, size * sizeof *all);
    in = memset(calloc(size + 1, bytes), 0, bytes);
    out = calloc(size + 1, bytes);
    unsigned seed = 1;
    for (int step = 0; step < steps; step++) {
        const int late =
            words[2][0] == 'f' ? size - 1 : (words[2][0] == 'a' ? step : rand_r(&seed)) % size;
        if (is("recv") || is("bcast"))
            MPI_Barrier(WORLD);
        work("common", strtol(words[5], NULL, 10));
        if (rank == late)
            work("extra", strtol(words[6], NULL, 10));
        own[step][0] = now();
        communicate();
        own[step][1] = now();
    }
    MPI_Gather(own, 2 * steps, MPI_DOUBLE, all, 2 * steps, MPI_DOUBLE, 0, WORLD);
    if (rank == 0)
        printf("%.9f\n", waiting(all, steps));
    free(own);
    free(all);
    return MPI_Finalize();
}
