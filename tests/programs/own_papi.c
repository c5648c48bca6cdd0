/* Uses PAPI itself, linked or, with LATE, loaded by dlopen. */
#include "work.h"

#include <dlfcn.h>
#include <inst.h>
#include <papi.h>
#include <stdio.h>

#ifdef LATE
#define CALL(name) ((__typeof__(name) *)dlsym(dlopen("libpapi.so", RTLD_NOW | RTLD_GLOBAL), #name))
#else
#define CALL(name) name
#endif

int main(void)
{
    int set = PAPI_NULL;
    long long faults = 0;
    CALL(PAPI_library_init)(PAPI_VER_CURRENT);
    CALL(PAPI_create_eventset)(&set);
    const int added = CALL(PAPI_add_named_event)(set, "perf::PAGE-FAULTS"),
              started = CALL(PAPI_start)(set);
    inst_region_begin("during");
    touch(3000);
    inst_region_end("during");
    CALL(PAPI_stop)(set, &faults);
    CALL(PAPI_shutdown)();
#pragma omp parallel num_threads(2)
    touch(2000);
    printf("%d %d %lld\n", added, started, faults / 100);
    return 0;
}
