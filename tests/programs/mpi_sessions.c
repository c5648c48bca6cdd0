/* On 2 ranks, MPI 4 without MPI_Init: two sessions, partitions and a persistent collective. */
#include <mpi.h>

#if MPI_VERSION >= 4 || defined MPI_SESSION_NULL
static MPI_Comm world_of(MPI_Session *session, const char *tag)
{
    MPI_Group group;
    MPI_Comm world;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session);
    MPI_Group_from_session_pset(*session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &world);
    MPI_Group_free(&group);
    return world;
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi*): the checker does not know persistent requests. */
int main(void)
{
    static int numbers[100], sums[100];
    int rank;
    MPI_Session first, second;
    MPI_Request request;
    MPI_Comm world = world_of(&first, "first"), other = world_of(&second, "second");
    MPI_Comm_rank(world, &rank);
    MPI_Sendrecv(numbers, 5, MPI_INT, 1 - rank, 0, sums, 5, MPI_INT, 1 - rank, 0, other,
                 MPI_STATUS_IGNORE);
    MPI_Allreduce_init(numbers, sums, 6, MPI_INT, MPI_SUM, world, MPI_INFO_NULL, &request);
    MPI_Startall(1, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
#ifndef OPEN_MPI /* Version 5.0 crashes on partitions without MPI_Init. */
    if (rank == 0)
        MPI_Psend_init(numbers, 4, 10, MPI_INT, 1, 0, world, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(numbers, 4, 10, MPI_INT, 0, 0, world, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    if (rank == 0)
        MPI_Pready_range(0, 3, request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
#endif
    MPI_Comm_free(&other);
    MPI_Comm_free(&world);
    MPI_Session_finalize(&second);
    MPI_Session_finalize(&first);
    return 0;
}
/* NOLINTEND(clang-analyzer-optin.mpi*) */
#endif
