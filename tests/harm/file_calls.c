/* Programs whose calls on files are interrupted, left, or made by a child. */
#include "scene.h"

#include <setjmp.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>

static char bytes[4096];
static int file, ends[2];
static sigjmp_buf landing;

static int create(const char *name)
{
    return open(name, O_RDWR | O_CREAT | O_TRUNC | O_APPEND, 0644);
}

static void handle(int number, void (*handler)(int))
{
    sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

static void tick_every(long microseconds)
{
    const struct timeval period = {0, microseconds};
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

static void clean_up(void *unused)
{
    (void)unused;
    printf("cleaned up %zd\n", write(file, bytes, 5));
}

static void *reads_until_cancelled(void *source)
{
    inst_region_begin("reader");
    pthread_cleanup_push(clean_up, NULL);

    FILE *stream = is_word(2, "stream") ? fdopen(*(int *)source, "r") : NULL;
    if (!is_word(2, "pipe"))
        pthread_cancel(pthread_self());
    printf("read %zd\n", stream ? (ssize_t)getc(stream) : read(*(int *)source, bytes, 1));
    pthread_cleanup_pop(0);
    return NULL;
}

static void cancels(void)
{
    pthread_t thread;
    void *result;
    file = create("data");
    pipe(ends);
    pthread_create(&thread, NULL, reads_until_cancelled, is_word(2, "pipe") ? ends : &file);
    if (is_word(2, "pipe"))
        pthread_cancel(thread);
    pthread_join(thread, &result);
    printf("cancelled %d\n", result == PTHREAD_CANCELED);
    IN("after", usleep(20000));
}

static void do_nothing(int number)
{
    (void)number;
}

static void report(const char *what, long result)
{
    const int error = errno;
    printf("%s %ld %d\n", what, result, error);
    errno = EDOM;
}

static void interrupted(void)
{
    pipe(ends);
    mkfifo("fifo", 0600);
    handle(SIGALRM, do_nothing);
    tick_every(5000);
    report("read", read(ends[0], bytes, 1));
    report("getc", getc(fdopen(ends[0], "r")));
    report("open", open("fifo", O_RDONLY));
    tick_every(0);
}

static void keeps_errno(void)
{
    errno = EDOM;
    report("open", file = create("data"));
    report("write", write(file, bytes, 10));
    report("unlink", unlink("data"));
    report("copy", write(dup(file), bytes, 10));
    report("no memory", write(file, (void *)8, 10));
    report("no name", open((char *)8, O_RDONLY));
    report("no descriptor", read(77, bytes, 1));
    report("negative", write(-1, bytes, 1));
    report("high", fsync(1 << 30));
    report("missing", fopen("missing", "r") != NULL);
    report("close", close(file));
    report("again", close(file));
    report("next", create("other"));
}

static void jump_back(int number)
{
    siglongjmp(landing, number);
}

/* Writing past the limit on a file's size raises a signal within the call. */
static void jumps_out(void)
{
    file = create("data");
    handle(SIGXFSZ, jump_back);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 30, 1 << 30});
    const int beyond = open("data", O_WRONLY);
    inst_region_begin("jumping");
    if (!sigsetjmp(landing, 1))
        pwrite(beyond, bytes, 1, 1 << 30);
    else
        puts("jumped");
    IN("after", usleep(20000));
    inst_region_end("jumping");
    write(file, bytes, 9);
}

static volatile sig_atomic_t ticks;

static void write_a_byte(int number)
{
    (void)number;
    ticks += (sig_atomic_t)write(file, bytes, 1);
}

static void handler_writes_too(void)
{
    file = create("data");
    handle(SIGALRM, write_a_byte);
    tick_every(200);
    while (ticks < 300)
        write(file, bytes, 2);
    tick_every(0);
}

/* The child gives the parent's numbers to other files, in the parent's memory. */
static void has_children(void)
{
    file = create("parent");
    const int unused = dup(file);
    write(file, bytes, 1);
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
    const pid_t child = is_word(2, "vfork") ? vfork() : fork();
    if (!child) {
        write(file, bytes, 100);
        const int other = create("child");
        write(dup2(other, file), bytes, 100);
        write(dup2(other, unused), bytes, 100);
        _exit(3);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
    int status;
    waitpid(child, &status, 0);
    write(file, bytes, 2);
    write(unused, bytes, 4);
    printf("%d\n", WEXITSTATUS(status));
}

PLAY(SCENE(cancels), SCENE(interrupted), SCENE(keeps_errno), SCENE(jumps_out),
     SCENE(handler_writes_too), SCENE(has_children))
