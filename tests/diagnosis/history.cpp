// Every step's state is kept for good.
#include "compute.h"

#include <vector>

int main()
{
    std::vector<std::vector<double>> history;
    for (int step = 0; step < 200; step++)
        history.emplace_back(150000, compute(3000000)); // NOLINT(performance-inefficient-*)
}
