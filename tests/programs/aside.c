/* A region on the main thread, one within a team, and one on a thread beside them. */
#include "work.h"

#include <inst.h>
#include <pthread.h>

static void *rest_in(void *name)
{
    inst_region_begin(name);
    rest(0.05);
    inst_region_end(name);
    return NULL;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, rest_in, "beside");
    rest_in("serial");
#pragma omp parallel num_threads(2)
    {
#pragma omp master
        rest_in("inner");
    }
    return pthread_join(thread, NULL);
}
