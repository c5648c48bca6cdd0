/* Calls too short and frequent to time them all. Rank 0 makes them, and sends to itself so that it
 * needs no CPU for rank 1.
 *
 * Usage: brief_calls polls|messages|late|hangs|jumps|writes */
#include <fcntl.h>
#include <inst.h>
#include <mpi.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { CALLS = 300000 };
static char bytes[256];
static sigjmp_buf landing;

static void polls(void)
{
    int found;
    inst_region_begin("polling");
    for (int i = 0; i < 10 * CALLS; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    inst_region_end("polling");
}

/* Every third message has 100 bytes, and the others 8. Prints how long the last receive took. */
static void messages(int last_source)
{
    double began = 0;
    for (int i = 0; i <= CALLS; i++) {
        MPI_Request request = MPI_REQUEST_NULL;
        const int source = i < CALLS ? 0 : last_source;
        if (i == CALLS) {
            MPI_Send(NULL, 0, MPI_BYTE, 1, 1, MPI_COMM_WORLD);
            began = MPI_Wtime();
        }
        if (source == 0)
            MPI_Isend(bytes, i % 3 ? 8 : 100, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
        MPI_Recv(bytes + 128, 128, MPI_BYTE, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    }
    printf("%f\n", MPI_Wtime() - began);
}

static void writes(void)
{
    const int files[] = {creat("even", 0600), creat("odd", 0600)};
    for (int part = 0; part < 2; part++) {
        inst_region_begin(part ? "second" : "first");
        for (int i = 0; i < CALLS / 2; i++)
            if (write(files[i % 2], bytes, i % 2 ? 3 : 10) < 0)
                perror("write");
        inst_region_end(part ? "second" : "first");
    }
}

static void jump_out(int number)
{
    siglongjmp(landing, number);
}

static void lead(const char *scene)
{
    if (!strcmp(scene, "polls"))
        polls();
    if (!strcmp(scene, "writes"))
        writes();
    signal(SIGUSR1, jump_out);
    if (sigsetjmp(landing, 1)) {
        polls();
        _exit(0);
    }
    messages(!strcmp(scene, "late") || !strcmp(scene, "hangs") || !strcmp(scene, "jumps"));
}

int main(int count, char **words)
{
    int rank, leader = getpid();
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Bcast(&leader, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        lead(words[1]);
        return MPI_Finalize();
    }
    for (int has_come = 0; !has_come; usleep(10000))
        MPI_Iprobe(0, 1, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (!strcmp(words[1], "late") || !strcmp(words[1], "hangs") || !strcmp(words[1], "jumps"))
        usleep(700000);
    if (!strcmp(words[1], "late"))
        MPI_Send(bytes, 100, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    if (!strcmp(words[1], "hangs") || !strcmp(words[1], "jumps")) {
        kill(leader, !strcmp(words[1], "hangs") ? SIGTERM : SIGUSR1);
        pause();
    }
    return MPI_Finalize();
}
