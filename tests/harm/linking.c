/* Programs that depend on how their symbols are bound. This one has no OpenMP or MPI of its own. */
#include "scene.h"

#include <dlfcn.h>

static int mode_of(const char *text)
{
    return (strstr(text, "lazy") ? RTLD_LAZY : RTLD_NOW) |
           (strstr(text, "global") ? RTLD_GLOBAL : 0) | (strstr(text, "deep") ? RTLD_DEEPBIND : 0);
}

/* Takes pairs of a library and its mode, and then calls each that has the function. */
static void loads(void)
{
    void *libraries[8];
    int count = 0;
    for (char **word = words + 2; *word; word += 2)
        if (!(libraries[count++] = dlopen(word[0], mode_of(word[1]))))
            puts(dlerror());
    for (int i = 0; i < count; i++) {
        long (*count_cells)(int) = dlsym(libraries[i], "count_cells"),
             (*at_load)(void) = dlsym(libraries[i], "counted_at_load");
        if (count_cells)
            printf("%ld %ld\n", count_cells(1000), at_load());
    }
}

static void reloads(void)
{
    long sum = 0;
    dlopen("libgomp.so.1", RTLD_NOW);
    for (int i = 0; i < 2000; i++) {
        void *library = dlopen(words[2], i % 2 ? RTLD_NOW : RTLD_LAZY);
        long (*count_cells)(int) = dlsym(library, "count_cells");
        sum += i % 100 < 2 ? count_cells(10) : 0;
        dlclose(library);
    }
    printf("%ld\n", sum);
}

extern int MPI_Init(int *, char ***) __attribute__((weak));
extern void GOMP_barrier(void) __attribute__((weak));
extern void mpi_barrier_(void) __attribute__((weak));

static void probes(void)
{
    printf("%d %d %d ", MPI_Init != NULL, GOMP_barrier != NULL, mpi_barrier_ != NULL);
    printf("%d %d\n", dlsym(RTLD_DEFAULT, "MPI_Init") != NULL,
           dlsym(dlopen(NULL, RTLD_LAZY), "GOMP_parallel") != NULL);
    puts(strstr(dlerror(), "undefined symbol"));
}

static int (*volatile kept)(int) = close;

static void compares(void)
{
    Dl_info found;
    dladdr(kept, &found);
    printf("%d %d %s\n", kept == close, dlsym(RTLD_DEFAULT, "close") == close,
           strrchr(found.dli_fname, '/'));
}

static void reads_its_action(void)
{
    struct sigaction old;
    sigaction(SIGUSR1, NULL, &old);
    printf("%d %d\n", old.sa_handler == SIG_DFL, signal(SIGTERM, SIG_IGN) == SIG_DFL);
}

static void *nothing(void *unused)
{
    return unused;
}

static void forks_a_thread(void)
{
    int status = -1;
    if (fork() == 0) {
        on_thread(nothing, 0);
        _exit(0);
    }
    wait(&status);
    printf("%d\n", status);
}

static void keeps_an_error(void)
{
    dlopen("/nonexistent", RTLD_NOW);
    signal(SIGUSR1, SIG_IGN);
    IN("between", close(100));
    puts(dlerror());
}

/* Names of the C library's, for other things. */
static void finds_namesakes(void)
{
    void *library = dlopen(words[2], RTLD_LAZY | RTLD_DEEPBIND);
    double (*filter)(double) = dlsym(library, "filter"), (*own)(double) = dlsym(library, "sigset");
    printf("%g %g %d\n", filter(1.5), own(2), *(int *)dlsym(library, "daemon"));
}

PLAY(SCENE(loads), SCENE(reloads), SCENE(probes), SCENE(compares), SCENE(reads_its_action),
     SCENE(forks_a_thread), SCENE(keeps_an_error), SCENE(finds_namesakes))
