#include "wrappers/mpi/library.h"

#include "core/modules.h"
#include "core/notes.h"
#include "wrappers/binding/bindings.h"

struct mpi_library mpi;

/* Intel's, Cray's and MVAPICH have it too. */
static const struct interface mpich = {.world = 0x44000000,
                                       .byte = 0x4c00010d,
                                       .no_communicator = 0x04000000,
                                       .no_window = 0x20000000,
                                       .no_status = 1,
                                       .status_size = 20,
                                       .proc_null = -1,
                                       .root = -3,
                                       .thread_multiple = 3,
                                       .cartesian = 2,
                                       .graph = 1};

/* That of MPI 5.0. */
static const struct interface standard = {.has_pointers = true,
                                          .world = 0x101,
                                          .byte = 0x247,
                                          .no_communicator = 0x100,
                                          .no_window = 0x110,
                                          .status_size = 32,
                                          .proc_null = -3,
                                          .root = -4,
                                          .thread_multiple = 4096,
                                          .cartesian = 211,
                                          .graph = 212};

/* Its constants are variables, of which the program may have the copy that counts. */
static struct interface open_mpi(void)
{
    return (struct interface){.has_pointers = true,
                              .world = (word)process_symbol("ompi_mpi_comm_world"),
                              .byte = (word)process_symbol("ompi_mpi_byte"),
                              .no_communicator = (word)process_symbol("ompi_mpi_comm_null"),
                              .no_window = (word)process_symbol("ompi_mpi_win_null"),
                              .status_size = 24,
                              .proc_null = -2,
                              .root = -4,
                              .thread_multiple = 3,
                              .cartesian = 1,
                              .graph = 2};
}

/* `code` is any of the library's own. */
static bool find_interface(const void *code)
{
    if (modules_symbol_beside(code, "ompi_mpi_comm_world"))
        mpi.is = open_mpi();
    else if (modules_symbol_beside(code, "MPIR_Dup_fn"))
        mpi.is = mpich;
    else if (modules_symbol_beside(code, "PMPI_Abi_get_version"))
        mpi.is = standard;
    return mpi.is.byte != 0;
}

void library_find(const struct binding *binding)
{
    if (mpi.is_known)
        return;
#define FIND(name) ((mpi.name = binding_symbol(binding, "PMPI_" #name)) != NULL)
    (void)FIND(Group_from_session_pset);
    mpi.is_known = FIND(Type_size_x) && FIND(Get_count) && FIND(Get_elements_x) &&
                   FIND(Test_cancelled) && FIND(Query_thread) && FIND(Comm_test_inter) &&
                   FIND(Comm_group) && FIND(Comm_remote_group) && FIND(Win_get_group) &&
                   FIND(Group_size) && FIND(Group_rank) && FIND(Group_translate_ranks) &&
                   FIND(Group_free) && FIND(Topo_test) && FIND(Cartdim_get) && FIND(Cart_shift) &&
                   FIND(Graph_neighbors_count) && FIND(Dist_graph_neighbors_count) &&
                   find_interface(mpi.Group_size);
    if (!mpi.is_known)
        note_add(
            "this MPI has none of the binary interfaces of Open MPI, MPICH or the standard, so "
            "its calls are timed, without bytes, peers or waiting");
}
