// Two threads with equal work.
#include "compute.h"

#include <thread>

int main()
{
    std::thread first(compute, 500000000), second(compute, 500000000);
    first.join();
    second.join();
}
