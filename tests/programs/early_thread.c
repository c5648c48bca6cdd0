/* A library that makes its thread as it is loaded, as a threaded BLAS does. */
#include "work.h"

#include <pthread.h>

static void *work_early(void *unused)
{
    touch(6000);
    return unused;
}

__attribute__((constructor)) static void start_pool(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work_early, NULL);
    pthread_join(thread, NULL);
}
