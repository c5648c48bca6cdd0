/* Small programs without MPI, chosen by the first argument. */
#include "work.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inst.h>
#include <link.h>
#include <locale.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#define IN(name, statement) (inst_region_begin(name), statement, inst_region_end(name))
static char **words;

static long number(int position)
{
    return strtol(words[position], NULL, 10);
}

static void pages(void)
{
    IN("work", touch(number(2)));
}

static void names(void)
{
    for (char **name = words + 2; *name; name++)
        IN(*name, touch(10));
}

static void fine_grained(void)
{
    IN("cheap", touch(100));
    for (int i = 0; i < 30000; i++) {
        IN("tiny", touch(1 + i % 3));
        IN("mostly idle", touch(i % 10000 == 7777 ? 20000 : 0));
    }
#pragma omp parallel
    touch(1);
    inst_region_begin("around");
    for (int i = 0; i < 8000; i++) {
#pragma omp parallel
        touch(2);
    }
    inst_region_end("around");
}

static void descend(int depth)
{
    if (depth)
        IN("level", descend(depth - 1));
}

static void limits(void)
{
    descend(500);
    for (int i = 0; i < 5000; i++) {
        char name[32];
        snprintf(name, sizeof name, "generated %d", i);
        IN(name, (void)0);
    }
}

static void misnested(void)
{
    inst_region_end("never begun");
    inst_region_begin("outer");
    inst_region_begin("inner");
    inst_region_end("outer");
    inst_region_end("inner");
    inst_region_end(NULL);
    touch(10000);
}

static void *short_life(void *unused)
{
    IN("thread work", touch(20));
    return unused;
}

static int open_descriptors(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void many_threads(void)
{
    const int before = open_descriptors();
    for (int round = 0; round < 125; round++) {
        pthread_t threads[8];
        for (int i = 0; i < 8; i++)
            pthread_create(&threads[i], NULL, short_life, NULL);
        for (int i = 0; i < 8; i++)
            pthread_join(threads[i], NULL);
    }
    printf("leaked %d\n", open_descriptors() - before);
}

static void main_thread_leaves(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, short_life, NULL);
    pthread_exit(NULL);
}

static void few_descriptors(void)
{
#pragma omp parallel num_threads(16)
    touch(100);
    int opened = 0;
    while (opened < 20 && open("/dev/null", O_RDONLY) >= 0)
        opened++;
    printf("opened %d\n", opened);
}

static void on_child(int signal)
{
    write(STDOUT_FILENO, "child\n", signal == SIGCHLD ? 6 : 0);
}

static void forks(void)
{
    inst_region_begin("parent");
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            IN("child", touch(5000));
            if (i)
                execl("/bin/ls", "ls", "/proc/self/fd", NULL);
            exit(0);
        }
        wait(NULL);
    }
    inst_region_end("parent");
    IN("after", touch(2000));
    signal(SIGCHLD, on_child);
}

static void execs(void)
{
    IN("before", touch(1000));
    const char *way = words[2], *script = "echo $WHO $0";
    char *arguments[] = {"sh", "-c", (char *)script, "replaced", NULL},
         *given[] = {"WHO=given", NULL};
    setenv("WHO", "inherited", 1);
    printf("%d ", execl("/proc/nonexistent", "sh", NULL) == -1 ? errno : 0);
    fflush(stdout);
    IN("after a failure", touch(500));
    if (strcmp(way, "execv") == 0)
        execv("/bin/sh", arguments);
    if (strcmp(way, "execvpe") == 0)
        execvpe("sh", arguments, given);
    if (strcmp(way, "fexecve") == 0)
        fexecve(open("/bin/sh", O_RDONLY), arguments, given);
    if (strcmp(way, "execl") == 0)
        execl("/bin/sh", "sh", "-c", script, "replaced", NULL);
    if (strcmp(way, "execlp") == 0)
        execlp("sh", "sh", "-c", script, "replaced", NULL);
    if (strcmp(way, "execle") == 0)
        execle("/bin/sh", "sh", "-c", script, "replaced", NULL, given);
}

static void plugins(void)
{
    for (long i = 2; words[i]; i++) {
        void *library = dlopen(words[i], RTLD_NOW);
        void (*work)(long) = dlsym(library, "plugin_work");
        work(1000 * (i - 1));
        dlclose(library);
    }
}

