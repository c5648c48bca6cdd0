/* Two threads. In `uneven` they take turns at being slow, and each waits until it sees the other
 * finished, so the order does not depend on load. In `locked` they take a critical section and a
 * lock. */
#include <omp.h>
#include <unistd.h>

enum { STEPS = 6, NAP = 30000 };
static _Atomic int finished = -1;
static int total;

__attribute__((noinline)) static void uneven(void)
{
#pragma omp parallel num_threads(2)
    for (int step = 0; step < STEPS; step++) {
        if (omp_get_thread_num() == step % 2) {
            while (finished < step)
                usleep(100);
            usleep(NAP);
        } else {
            finished = step;
        }
#pragma omp barrier
    }
}

__attribute__((noinline)) static void locked(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    for (int step = 0; step < STEPS; step++) {
#pragma omp critical
        total += usleep(NAP / 10);
        omp_set_lock(&lock);
        total++;
        omp_unset_lock(&lock);
    }
}

int main(void)
{
    uneven();
    locked();
    return 0;
}
