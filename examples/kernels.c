/* Memory access in three patterns, for inst run -a memory. The stream is bound by bandwidth. The
 * two transposes do the same work, but the blocked one uses each cache line whole before losing it.
 */
#include <inst.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 2048, BLOCK = 8, ROUNDS = 8 };
typedef double (*matrix)[SIDE];

static void stream(matrix from, matrix to)
{
#pragma omp parallel for
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            to[row][column] = 0.5 * to[row][column] + from[row][column];
}

static void transpose(matrix from, matrix to)
{
#pragma omp parallel for
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            to[column][row] = from[row][column];
}

static void transpose_blocked(matrix from, matrix to)
{
#pragma omp parallel for
    for (int top = 0; top < SIDE; top += BLOCK)
        for (int left = 0; left < SIDE; left += BLOCK)
            for (int column = left; column < left + BLOCK; column++)
                for (int row = top; row < top + BLOCK; row++)
                    to[column][row] = from[row][column];
}

int main(void)
{
    static _Alignas(64) double first[SIDE][SIDE], second[SIDE][SIDE];
    inst_region_begin("first touch");
#pragma omp parallel for
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            first[row][column] = second[row][column] = row - column;
    inst_region_end("first touch");

    for (int round = 0; round < ROUNDS; round++) {
        stream(first, second);
        transpose(second, first);
        transpose_blocked(first, second);
    }
    printf("corner: %g\n", second[0][SIDE - 1]);
    return 0;
}
