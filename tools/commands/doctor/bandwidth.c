#include "tools/commands/doctor/bandwidth.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 6, LEAST_MEGABYTES = 512, MEGABYTES_PER_THREAD = 32 };

struct streamer {
    pthread_t thread;
    size_t cpu, length;
    pthread_barrier_t *barrier;
    double best;
};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Updating in place moves exactly three words for each element: two read and one written back. */
static void *stream(void *argument)
{
    struct streamer *streamer = argument;
    cpu_set_t own;
    CPU_ZERO(&own);
    CPU_SET(streamer->cpu, &own);
    sched_setaffinity(0, sizeof own, &own);
    typedef double pair __attribute__((vector_size(16)));
    const size_t pairs = streamer->length / 2;
    pair *sums = must_realloc(NULL, pairs, sizeof(pair)),
         *terms = must_realloc(NULL, pairs, sizeof(pair));
    for (size_t i = 0; i < pairs; i++)
        sums[i] = terms[i] = (pair){1, 2};
    for (int32_t round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(streamer->barrier);
        const double start = seconds_now();
        for (size_t i = 0; i < pairs; i++)
            sums[i] += terms[i];
        __asm__ volatile("" : : "r"(sums) : "memory");
        pthread_barrier_wait(streamer->barrier);
        const double time = seconds_now() - start;
        streamer->best = round == 0 || time < streamer->best ? time : streamer->best;
    }
    free(sums);
    free(terms);
    return NULL;
}

double bandwidth_measure(size_t *threads)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    const size_t count = *threads = (size_t)CPU_COUNT(&allowed);
    const size_t megabytes = LEAST_MEGABYTES / count > MEGABYTES_PER_THREAD
                                 ? LEAST_MEGABYTES / count
                                 : MEGABYTES_PER_THREAD;
    const size_t length = (megabytes << 20) / (2 * sizeof(double));
    struct streamer *streamers = must_alloc(count, sizeof *streamers);
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, (unsigned)count);
    for (size_t cpu = 0, started = 0; started < count; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        streamers[started] = (struct streamer){.cpu = cpu, .length = length, .barrier = &barrier};
        /* Those already started wait at the barrier until the process ends. */
        if (pthread_create(&streamers[started].thread, NULL, stream, &streamers[started]) != 0)
            return 0;
        started++;
    }
    double slowest = 0;
    for (size_t i = 0; i < count; i++) {
        pthread_join(streamers[i].thread, NULL);
        slowest = streamers[i].best > slowest ? streamers[i].best : slowest;
    }
    pthread_barrier_destroy(&barrier);
    free(streamers);
    return 3.0 * sizeof(double) * (double)(length * count) / slowest;
}
