/* Each argument is a region, NAME:PAGES:AWAY:PLACE. It touches PAGES pages, and AWAY of them at
 * that place of the stand-in PMU, with no boundary in between. */
#include "work.h"

#include <dlfcn.h>
#include <inst.h>
#include <string.h>

static void (*set_place)(int);

__attribute__((noinline)) static void work(long pages, long away, int place)
{
    touch((pages - away) / 2);
    set_place(away ? place : 0);
    touch(away);
    set_place(0);
    touch((pages - away) / 2);
}

int main(int count, char **words)
{
    set_place = dlsym(RTLD_DEFAULT, "standin_set_place");
    for (int i = 1; i < count; i++) {
        char *at = strchr(words[i], ':');
        *at = '\0';
        const long pages = strtol(at + 1, &at, 10), away = strtol(at + 1, &at, 10);
        inst_region_begin(words[i]);
        work(pages, away, (int)strtol(at + 1, NULL, 10));
        inst_region_end(words[i]);
    }
    return 0;
}
