/* Goes through all of inst's paths for a few milliseconds, to be ended at any moment. Its first
 * argument says how it takes the signal that the second names. */
#include "work.h"

#include <dlfcn.h>
#include <inst.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { HANDLED = 77 };

static void leave(int number)
{
    _exit(number ? HANDLED : 0);
}

static void repeat(int number)
{
    raise(number);
}

static void *visit(void *unused)
{
    inst_region_begin("visit");
    touch(2);
    inst_region_end("visit");
    return unused;
}

int main(int count, char **words)
{
    const int number = count > 2 ? (int)strtol(words[2], NULL, 10) : 0;
    if (number && strcmp(words[1], "leaves") == 0)
        signal(number, leave);
    if (number && strcmp(words[1], "repeats") == 0)
        sigaction(number, &(struct sigaction){.sa_handler = repeat, .sa_flags = SA_RESETHAND},
                  NULL);
    puts("ready");
    fflush(stdout);
    for (int step = 0; step < 40; step++) {
        char name[16];
        pthread_t thread;
        snprintf(name, sizeof name, "step %d", step);
        inst_region_begin(name);
        for (int i = 0; i < 5; i++) {
#pragma omp parallel num_threads(2)
            {
                visit(NULL);
#pragma omp barrier
                spin(1000);
            }
        }
        if (step % 4 == 0 && pthread_create(&thread, NULL, visit, NULL) == 0)
            pthread_join(thread, NULL);
        void *library = step % 10 == 0 ? dlopen("libresolv.so.2", RTLD_LAZY) : NULL;
        if (library)
            dlclose(library);
        if (step % 20 == 0)
            execv("/nonexistent", words);
        inst_region_end(name);
    }
    puts("done");
    return 0;
}
