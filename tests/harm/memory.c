/* Programs that would notice inst's memory, its locks or its thread. */
#include "scene.h"

#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>

static void shows_its_heap(void)
{
    char *volatile first = malloc(100);
#pragma omp parallel num_threads(4)
    IN("work", touch(100));
    char *text = NULL;
    size_t size = 0;
    const long offset = (long)first % 4096;
    FILE *description = open_memstream(&text, &size);
    malloc_info(0, description);
    fclose(description);
    printf("%ld, %s\n", offset, strstr(text, "<heap nr=\"1\">") ? "more arenas" : "one arena");
    free(first);
}

/* Whether the heap is trimmed at each step hangs on what else is in it. */
static void churns(void)
{
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    for (int i = 0; i < 300; i++) {
        char *volatile block = malloc(500000);
        memset(block, i, 500000);
#pragma omp parallel num_threads(2)
        block[0] = 1;
        free(block);
    }
    getrusage(RUSAGE_SELF, &after);
    printf("%ld thousand faults\n", (after.ru_minflt - before.ru_minflt) / 1000);
}

static void allocates_a_lot(void)
{
    void *volatile block = malloc(2500UL << 20);
    puts(block ? "allocated" : "out of memory");
    free(block);
}

static pthread_barrier_t used_up;

static void *work_without_memory(void *unused)
{
    pthread_barrier_wait(&used_up);
    IN("first on its thread", spin(1));
    return unused;
}

static void runs_out(void)
{
    pthread_t thread;
    pthread_barrier_init(&used_up, NULL, 2);
    pthread_create(&thread, NULL, work_without_memory, NULL);
    IN("work", touch(1000));
    setrlimit(RLIMIT_AS, &(struct rlimit){1, 1});
    pthread_barrier_wait(&used_up);
    pthread_join(thread, NULL);
    for (int i = 0; i < (is_word(2, "many") ? 1500 : 3); i++) {
        char name[16];
        snprintf(name, sizeof name, "late %d", i);
        IN(name, spin(1));
    }
    say("done\n");
}

static volatile int is_full;

#ifdef OWN_STRDUP
char *strdup(const char *text)
{
    char *copy = is_full ? NULL : malloc(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}
#endif

static void needs_a_large_stack(void)
{
    volatile char frame[1 << 20];
    for (size_t i = sizeof frame; i > 0; i -= 1024)
        frame[i - 1] = 1;
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    printf("exit handler, %d\n", sigismember(&mask, SIGTERM));
}

static void *outlive(void *unused)
{
    is_full = 1;
    rest(0.4);
    puts("done");
    return unused;
}

static void main_thread_leaves(void)
{
    pthread_t thread;
    atexit(needs_a_large_stack);
    pthread_create(&thread, NULL, outlive, NULL);
    pthread_exit(NULL);
}

static int visit_slowly(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)module, (void)size, (void)unused;
    rest(0.2);
#pragma omp parallel num_threads(2)
    IN("visit", touch(500));
    return 1;
}

static void holds_the_loaders_lock(void)
{
    dl_iterate_phdr(visit_slowly, NULL);
    puts("done");
}

static void *brief(void *unused)
{
    IN("brief", touch(10));
    return unused;
}

/* All that once took a lock of the snapshot thread's, which the test holds up for good. */
static void goes_on_meanwhile(void)
{
    while (access("stalled", F_OK) != 0)
        IN("before", rest(0.01));
    on_thread(brief, 0);
    dlclose(dlopen("libz.so.1", RTLD_NOW));
    if (fork() == 0)
        _exit(0);
    wait(NULL);
    for (int i = 0; i < 2000; i++)
        IN("hurried", touch(1));
    if (is_word(2, "killed"))
        raise(SIGTERM);
}

/* No fork handler runs. */
static void forks_barely(void)
{
    int status = -1;
    IN("before", touch(1000));
    if (bare_call(SYS_clone, SIGCHLD, 0) == 0) {
        IN("child", touch(1000));
        _exit(0);
    }
    wait(&status);
    printf("%d\n", status);
}

static void unshares(void)
{
    IN("before", touch(1000));
    const int mounts = open("/proc/self/ns/mnt", O_RDONLY);
    char *here = getcwd(NULL, 0);
    printf("%d ", setns(mounts, 0) == 0 ? 0 : errno);
    chdir(here);
    free(here);
    printf("%d\n", (is_word(2, "syscall") ? syscall(SYS_unshare, CLONE_NEWUSER)
                                          : unshare(CLONE_NEWUSER)) == 0
                       ? 0
                       : errno);
    IN("after", touch(2000));
    fflush(stdout);
    if (is_word(3, "waits"))
        rest(60);
}

PLAY(SCENE(shows_its_heap), SCENE(churns), SCENE(allocates_a_lot), SCENE(runs_out),
     SCENE(main_thread_leaves), SCENE(holds_the_loaders_lock), SCENE(goes_on_meanwhile),
     SCENE(forks_barely), SCENE(unshares))
