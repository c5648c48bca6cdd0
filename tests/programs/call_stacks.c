/* Scenes whose CPU time is known by call path. Each is built without frame pointers. */
#include <fcntl.h>
#include <inst.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline, noclone))
/* Keeps the call before it from becoming a jump. */
#define STAY() __asm__ volatile("" ::: "memory")
#define FOR_SECONDS(seconds) for (const double until = cpu_time() + (seconds); cpu_time() < until;)

static double cpu_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

APART void burn(double seconds)
{
    FOR_SECONDS(seconds)
    for (volatile int i = 0; i < 50000; i++)
        continue;
}

APART void heavy(void)
{
    burn(0.6);
    STAY();
}

static inline __attribute__((always_inline)) void inlined(void)
{
    burn(0.2);
    STAY();
}

APART void light(void)
{
    inst_region_begin("marked");
    inlined();
    inst_region_end("marked");
}

APART void format_numbers(void)
{
    char text[64];
    FOR_SECONDS(0.4)
    for (int i = 0; i < 1000; i++)
        snprintf(text, sizeof text, "%g", i / 7.0);
}

APART void ask_the_kernel(void)
{
    FOR_SECONDS(0.4)
    for (int i = 0; i < 1000; i++)
        getppid();
}

APART void save(int file)
{
    static char block[1 << 20];
    FOR_SECONDS(0.02)
    if (pwrite(file, block, sizeof block, 0) < 0)
        abort();
}

APART void with_frame(size_t size)
{
    volatile char array[size];
    for (size_t i = 0; i < size; i++)
        array[i] = 0;
    burn(0.3);
    array[size - 1] = array[0];
}

APART void realigned(void)
{
    _Alignas(64) volatile char fixed[64];
    volatile size_t size = 100;
    volatile char more[size];
    fixed[0] = more[0] = 0;
    with_frame(20000);
    STAY();
}

APART void on_signal(int number)
{
    burn(number * 0.3 / SIGUSR1);
    STAY();
}

APART void interrupted(void)
{
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    STAY();
}

APART void *helper(void *unused)
{
    heavy();
    return unused;
}

APART void touch(size_t pages)
{
    char *memory = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    while (pages--) {
        *memory = 1;
        madvise(memory, 4096, MADV_DONTNEED);
    }
}

APART unsigned descend(unsigned depth, unsigned way)
{
    if (!depth) {
        burn(0.002);
        return way;
    }
    return way >> depth % 32 & 1 ? descend(depth - 1, way) / 3 : descend(depth - 1, way + 1) / 5;
}

APART void uneven_team(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp master
        burn(0.4);
    }
    STAY();
}

int main(int count, char **arguments)
{
    const char *scene = arguments[count - 1];
    pthread_t thread;
    if (strcmp(scene, "callers") == 0) {
        heavy();
        light();
    } else if (strcmp(scene, "libraries") == 0) {
        format_numbers();
        ask_the_kernel();
    } else if (strcmp(scene, "saving") == 0) {
        const int file = open("saved", O_WRONLY | O_CREAT, 0600);
        for (int i = 0; i < 25; i++) {
            burn(0.02);
            save(file);
        }
    } else if (strcmp(scene, "frames") == 0) {
        realigned();
        with_frame(200000);
        interrupted();
    } else if (strcmp(scene, "thread") == 0) {
        pthread_create(&thread, NULL, helper, NULL);
        pthread_join(thread, NULL);
    } else if (strcmp(scene, "faults") == 0) {
        touch(200000);
        heavy();
    } else if (strcmp(scene, "team") == 0) {
        uneven_team();
    } else if (strcmp(scene, "recursion") == 0) {
        for (volatile unsigned way = 0; way < 300; way++)
            way += descend(200, way * 2654435761U);
        heavy();
    } else if (strcmp(scene, "late") == 0) {
        sleep(9);
        heavy();
    }
    STAY();
}