static int look_up_in(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    void *library = dlopen(module->dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
    return library && dlclose(library);
}

/* A common way to search for a symbol; it closes libraries with the loader's lock held. */
static void walks_libraries(void)
{
    for (const double start = omp_get_wtime(); omp_get_wtime() < start + 1;)
        dl_iterate_phdr(look_up_in, NULL);
    puts("done");
}

/* Only the entry after each pause does anything. */
static void bursts(void)
{
    for (int step = 0; step < 1000; step++) {
        rest(0.003);
        for (int i = 0; i < 30; i++)
            IN("burst", i ? spin(3000) : touch(1));
    }
}

static void *work_alone(void *unused)
{
    spin(1000000000);
    return unused;
}

static void plain_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work_alone, NULL);
    pthread_join(thread, NULL);
}

static void wide_team(void)
{
#pragma omp parallel num_threads(40)
    touch(1000);
}

/* More region changes with a sample between them than a thread has marks for. */
static void hurried(void)
{
    for (int i = 0; i < 5000; i++) {
        IN("one", touch(1));
        IN("three", touch(3));
    }
}

static void german(void)
{
    printf("%s %.1f\n", setlocale(LC_ALL, "de_DE.UTF-8") ? "de" : "missing", 1.5);
    IN("work", touch(1000));
}

static void dispositions(void)
{
    struct sigaction action;
    for (int signal = 1; signal < 32; signal++)
        if (sigaction(signal, NULL, &action) == 0)
            printf("%d:%d ", signal, action.sa_handler == SIG_DFL);
}

static void on_term(int signal)
{
    write(STDOUT_FILENO, "handled\n", 8);
    _exit(signal + 1);
}

static void leave(int signal)
{
    exit(signal == SIGALRM ? 0 : 1); /* NOLINT(bugprone-signal-handler): as programs really do */
}

static void exits_in_handler(void)
{
    signal(SIGALRM, leave);
    ualarm(20000, 0);
    for (;;) {
        void *volatile block = malloc(50000);
        free(block);
    }
}

static void contended(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
    omp_set_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 0)
            rest(0.5);
        else
            omp_set_lock(&lock);
        omp_unset_lock(&lock);
    }
}

static int overflow(volatile char *above)
{
    volatile char frame[1024] = {(char)(above ? above[0] : 0)};
    return above && above[1] ? 0 : overflow(frame) + frame[1];
}

static void ends(void)
{
    IN("finished", touch(1000));
    inst_region_begin("last");
    if (strcmp(words[2], "handler") == 0)
        signal(SIGTERM, on_term);
    if (strcmp(words[2], "segfault") == 0)
        *(volatile int *)words[3] = 0;
    if (strcmp(words[2], "overflow") == 0)
        overflow(NULL);
    if (strcmp(words[2], "worker_overflow") == 0) {
#pragma omp parallel num_threads(2)
        if (omp_get_thread_num() == 1)
            overflow(NULL);
    }
    if (strcmp(words[2], "in_team") == 0) {
#pragma omp parallel num_threads(2)
        {
            if (omp_get_thread_num() == 1) {
                puts("ready");
                fflush(stdout);
            }
            rest(60);
        }
    }
    if (strcmp(words[2], "abort") == 0)
        abort();
    puts("ready");
    fflush(stdout);
    rest(60);
}

static void busy_forever(void)
{
    puts("ready");
    fflush(stdout);
    for (long i = 0; i < number(2); i++)
        IN("loop", rest(0.001));
}

static __attribute__((noinline)) void heavy(void)
{
    touch(60000);
}

static __attribute__((noinline)) void light(void)
{
    touch(20000);
}

static volatile sig_atomic_t ticks;
static void on_tick(int signal)
{
    ticks += signal == SIGALRM;
}

static void sampled(void)
{
    IN("one", heavy());
    IN("two", light());
    signal(SIGALRM, on_tick);
    ualarm(1000, 0);
    spin(200000000);
    const int slept = usleep(50000);
    printf("%d %d\n", (int)ticks, slept);
    fflush(stdout);
    rest(words[2] ? 60 : 0);
}

int main(int count, char **arguments)
{
#define SCENE(name)                                                                                \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(pages),
                  SCENE(names),
                  SCENE(fine_grained),
                  SCENE(limits),
                  SCENE(misnested),
                  SCENE(many_threads),
                  SCENE(main_thread_leaves),
                  SCENE(few_descriptors),
                  SCENE(forks),
                  SCENE(execs),
                  SCENE(plugins),
                  SCENE(walks_libraries),
                  SCENE(bursts),
                  SCENE(plain_thread),
                  SCENE(wide_team),
                  SCENE(hurried),
                  SCENE(german),
                  SCENE(dispositions),
                  SCENE(ends),
                  SCENE(busy_forever),
                  SCENE(sampled),
                  SCENE(exits_in_handler),
                  SCENE(contended)};
    words = arguments;
    for (size_t i = 0; count > 1 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(scenes[i].name, arguments[1]) == 0) {
            scenes[i].play();
            return 0;
        }
    }
    return 2;
}
