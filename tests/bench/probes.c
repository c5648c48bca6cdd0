/* Times one kind of operation, and prints the nanoseconds for each.
 * With `clocked`, each call stands between two readings of the cycle counter: the floor for any
 * tool that times it.
 *
 * Usage: probes KIND COUNT [clocked], or probes memory */
#include <fcntl.h>
#include <inst.h>
#include <linux/perf_event.h>
#include <mpi.h>
#include <papi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { BATCHES = 21 };
static int set = PAPI_NULL, descriptor, rank;
static bool is_clocked;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static inline void read_clock(void)
{
    if (!is_clocked)
        return;
#if defined(__x86_64__)
    __asm__ volatile("rdtsc" ::: "rax", "rdx");
#else
    __asm__ volatile("mrs x9, cntvct_el0" ::: "x9");
#endif
}

#define CLOCKED(call) (read_clock(), (void)!(call), read_clock())

static void region(void)
{
    inst_region_begin("probe");
    inst_region_end("probe");
}

static void two_reads(void)
{
    unsigned long long group[3];
    CLOCKED(read(descriptor, group, sizeof group) + read(descriptor, group, sizeof group));
}

static void two_papi_reads(void)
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
    read_clock();
#pragma omp parallel
    CLOCKED(0);
    read_clock();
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
    CLOCKED(MPI_Allreduce(&one, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD));
}

static void ping_pong(void)
{
    double ball = 0;
    if (rank == 0)
        CLOCKED(MPI_Send(&ball, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD));
    CLOCKED(MPI_Recv(&ball, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    if (rank == 1)
        CLOCKED(MPI_Send(&ball, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD));
}

static void empty_probe(void)
{
    int found;
    CLOCKED(MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE));
}

static void small_write(void)
{
    static const char bytes[64];
    CLOCKED(write(descriptor, bytes, sizeof bytes));
}

static void print_fraction(void)
{
    static double number = 0.1;
    char text[32];
    snprintf(text, sizeof text, "%.12g", number += 0.123456789012345);
    __asm__ volatile("" ::"r"(text) : "memory");
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

/* Parallel programs have threads, which make every system call dearer. */
static int add_thread(void)
{
    return pthread_create(&(pthread_t){0}, NULL, idle, NULL);
}

static int open_group(void)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .read_format = PERF_FORMAT_GROUP,
                                    .exclude_kernel = 1};
    descriptor = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    event.config = PERF_COUNT_SW_PAGE_FAULTS;
    return descriptor < 0 || syscall(SYS_perf_event_open, &event, 0, -1, descriptor, 0) < 0 ||
           add_thread();
}

static int start_papi(void)
{
    return PAPI_library_init(PAPI_VER_CURRENT) < 0 || PAPI_create_eventset(&set) ||
           PAPI_add_named_event(set, "perf::TASK-CLOCK") ||
           PAPI_add_named_event(set, "perf::PAGE-FAULTS") || PAPI_start(set) || add_thread();
}

static int start_mpi(void)
{
    return MPI_Init(NULL, NULL) || MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}

static int open_file(void)
{
    descriptor = open("written", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    return descriptor < 0 || add_thread();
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

static const struct probe {
    const char *name;
    void (*run)(void);
    int (*start)(void);
} probes[] = {{"region", region, add_thread},
              {"read", two_reads, open_group},
              {"papi", two_papi_reads, start_papi},
              {"papi-high-level", high_level, add_thread},
              {"clock", two_clocks, add_thread},
              {"parallel", parallel, NULL},
              {"thread", thread, add_thread},
              {"allreduce", allreduce, start_mpi},
              {"ping-pong", ping_pong, start_mpi},
              {"iprobe", empty_probe, start_mpi},
              {"write", small_write, open_file},
              {"printf", print_fraction, NULL},
              {NULL, NULL, NULL}};

static int by_size(const void *one, const void *other)
{
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

int main(int count, char **words)
{
    if (count < 3)
        return memory();
    const struct probe *probe = probes;
    while (probe->name && strcmp(probe->name, words[1]) != 0)
        probe++;
    if (!probe->name || (probe->start && probe->start()))
        return 1;
    is_clocked = count > 3;
    /* The median batch leaves out the start, and what the machine's other work disturbed. */
    const long each = strtol(words[2], NULL, 10) / BATCHES;
    double times[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        const double start = now();
        for (long i = 0; i < each; i++)
            probe->run();
        times[batch] = (now() - start) / (double)each;
    }
    qsort(times, BATCHES, sizeof *times, by_size);
    if (rank == 0)
        printf("%.2f\n", times[BATCHES / 2]);
    return probe->start == start_mpi ? MPI_Finalize() : 0;
}
