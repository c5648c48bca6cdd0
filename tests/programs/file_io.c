/* Moves known numbers of bytes to and from files, in every way that the C library offers. */
#include "../harm/scene.h"

#include <aio.h>
#include <dirent.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <wchar.h>

#define MUST(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))

static char bytes[1 << 17];

static int create(const char *name)
{
    const int file = open(name, O_RDWR | O_CREAT | O_TRUNC, 0644);
    MUST(file >= 0);
    return file;
}

static void put(int file, size_t size)
{
    MUST(write(file, bytes, size) == (ssize_t)size);
}

static void make(const char *name, size_t size)
{
    const int file = create(name);
    put(file, size);
    close(file);
}

/* Each call moves another power of two, so that a wrong sum names it. The compiler cannot know
 * `one`, and so takes the checked spellings if it is asked to. */
static void spellings(void)
{
    const volatile size_t one = 1;
    const volatile int read_only = O_RDONLY;
#define PIECE(size) (&(struct iovec){bytes, size})
    int file = create("data");
    put(file, 1);
    MUST(writev(file, PIECE(2), 1) == 2 && pwrite(file, bytes, 4, 0) == 4);
    MUST(pwritev(file, PIECE(8), 1, 0) == 8 && pwritev2(file, PIECE(16), 1, 0, 0) == 16);
    MUST(syscall(SYS_write, file, bytes, 32) == 32);
    MUST(ftruncate(file, 100) == 0 && fsync(file) == 0 && close(file) == 0);
    file = openat(AT_FDCWD, "data", read_only);
    MUST(read(file, bytes, one) == 1 && readv(file, PIECE(2), 1) == 2);
    MUST(pread(file, bytes, 4 * one, 0) == 4 && preadv(file, PIECE(8), 1, 0) == 8);
    MUST(preadv2(file, PIECE(16), 1, 0, 0) == 16 && syscall(SYS_pread64, file, bytes, 32, 0) == 32);
    MUST(pread(file, bytes, 1000, 36) == 64 && write(file, bytes, 1000) < 0);
    close(file);
}

static void copies_of_descriptors(void)
{
    const int first = create("first"), second = create("second");
    put(dup(first), 1);
    put(fcntl(first, F_DUPFD, 100), 2);
    FILE *stream = fdopen(dup(first), "w");
    MUST(fwrite(bytes, 1, 4, stream) == 4 && fclose(stream) == 0);
    put(dup2(first, 50), 8);
    put(dup2(second, 50), 100);
    put(dup3(first, 50, 0), 16);
}

/* A pipe takes the number that a file had, and then a file again. */
static void take_over(int number)
{
    int ends[2];
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && ends[0] == number);
    put(ends[0], 1000);
    close(ends[0]);
    close(ends[1]);
}

static void reused_numbers(void)
{
    const int kept = create("kept"), number = dup(kept);
    put(number, 1);
    close(number);
    take_over(number);
    put(dup(kept), 2);
    syscall(SYS_close, number);
    take_over(number);
    put(dup(kept), 4);
    if (syscall(436 /* close_range */, number, number, 0) != 0)
        close(number);
    take_over(number);
    fclose(fopen("kept", "r"));
    take_over(number);
    fclose(fopen("kept", "rm"));
    take_over(number);
    DIR *folder = opendir(".");
    fsync(dirfd(folder));
    closedir(folder);
    put(dup(kept), 8);
}

static void between_files(void)
{
    int ends[2];
    make("from", 1000);
    const int from = open("from", O_RDONLY), to = create("to");
    MUST(pipe(ends) == 0 && sendfile(to, from, NULL, 1) == 1);
    MUST(copy_file_range(from, NULL, to, NULL, 2, 0) == 2);
    MUST(sendfile(ends[1], from, NULL, 8) == 8 && splice(ends[0], NULL, to, NULL, 4, 0) == 4);
}

static void await(struct aiocb *request)
{
    while (aio_error(request) == EINPROGRESS)
        aio_suspend((const struct aiocb *[]){request}, 1, NULL);
    MUST(aio_return(request) == (ssize_t)request->aio_nbytes);
}

