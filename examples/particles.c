/* A chain of springs, stepped by parallel regions of a few microseconds each. Reading counters at
 * every entry would slow it badly; compare inst run with inst run --exact.
 *
 * Usage: particles [STEPS] */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 2048 };
static double position[COUNT], speed[COUNT], force[COUNT];

static void pull(void)
{
#pragma omp parallel for
    for (int i = 1; i < COUNT - 1; i++)
        force[i] = sin(position[i + 1] - position[i]) - sin(position[i] - position[i - 1]);
}

static void move(void)
{
#pragma omp parallel for
    for (int i = 1; i < COUNT - 1; i++) {
        speed[i] = (speed[i] + 0.1 * force[i]) / sqrt(1 + 1e-4 * speed[i] * speed[i]);
        position[i] += 0.1 * speed[i];
    }
}

int main(int count, char **arguments)
{
    const long steps = count > 1 ? strtol(arguments[1], NULL, 10) : 30000;
    for (int i = 0; i < COUNT; i++)
        position[i] = 0.3 * sin(i);
    const double start = omp_get_wtime();
    for (long step = 0; step < steps; step++) {
        pull();
        move();
    }
    printf("middle at %.6f after %.4f s\n", position[COUNT / 2], omp_get_wtime() - start);
    return 0;
}
