/* Programs whose threads, time and memory are known, chosen by the first argument. */
#include "work.h"

#include <fcntl.h>
#include <inst.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <threads.h>

#define IN(name, statement) (inst_region_begin(name), statement, inst_region_end(name))

static double cpu_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Uses this much CPU time however loaded the machine is. */
static void burn(double seconds)
{
    for (const double until = cpu_now() + seconds; cpu_now() < until;)
        spin(100000);
}

static void *toucher(void *pages)
{
    touch((long)pages);
    return pages;
}

static void *burner(void *unused)
{
    burn(0.3);
    return unused;
}

static int c11_toucher(void *pages)
{
    touch((long)pages);
    return 7;
}

static void *sleeper(void *unused)
{
    pause();
    return unused;
}

static pthread_t start(void *(*function)(void *), long argument)
{
    pthread_t thread;
    pthread_create(&thread, NULL, function, (void *)argument);
    return thread;
}

static void every_kind(void)
{
    thrd_t c11;
    int result;
    void *returned;
    thrd_create(&c11, c11_toucher, (void *)3000);
    thrd_join(c11, &result);
    pthread_join(start(toucher, 5000), &returned);
    printf("%d %ld\n", result, (long)returned);
}

static void brief_threads(void)
{
    for (int i = 0; i < 2000; i++)
        pthread_join(start(toucher, 10), NULL);
}

static pthread_barrier_t touched;

static void *pool_member(void *pages)
{
    touch((long)pages);
    pthread_barrier_wait(&touched);
    return sleeper(NULL);
}

/* These are still there at the exit. */
static void pool(void)
{
    pthread_barrier_init(&touched, NULL, 4);
    for (int i = 0; i < 3; i++)
        start(pool_member, 4000);
    pthread_barrier_wait(&touched);
}

static void beside_helpers(void)
{
    for (int i = 0; i < 6; i++)
        start(sleeper, 0);
    const pthread_t other = start(burner, 0);
    IN("step", burner(NULL));
    pthread_join(other, NULL);
}

static void *late_worker(void *unused)
{
    rest(1);
    return burner(unused);
}

static void works_late(void)
{
    pthread_join(start(late_worker, 0), NULL);
}

static void *small_worker(void *unused)
{
    burn(0.005);
    pthread_barrier_wait(&touched);
    return unused;
}

static void many_workers(void)
{
    pthread_t threads[100];
    pthread_barrier_init(&touched, NULL, 100);
    for (int i = 0; i < 100; i++)
        threads[i] = start(small_worker, 0);
    for (int i = 0; i < 100; i++)
        pthread_join(threads[i], NULL);
}

static void writes_through_a_mapping(void)
{
    const size_t size = 40 << 20;
    const int file = open("mapped.bin", O_RDWR | O_CREAT, 0600);
    if (ftruncate(file, (off_t)size) == 0)
        memset(mmap(NULL, size, PROT_WRITE, MAP_SHARED, file, 0), 1, size);
}

static void lowest_numbers(void)
{
    pthread_barrier_init(&touched, NULL, 31);
    for (int i = 0; i < 30; i++)
        start(pool_member, 1);
    pthread_barrier_wait(&touched);
    printf("%d\n", open("/dev/null", O_RDONLY));
}

static void burns_and_sleeps(void)
{
    for (int i = 0; i < 20; i++) {
        burn(0.02);
        rest(0.01);
    }
}

/* The worker sleeps while it waits, and the master while it does not. */
static void team_waits(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp master
        rest(0.4);
    }
}

static void with_children(void)
{
    int done[2];
    char byte;
    if (pipe(done) != 0)
        return;
    for (int is_waited_for = 0; is_waited_for < 2; is_waited_for++) {
        if (fork() == 0) {
            burn(0.2);
            if (write(done[1], "", 1) == 1 && !is_waited_for)
                rest(1);
            _exit(0);
        }
        if (read(done[0], &byte, 1) == 1 && is_waited_for)
            wait(NULL);
    }
}

/* No region or call shows where the phases change. */
static void late_faults(void)
{
    rest(0.6);
    touch(8000);
    rest(0.6);
}

static void leak(long steps)
{
    for (long step = 0; step < steps; step++) {
        IN("steady", rest(0.005));
        inst_region_begin("growing");
        memset(mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1,
               1 << 20);
        rest(0.005);
        inst_region_end("growing");
    }
}

static void leaks(void)
{
    leak(100);
}

static void leaks_until_killed(void)
{
    leak(100);
    IN("growing", rest(60));
}

int main(int count, char **words)
{
#define SCENE(name)                                                                                \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(every_kind),
                  SCENE(brief_threads),
                  SCENE(pool),
                  SCENE(beside_helpers),
                  SCENE(lowest_numbers),
                  SCENE(burns_and_sleeps),
                  SCENE(team_waits),
                  SCENE(with_children),
                  SCENE(late_faults),
                  SCENE(leaks),
                  SCENE(works_late),
                  SCENE(many_workers),
                  SCENE(writes_through_a_mapping),
                  SCENE(leaks_until_killed)};
    for (size_t i = 0; count > 1 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(scenes[i].name, words[1]) == 0)
            return scenes[i].play(), 0;
    return 2;
}
