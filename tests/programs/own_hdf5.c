/* Writes a file with its own HDF5, or without OWN prints whether any is loaded. */
#include <stdio.h>
#include <string.h>
#ifdef OWN
#include <hdf5.h>
#endif

int main(void)
{
#ifdef OWN
    return H5Fclose(H5Fcreate("own.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)) < 0;
#else
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[1024]; maps && fgets(line, sizeof line, maps);)
        if (strchr(line, '/'))
            fputs(strrchr(line, '/') + 1, stdout);
    return !maps || fclose(maps);
#endif
}
