/* Defines two events for PAPI's sde component, and causes them in regions and on a second thread.
 */
#include "work.h"

#include <inst.h>
#include <pthread.h>
#include <sde_lib.h>
#include <string.h>

static long long steps, retries;

static void *help(void *unused)
{
    inst_region_begin("helping");
    steps += 5;
    inst_region_end("helping");
    return unused;
}

static void *leave(void *unused)
{
    (void)unused;
    rest(0.05);
    exit(0);
}

int main(int count, char **words)
{
    const char *ending = count > 1 ? words[1] : "";
    papi_handle_t library = papi_sde_init("solver");
    papi_sde_register_counter(library, "steps", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                              &steps);
    papi_sde_register_counter(library, "retries", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                              &retries);
    inst_region_begin("first");
    steps += 1000;
    retries += 7;
    inst_region_end("first");
    inst_region_begin("second");
    pthread_t thread;
    pthread_create(&thread, NULL, help, NULL);
    pthread_join(thread, NULL);
    inst_region_end("second");
    steps += 20;
    touch(1000);
    if (strcmp(ending, "withdraws") == 0)
        papi_sde_shutdown(library);
    if (strcmp(ending, "reuses") == 0)
        steps = 0x7ffd12345678; /* as if it were on a stack that has moved on */
    if (strcmp(ending, "leaves") == 0 && pthread_create(&thread, NULL, leave, NULL) == 0)
        pause();
    return 0;
}
