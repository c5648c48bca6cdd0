// Scope guards and function regions that an exception leaves.
#include "work.h"

#include <cstdio>
#include <inst.h>
#include <string>

#define APART __attribute__((noinline))

namespace solver
{
APART void fail(int pages)
{
    inst::region guard((std::string("doomed ") + "attempt").c_str());
    touch(pages);
    throw pages;
}

APART void attempt(int pages)
{
    fail(pages);
    std::puts("not reached");
}

APART void recover(int pages)
{
    touch(pages);
}

APART void recover(double pages)
{
    touch(static_cast<long>(pages));
}

template <typename T> APART T sweep(T total)
{
#pragma omp parallel reduction(+ : total)
    total += 1;
    return total;
}
} // namespace solver

int main()
{
    for (int i = 0; i < 3; i++) {
        try {
            solver::attempt(100);
        } catch (int pages) {
            solver::recover(2 * pages);
        }
    }
    solver::recover(50.0);
    std::printf("%ld\n", solver::sweep(0L));
    return 0;
}
