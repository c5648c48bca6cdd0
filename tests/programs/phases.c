/* Iterative programs whose phases the stand-in PMU counts differently.
 * Arguments: the shape, the number of steps, and after how many steps the phases repeat. */
#include "work.h"

#include <dlfcn.h>
#include <inst.h>
#include <string.h>

#define IN(name, statement) (inst_region_begin(name), statement, inst_region_end(name))
static void (*set_phase)(int);

/* Two regions in turn, and one whose own entries alternate. */
static void serial(int is_other)
{
    inst_region_begin("step");
    set_phase(0);
    IN("first", touch(24));
    set_phase(1);
    IN("second", touch(16));
    set_phase(is_other);
    IN("alternating", touch(is_other ? 36 : 12));
    inst_region_end("step");
}

static void parallel(int is_other)
{
#pragma omp parallel
    {
        set_phase(is_other);
        touch(is_other ? 18 : 6);
    }
}

/* Only the outer region shows where a phase ends. */
static void step_of(int entries, int is_other)
{
    set_phase(is_other);
    inst_region_begin("step");
    for (int i = 0; i < entries; i++)
        IN("inner", touch(10));
    inst_region_end("step");
}

static void nested(int is_other)
{
    step_of(10, is_other);
}

static void crowded(int is_other)
{
    step_of(400, is_other);
}

/* Each entry of a step does more than the one before. */
static void triangular(int is_other)
{
    set_phase(is_other);
    inst_region_begin("step");
    for (int i = 0; i < 40; i++)
        IN("inner", touch(1 + i / 2));
    inst_region_end("step");
}

static void team(int is_other)
{
#pragma omp parallel
    for (int step = is_other; step < 6000; step++) {
        set_phase(step % 2);
        touch(40);
#pragma omp barrier
    }
}

static void slow(int is_other)
{
    set_phase(is_other);
    IN("brief", touch(1));
    IN("step", (touch(is_other ? 900 : 300), rest(0.05)));
}

static void seldom(int is_other)
{
    IN("step", touch(40));
    if (is_other)
        IN("output", touch(100));
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*step)(int);
    } shapes[] = {{"serial", serial},   {"parallel", parallel},     {"nested", nested},
                  {"crowded", crowded}, {"triangular", triangular}, {"team", team},
                  {"slow", slow},       {"seldom", seldom}};
    set_phase = dlsym(RTLD_DEFAULT, "standin_set_phase");
    IN("set-up", touch(300));
    for (size_t i = 0; count > 3 && i < sizeof shapes / sizeof *shapes; i++)
        for (long step = 0; !strcmp(shapes[i].name, words[1]) && step < strtol(words[2], NULL, 10);
             step++)
            shapes[i].step(step % strtol(words[3], NULL, 10) == 1);
    if (count > 4)
        execve(words[4], words + 4, (char *[]){NULL});
    return 0;
}
