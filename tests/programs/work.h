/* Work whose counts are known. */
#ifndef WORK_H
#define WORK_H

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* Takes exactly this many page faults. */
static inline __attribute__((always_inline)) void touch(long pages)
{
    const long page = getpagesize();
    volatile char *memory = (char *)mmap(NULL, pages * page, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, pages * page, MADV_NOHUGEPAGE);
    for (long i = 0; i < pages; i++)
        memory[i * page] = 1;
    munmap((void *)memory, pages * page);
}

/* Takes this long however loaded the machine is. */
static inline void rest(double seconds)
{
    struct timespec left = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
    while (nanosleep(&left, &left) != 0)
        continue;
}

static inline __attribute__((always_inline)) void spin(long steps)
{
    for (long i = 0; i < steps; i++)
        __asm__ volatile("" : "+r"(i));
}

#endif
