/* A large work array that is allocated anew in every step. */
#include "compute.h"

#include <stdlib.h>

enum { SIZE = 40 << 20 };

int main(void)
{
    for (int step = 0; step < 40; step++) {
        volatile char *scratch = malloc(SIZE);
        for (int i = 0; i < SIZE; i += 4096)
            scratch[i] = 1;
        compute(2000000);
        free((char *)scratch);
    }
}
