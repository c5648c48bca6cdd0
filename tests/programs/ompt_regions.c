/* OpenMP constructs with known page faults, for comparing compilers. Teams have 2 threads. */
#include "work.h"

#include <omp.h>

#define APART __attribute__((noinline))

APART void plain(void)
{
#pragma omp parallel
    touch(1000L * (1 + omp_get_thread_num()));
}

APART void loops(void)
{
#pragma omp parallel
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 10; i++)
            touch(100);
#pragma omp critical
        touch(500);
#pragma omp barrier
        touch(1000);
    }
}

APART void combined(void)
{
#pragma omp parallel for
    for (int i = 0; i < 10; i++)
        touch(200);
}

APART void late_tasks(void)
{
#pragma omp parallel
#pragma omp master
    for (int i = 0; i < 10; i++) {
#pragma omp task
        touch(500);
    }
}

APART void awaited_tasks(void)
{
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 5; i++) {
#pragma omp task untied
        {
#pragma omp task
            touch(400);
#pragma omp taskwait
            touch(600);
        }
    }
}

APART void alone(int wanted)
{
#pragma omp parallel if (wanted)
    touch(1000);
}

APART void nested(void)
{
#pragma omp parallel
    {
        touch(500);
#pragma omp parallel num_threads(2)
        touch(1000);
    }
}

/* More shared variables than there are registers for arguments. */
APART int many(int a)
{
    int b = a + 1, c = a + 2, d = a + 3, e = a + 4, f = a + 5, g = a + 6, h = a + 7, sum = 0;
#pragma omp parallel reduction(+ : sum)
    sum += a + b * c + d * e + f * g + h;
    return sum;
}

int main(int count, char **arguments)
{
    (void)arguments;
    omp_set_max_active_levels(2);
    for (int i = 0; i < 2; i++) {
        plain();
        loops();
        combined();
        late_tasks();
        awaited_tasks();
        alone(count > 1);
        nested();
    }
    return many(count) == 2 * 77 ? 0 : 1;
}
