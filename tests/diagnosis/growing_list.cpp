// Each step searches all that came before.
#include "compute.h"

#include <inst.h>

int main()
{
    for (long known = 0; known < 200; known++) {
        inst_region_begin("insert");
        compute(500000 + 30000 * known);
        inst_region_end("insert");
    }
}
