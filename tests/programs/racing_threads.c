/* For ThreadSanitizer: threads come, go and add regions while snapshots are being written. */
#include "work.h"

#include <inst.h>
#include <pthread.h>
#include <stdio.h>

static void *race(void *seed)
{
    for (long i = 0; i < 3000; i++) {
        char name[32];
        snprintf(name, sizeof name, "region %ld", (i + (long)seed) % 50);
        inst_region_begin("outer");
        inst_region_begin(name);
        inst_region_end(name);
        inst_region_end("outer");
    }
    return NULL;
}

int main(void)
{
    for (const time_t start = time(NULL); time(NULL) < start + 3;) {
        pthread_t threads[4];
        for (long i = 0; i < 4; i++)
            pthread_create(&threads[i], NULL, race, (void *)i);
        for (long i = 0; i < 4; i++)
            pthread_join(threads[i], NULL);
    }
    return 0;
}
