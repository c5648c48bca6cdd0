/* Times one kind of operation and prints nanoseconds for each.
 *
 * Usage: probes region|papi|papi-high-level|clock|parallel|thread|allreduce|memory COUNT */
#include <inst.h>
#include <mpi.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BATCHES = 20 };
static int set = PAPI_NULL;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static void region(void)
{
    inst_region_begin("probe");
    inst_region_end("probe");
}

static void two_reads(void)
{
    long long values[2];
    PAPI_read(set, values);
    PAPI_read(set, values);
}

static void high_level(void)
{
    PAPI_hl_region_begin("probe");
    PAPI_hl_region_end("probe");
}

static void two_clocks(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    clock_gettime(CLOCK_MONOTONIC, &time);
}

static void parallel(void)
{
#pragma omp parallel
    __asm__ volatile("");
}

static void *nothing(void *unused)
{
    return unused;
}

static void thread(void)
{
    pthread_t brief;
    pthread_create(&brief, NULL, nothing, NULL);
    pthread_join(brief, NULL);
}

static void allreduce(void)
{
    double one = 1, sum;
    MPI_Allreduce(&one, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

/* Prints the kilobytes that are this process's alone, after 200 regions on 8 threads. */
static int memory(void)
{
#pragma omp parallel num_threads(8)
    for (int i = 0; i < 200000; i++) {
        char name[16];
        snprintf(name, sizeof name, "region %d", i % 200);
        inst_region_begin(name);
        inst_region_end(name);
    }
    nanosleep(&(struct timespec){1, 500000000}, NULL);
    long total = 0;
    FILE *status = fopen("/proc/self/status", "r");
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (!strncmp(line, "RssAnon:", 8) || !strncmp(line, "RssShmem:", 9))
            total += strtol(strchr(line, ':') + 1, NULL, 10);
    printf("%ld\n", total);
    return !status || fclose(status);
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

int main(int count, char **words)
{
    if (count != 3 || !strcmp(words[1], "memory"))
        return memory();
    void (*probe)(void) = !strcmp(words[1], "region")      ? region
                          : !strcmp(words[1], "papi")      ? two_reads
                          : !strcmp(words[1], "clock")     ? two_clocks
                          : !strcmp(words[1], "parallel")  ? parallel
                          : !strcmp(words[1], "thread")    ? thread
                          : !strcmp(words[1], "allreduce") ? allreduce
                                                           : high_level;
    /* Parallel programs have threads, which make every system call dearer. */
    if (probe != allreduce && probe != parallel)
        pthread_create(&(pthread_t){0}, NULL, idle, NULL);
    int rank = 0;
    if (probe == allreduce && MPI_Init(&count, &words) == MPI_SUCCESS)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (probe == two_reads &&
        (PAPI_library_init(PAPI_VER_CURRENT) < 0 || PAPI_create_eventset(&set) ||
         PAPI_add_named_event(set, "perf::TASK-CLOCK") ||
         PAPI_add_named_event(set, "perf::PAGE-FAULTS") || PAPI_start(set)))
        return 1;
    /* The quickest batch is the one that the machine's other work disturbed least. */
    const long each = strtol(words[2], NULL, 10) / BATCHES;
    double best = 0;
    for (int batch = 0; batch < BATCHES; batch++) {
        const double start = now();
        for (long i = 0; i < each; i++)
            probe();
        const double time = (now() - start) / (double)each;
        best = batch == 0 || time < best ? time : best;
    }
    if (rank == 0)
        printf("%.2f\n", best);
    return probe == allreduce ? MPI_Finalize() : 0;
}
