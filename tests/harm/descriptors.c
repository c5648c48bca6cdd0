/* Programs that take their file descriptors to be theirs alone. */
#include "scene.h"

#include <sys/resource.h>
#include <sys/stat.h>

enum { CLOSE_RANGE = 436, ALL = 17000 };

static int limit(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_cur < ALL ? (int)files.rlim_cur : ALL;
}

static void close_everything(void)
{
#if __GLIBC_PREREQ(2, 34)
    if (is_word(2, "closefrom"))
        closefrom(3);
    if (is_word(2, "close_range"))
        close_range(3, ~0U, 0);
#endif
    if (is_word(2, "syscall"))
        syscall(CLOSE_RANGE, 3, ~0U, 0);
    for (int number = 3; number < ALL; number++) {
        if (is_word(2, "loop") && close(number) == 0)
            printf("%d was open\n", number);
        if (is_word(2, "bare"))
            bare_call(SYS_close, number, 0);
    }
}

/* Closes all it has, opens its input at every number it may, and reads it between regions. */
static void reuses(void)
{
    IN("before", touch(1000));
    close_everything();
    const int input = open(words[0], O_RDONLY);
    for (int number = input + 1; is_word(3, "everywhere") && number < limit() - 16; number++)
        if (is_word(2, "bare"))
            bare_call(SYS_dup3, input, number);
        else
            dup2(input, number);
    long total = 0;
    char block[4096];
    for (ssize_t length; (length = read(input, block, sizeof block)) > 0; rest(0.001))
        IN("reading", total += length);
    IN("after", touch(2000));
    printf("%d: %s\n", input, total == lseek(input, 0, SEEK_END) ? "whole" : "short");
}

/* A scratch file at every number, which nobody else may read, write or close. */
static void guards(void)
{
    const int scratch = open("scratch", O_RDWR | O_CREAT | O_TRUNC, 0600);
    int lost = 0;
    ftruncate(scratch, 100000);
#pragma omp parallel num_threads(3)
    touch(10);
    for (int number = scratch + 1; number < limit(); number++)
        bare_call(SYS_dup3, scratch, number);
    for (int round = 0; round < 13; round++, rest(0.1)) {
#pragma omp parallel num_threads(round % 3 + 1)
        touch(10);
    }
    for (int number = scratch; number < limit(); number++)
        lost += fcntl(number, F_GETFD) < 0;
    struct stat status;
    fstat(scratch, &status);
    printf("%d lost, at %ld, %ld blocks\n", lost, (long)lseek(scratch, 0, SEEK_CUR),
           (long)status.st_blocks);
    for (int number = scratch; number < limit(); number++)
        close(number);
}

static void lowest(void)
{
#pragma omp parallel num_threads(3)
    touch(100);
    struct stat status;
    for (int number = 0; number < ALL; number++)
        if ((number < 64 && bare_call(SYS_fcntl, number, F_GETFD) >= 0) ||
            fcntl(number, F_GETFD) >= 0 || fstat(number, &status) == 0)
            printf("%d ", number);
    printf("next %d\n", dup(1));
}

static void exhausts(void)
{
#pragma omp parallel num_threads(8)
    touch(100);
    int opened = 0;
    while (dup(1) >= 0)
        opened++;
    IN("full", touch(500));
    printf("%d of %d\n", opened, limit());
}

static void forks(void)
{
    if (fork() == 0) {
        int open = 0;
        for (int number = 3; number < ALL; number++)
            open += bare_call(SYS_fcntl, number, F_GETFD) >= 0;
        printf("%d open\n", open);
        exit(0);
    }
    wait(NULL);
    IN("after", touch(2000));
}

static volatile int is_done;

static void *brief(void *unused)
{
    IN("brief", spin(1));
    return unused;
}

static void *start_threads(void *unused)
{
    for (int i = 0; i < 300; i++)
        on_thread(brief, 0);
    is_done = 1;
    return unused;
}

static void redirects_while_threads_start(void)
{
    pthread_t thread;
    int failures = 0;
    pthread_create(&thread, NULL, start_threads, NULL);
    while (!is_done) {
        failures += dup2(STDOUT_FILENO, 3) != 3;
        spin(3000);
        failures += close(3) != 0;
    }
    printf("%d failures\n", failures);
}

static void logs_to_two(void)
{
    close(STDERR_FILENO);
    dprintf(open("log", O_WRONLY | O_CREAT | O_TRUNC, 0600), "data\n");
}

PLAY(SCENE(reuses), SCENE(guards), SCENE(lowest), SCENE(exhausts), SCENE(forks),
     SCENE(redirects_while_threads_start), SCENE(logs_to_two))
