/* A file system that stops answering. From its second write to a journal on, a thread that
 * STALLED_THREAD names never returns; "any" names all. It first makes the file `stalled`, or for
 * a thread of the program `stalled-ending`. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static ssize_t (*real_write)(int, const void *, size_t),
    (*real_pwrite)(int, const void *, size_t, off_t);

__attribute__((constructor)) static void find_real(void)
{
    real_write = dlsym(RTLD_NEXT, "write");
    real_pwrite = dlsym(RTLD_NEXT, "pwrite");
}

static void stall(const void *bytes, size_t size)
{
    static int writes;
    char name[16] = "";
    const char *chosen = getenv("STALLED_THREAD");
    if (!real_write)
        find_real();
    prctl(PR_GET_NAME, name);
    if (size < 8 || memcmp(bytes, "INSTJRNL", 8) != 0 || !writes++ ||
        (strcmp(chosen, "any") != 0 && strcmp(chosen, name) != 0))
        return;
    close(open(strcmp(name, "inst-flusher") == 0 ? "stalled" : "stalled-ending", O_WRONLY | O_CREAT,
               0600));
    for (;;)
        pause();
}

ssize_t write(int descriptor, const void *bytes, size_t size)
{
    stall(bytes, size);
    return real_write(descriptor, bytes, size);
}

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset)
{
    stall(bytes, size);
    return real_pwrite(descriptor, bytes, size, offset);
}
