// Exceptions out of an MPI call, and out of functions that are regions.
#include "work.h"

#include <cstdio>
#include <cstring>
#include <inst.h>
#include <mpi.h>

#define APART __attribute__((noinline))

static void throw_error(MPI_Comm * /* communicator */, int *code, ...)
{
    throw int(*code);
}

static APART void synchronize_from_deeper()
{
    volatile char frame[4096];
    frame[0] = 1;
    for (int i = 0; i < 1000 * frame[0]; i++)
        MPI_Barrier(MPI_COMM_WORLD);
}

static void out_of_mpi()
{
    MPI_Errhandler handler;
    MPI_Init(nullptr, nullptr);
    MPI_Comm_create_errhandler(throw_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    try {
        MPI_Send(&handler, 1, MPI_CHAR, 99, 0, MPI_COMM_WORLD);
    } catch (int) {
        puts("caught");
    }
    touch(5000);
    synchronize_from_deeper();
    MPI_Finalize();
}

APART void check()
{
    throw 1;
}

APART void parse()
{
    inst::region guard("parsing");
    check();
}

APART void solve()
{
    touch(1000);
}

int main(int count, char **words) // NOLINT(bugprone-exception-escape)
{
    if (count > 1 && strcmp(words[1], "mpi") == 0) {
        out_of_mpi();
        return 0;
    }
    try {
        parse();
    } catch (int) {
        inst::region guard("recovering");
    }
    solve();
}
