/* Two POSIX threads that meet at a barrier, and take turns at having most of the work. */
#include "compute.h"

#include <pthread.h>

static pthread_barrier_t barrier;

static void *work(void *number)
{
    for (int step = 0; step < 40; step++) {
        compute(step % 2 == *(int *)number ? 12000000 : 2000000);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

int main(void)
{
    int numbers[] = {0, 1};
    pthread_t threads[2];
    pthread_barrier_init(&barrier, NULL, 2);
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, work, &numbers[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}
