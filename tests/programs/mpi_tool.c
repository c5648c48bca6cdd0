/* Another MPI profiler, which counts the calls of mpi_bytes.c that it gets. With -DBY_LOOKUP it
 * finds MPI's own functions through the loader, and not by their PMPI_ names. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#ifdef BY_LOOKUP
#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#else
#define NEXT(name) P##name
#endif

static int starts, reductions;

int MPI_Init(int *count, char ***arguments)
{
    starts++;
    return PMPI_Init(count, arguments);
}

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm communicator)
{
    reductions++;
    return NEXT(MPI_Allreduce)(in, out, count, type, operation, communicator);
}

int MPI_Finalize(void)
{
    printf("tool saw %d and %d\n", starts, reductions);
    return PMPI_Finalize();
}
