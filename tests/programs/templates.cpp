// Parallel regions whose functions have long names that differ only within their brackets.
#include <vector>

namespace portability::policies::openmp
{
template <class Body> std::vector<int> for_each_index(int count, Body &&body)
{
#pragma omp parallel for
    for (int i = 0; i < count; i++)
        body(i);
    return {};
}
} // namespace portability::policies::openmp

template <class Real, int Order> struct Stencil {
    void operator()(int i) const
    {
        volatile Real value = Order * i;
        (void)value;
    }
};

void advect(std::vector<double> &field)
{
    portability::policies::openmp::for_each_index(100, [&](int i) { field[i] += 1; });
    portability::policies::openmp::for_each_index(100, [&](int i) { field[i] *= 2; });
}

int main()
{
    std::vector<double> field(100);
    advect(field);
    portability::policies::openmp::for_each_index(100, Stencil<float, 2>());
    portability::policies::openmp::for_each_index(100, Stencil<double, 2>());
}
