/* Calls each of libgomp's seventeen ways to start a team, then cancels a region. */
#include "work.h"

#include <inst.h>
#include <stdio.h>

typedef void (*outlined)(void *);
#define LOOP(name) void name(outlined, void *, unsigned, long, long, long, long, unsigned)
#define RUNTIME_LOOP(name) void name(outlined, void *, unsigned, long, long, long, unsigned)
#define OLD_LOOP(name) void name(outlined, void *, unsigned, long, long, long, long)
void GOMP_parallel(outlined, void *, unsigned, unsigned);
void GOMP_parallel_sections(outlined, void *, unsigned, unsigned, unsigned);
LOOP(GOMP_parallel_loop_static);
LOOP(GOMP_parallel_loop_dynamic);
LOOP(GOMP_parallel_loop_guided);
LOOP(GOMP_parallel_loop_nonmonotonic_dynamic);
LOOP(GOMP_parallel_loop_nonmonotonic_guided);
RUNTIME_LOOP(GOMP_parallel_loop_runtime);
RUNTIME_LOOP(GOMP_parallel_loop_nonmonotonic_runtime);
RUNTIME_LOOP(GOMP_parallel_loop_maybe_nonmonotonic_runtime);
void GOMP_parallel_start(outlined, void *, unsigned);
void GOMP_parallel_sections_start(outlined, void *, unsigned, unsigned);
OLD_LOOP(GOMP_parallel_loop_static_start);
OLD_LOOP(GOMP_parallel_loop_dynamic_start);
OLD_LOOP(GOMP_parallel_loop_guided_start);
void GOMP_parallel_loop_runtime_start(outlined, void *, unsigned, long, long, long);
void GOMP_parallel_end(void);
void GOMP_loop_end_nowait(void);

static long pages = 1000;

static void share(void *data)
{
    touch(*(long *)data);
}

#define NEW(name, ...)                                                                             \
    (inst_region_begin(#name), name(share, &pages, 2, __VA_ARGS__), inst_region_end(#name))
#define OLD(name, ...)                                                                             \
    (inst_region_begin(#name), name(share, &pages, __VA_ARGS__), share(&pages),                    \
     GOMP_parallel_end(), inst_region_end(#name))

int main(void)
{
    NEW(GOMP_parallel, 0);
    NEW(GOMP_parallel_sections, 2, 0);
    NEW(GOMP_parallel_loop_static, 0, 8, 1, 1, 0);
    NEW(GOMP_parallel_loop_dynamic, 0, 8, 1, 1, 0);
    NEW(GOMP_parallel_loop_guided, 0, 8, 1, 1, 0);
    NEW(GOMP_parallel_loop_nonmonotonic_dynamic, 0, 8, 1, 1, 0);
    NEW(GOMP_parallel_loop_nonmonotonic_guided, 0, 8, 1, 1, 0);
    NEW(GOMP_parallel_loop_runtime, 0, 8, 1, 0);
    NEW(GOMP_parallel_loop_nonmonotonic_runtime, 0, 8, 1, 0);
    NEW(GOMP_parallel_loop_maybe_nonmonotonic_runtime, 0, 8, 1, 0);
    OLD(GOMP_parallel_start, 2);
    OLD(GOMP_parallel_sections_start, 2, 2);
    OLD(GOMP_parallel_loop_static_start, 2, 0, 8, 1, 1);
    OLD(GOMP_parallel_loop_dynamic_start, 2, 0, 8, 1, 1);
    OLD(GOMP_parallel_loop_guided_start, 2, 0, 8, 1, 1);
    OLD(GOMP_parallel_loop_runtime_start, 2, 0, 8, 1);

    int sum = 0, reached = 0;
    inst_region_begin("GOMP_parallel_reductions");
#pragma omp parallel reduction(task, + : sum) num_threads(2)
    {
        touch(pages);
#pragma omp task in_reduction(+ : sum)
        sum += 21;
    }
    inst_region_end("GOMP_parallel_reductions");
#pragma omp parallel num_threads(2)
    {
#pragma omp cancel parallel
        reached = 1;
    }
    printf("%d %d\n", sum, reached);
    return 0;
}
