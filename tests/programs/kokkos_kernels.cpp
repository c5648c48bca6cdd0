// Labelled kernels, built with no part of inst.
#include <Kokkos_Core.hpp>
#include <cstdio>

int main(int count, char **arguments)
{
    const Kokkos::ScopeGuard guard(count, arguments);
    const Kokkos::View<double *> field("field", 1000);
    double sum = 0;
    Kokkos::Profiling::pushRegion("solver");
    for (int step = 0; step < 7; step++)
        Kokkos::parallel_for(
            "advect", field.size(), KOKKOS_LAMBDA(int i) { field(i) += i; });
    Kokkos::parallel_reduce(
        "norm", field.size(), KOKKOS_LAMBDA(int i, double &part) { part += field(i); }, sum);
    Kokkos::Profiling::popRegion();
    std::printf("%g\n", sum);
}
