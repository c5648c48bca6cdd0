// On 2 ranks, one MPI function from several places, and messages of two sizes.
#include <mpi.h>
#include <vector>

namespace solver
{
struct Grid {
    std::vector<double> cells = std::vector<double>(1000);
    double sum = 0;
    __attribute__((noinline)) void norm(int count)
    {
        double *all = cells.data();
        MPI_Allreduce(MPI_IN_PLACE, all, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); // norm
        sum += cells[0];
    }
};
} // namespace solver

__attribute__((always_inline)) static inline void agree(double *value)
{
    MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD); // agree
}

int main(int count, char **words)
{
    solver::Grid grid;
    MPI_Init(&count, &words);
    for (int step = 0; step < 5; step++) {
        grid.norm(1000);
        grid.norm(1);
        agree(&grid.sum);
    }
    agree(&grid.sum);
    MPI_Finalize();
    return 0;
}