static void asynchronous(void)
{
    struct aiocb request = {.aio_fildes = create("data"), .aio_buf = bytes, .aio_nbytes = 300};
    MUST(aio_write(&request) == 0);
    await(&request);
    request.aio_nbytes = 20;
    MUST(aio_read(&request) == 0);
    await(&request);
}

static void streams(void)
{
    FILE *stream = fopen("text", "w");
    for (int i = 0; i < 1000; i++)
        fprintf(stream, "%9d\n", i);
    fwrite(bytes, 1, 100000, stream);
    putc_unlocked('x', stream);
    stream = freopen("text", "r", stream);
    while (getc(stream) != EOF)
        continue;
    fclose(stream);
    stream = fopen("wide", "w");
    fwprintf(stream, L"%7d", 1);
    fclose(stream);
    const int file = create("printed");
    dprintf(file, "%11d", 1);
    fputs("never closed", fopen("open", "w"));
    IN("last", printf("%5000d", 1));
}

static void leaves_open(void)
{
    fputs("never closed", fopen("open", "a"));
}

static void names(void)
{
    MUST(mkdir("folder", 0755) == 0 && symlink("folder", "link") == 0);
    const int moved = create("before"), gone = create("gone"), copy = dup(gone);
    MUST(rename("before", "after") == 0 && unlink("gone") == 0 && chdir("link") == 0);
    put(moved, 1);
    put(copy, 2);
    make("inner", 4);
    make("../link/./inner", 8);
    make("../outer", 16);
}

static void named(void)
{
    for (char **name = words + 2; *name; name++)
        make(*name, 10);
}

/* So many files, each in a folder of its own or all in one. */
static void many(void)
{
    char name[64];
    mkdir("out", 0755);
    for (long i = 0; i < strtol(words[2], NULL, 10); i++) {
        snprintf(name, sizeof name, "out/%ld", i);
        if (is_word(3, "apart") && mkdir(name, 0755) == 0)
            snprintf(name, sizeof name, "out/%ld/data", i);
        make(name, 10);
    }
    make(is_word(3, "apart") ? "out/0/data" : "out/0", 5);
}

static void no_files(void)
{
    int ends[2];
    char name[64];
    MUST(pipe(ends) == 0 && mkfifo("fifo", 0600) == 0);
    put(ends[1], 10);
    put(open("fifo", O_RDWR), 10);
    put(open("/dev/null", O_WRONLY), 10);
    put(memfd_create("memory", 0), 10);
    snprintf(name, sizeof name, "/inst-test-%d", getpid());
    put(shm_open(name, O_RDWR | O_CREAT, 0600), 10);
    shm_unlink(name);
    MUST(read(open("/proc/self/stat", O_RDONLY), bytes, 10) == 10);
    MUST(read(open("/bin/sh", O_RDONLY), bytes, 10) == 10);
    MUST(getc(fopen("/etc/passwd", "r")) != EOF && open("missing", O_RDONLY) < 0);
}

static void regions(void)
{
    const int file = create("data");
    inst_region_begin("outer");
    put(file, 1);
    IN("inner", put(file, 20));
    IN("idle", (void)0);
    inst_region_end("outer");
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 10000; i++)
        put(file, 3);
}

static void hang(int number)
{
    for (;;)
        sleep((unsigned)number);
}

/* The second write never returns, since it is past the limit on a file's size. */
static void hangs(void)
{
    const int file = create("data");
    put(file, 77);
    signal(SIGXFSZ, hang);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 30, 1 << 30});
    MUST(pwrite(file, bytes, 1, 1 << 30) < 0);
}

PLAY(SCENE(spellings), SCENE(copies_of_descriptors), SCENE(reused_numbers), SCENE(between_files),
     SCENE(asynchronous), SCENE(streams), SCENE(leaves_open), SCENE(names), SCENE(named),
     SCENE(many), SCENE(no_files), SCENE(regions), SCENE(hangs))
