/* Usage: pages COUNT [FILE]. Takes COUNT page faults in the region "touch". With FILE, it then
 * creates that and waits in the region "wait" to be killed. Needs no rebuilding with instcc. */
#include "work.h"

#include <fcntl.h>
#include <inst.h>
#include <mpi.h>

/* Found in the preloaded runtime, so a rank that lacks it shows up as missing. */
#pragma weak inst_region_begin
#pragma weak inst_region_end

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    if (inst_region_begin) {
        inst_region_begin("touch");
        touch(atol(arguments[1]));
        inst_region_end("touch");
    }
    if (inst_region_begin && count > 2) {
        MPI_Barrier(MPI_COMM_WORLD);
        inst_region_begin("wait");
        close(open(arguments[2], O_WRONLY | O_CREAT, 0666));
        rest(200);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
