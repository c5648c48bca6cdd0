/* Two POSIX threads, one with most of the work. */
#include "compute.h"

#include <pthread.h>

static void *work(void *steps)
{
    compute(*(long *)steps);
    return NULL;
}

int main(void)
{
    long steps[] = {100000000, 500000000};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, work, &steps[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}
