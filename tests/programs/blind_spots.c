/* MPI that inst cannot see whole. The first argument names the scene. */
#include <mpi.h>
#include <string.h>

/* From mpi_extension.c. */
double MPIX_Meet(double seconds);
int MPIX_Query_meeting(void);

int main(int count, char **arguments)
{
    const char *scene = arguments[1];
    MPI_Comm others;
    MPI_Init(&count, &arguments);
    MPI_Comm_get_parent(&others);
    if (strcmp(scene, "spawn") == 0)
        MPI_Comm_spawn(arguments[0], (char *[]){"child", NULL}, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                       &others, MPI_ERRCODES_IGNORE);
    if (others != MPI_COMM_NULL)
        MPI_Comm_disconnect(&others);
    const int is_right =
        MPIX_Query_meeting() && (strcmp(scene, "extension") != 0 || MPIX_Meet(1.5) == 3);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return !is_right;
}
