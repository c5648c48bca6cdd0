#include "tools/store/own_time.h"

#include <math.h>
#include <stdlib.h>

struct portion {
    const double *main; /* the main thread's measures, or NULL */
    double scale;       /* within a team of the main thread's; else 0 */
};

void share_out_own_time(const struct regions *regions, struct tally *tallies,
                        const struct thread_tally *threads, size_t thread_row_count)
{
    static const enum measure own[] = {MEASURE_OWN_TIME, MEASURE_OWN_WAIT_TIME};
    struct portion *portions = must_alloc(regions->count, sizeof *portions);
    for (size_t i = 0; i < thread_row_count && threads[i].thread == 0; i++)
        portions[threads[i].region].main = threads[i].tally.measures;
    for (size_t i = 0; i < regions->count; i++) {
        const struct region *region = &regions->items[i];
        struct portion *portion = &portions[i];
        double *measured = tallies[i].measures;
        if (region->parent >= 0 && portions[region->parent].scale > 0)
            portion->scale = portions[region->parent].scale;
        else if (region->kind == KIND_OMP && portion->main && measured[MEASURE_THREAD_TIME] > 0)
            portion->scale = portion->main[MEASURE_TIME] / measured[MEASURE_THREAD_TIME];
        for (size_t k = 0; k < COUNT_OF(own); k++)
            measured[own[k]] = portion->scale > 0 ? measured[own[k]] * portion->scale
                               : portion->main    ? portion->main[own[k]]
                                                  : NAN;
    }
    free(portions);
}
