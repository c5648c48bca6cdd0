// Parallel regions whose owners are hard to tell from the machine code.
static volatile int sink;

struct Grid {
    Grid()
    {
#pragma omp parallel
        sink = 0;
    }
};

template <int N> __attribute__((noinline)) void apart()
{
#pragma omp parallel
    sink = N;
}

template <int N> inline __attribute__((always_inline)) void inlined()
{
#pragma omp parallel
    sink = -N;
}

namespace
{
inline void twice()
{
#pragma omp parallel
    sink = 3;
}
} // namespace

void in_a_task()
{
#pragma omp task
    {
        sink = 4;
#pragma omp parallel
        sink = 5;
    }
#pragma omp taskwait
}

int main()
{
    Grid grid;
    apart<1>();
    apart<2>();
    inlined<1>();
    inlined<2>();
    twice();
    twice();
    in_a_task();
    return 0;
}
