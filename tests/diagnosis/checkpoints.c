/* Steps of equal length, with a modest checkpoint now and then. */
#include "compute.h"

#include <inst.h>
#include <stdio.h>

int main(void)
{
    static char state[4 << 20];
    for (int step = 1; step <= 100; step++) {
        inst_region_begin("step");
        compute(6000000);
        FILE *file = step % 25 ? NULL : fopen("state.bin", "w");
        if (file) {
            fwrite(state, 1, sizeof state, file);
            fclose(file);
        }
        inst_region_end("step");
    }
}
