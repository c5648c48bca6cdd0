#include "work.h"

#include <thread>

struct Solver {
    void operator()() const
    {
        touch(4000);
    }
};

int main()
{
    std::thread(Solver()).join();
}
