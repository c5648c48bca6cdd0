// A portability layer starts a team for loops of a few elements.
#include <vector>

template <class Body> void for_all(int count, Body body)
{
#pragma omp parallel for
    for (int i = 0; i < count; i++)
        body(i);
}

void scale(std::vector<double> &field)
{
    for_all(32, [&](int i) { field[i] *= 0.5; });
}

void shift(std::vector<double> &field)
{
    for_all(32, [&](int i) { field[i] += 1; });
}

int main()
{
    std::vector<double> field(32);
    for (int step = 0; step < 300000; step++) {
        scale(field);
        shift(field);
    }
}
