/* The yardstick for merging: reads every dataset of the files and writes it, stored alike, to one.
 *
 * Usage: rewrite OUTPUT INPUT... */
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>

static herr_t rewrite(hid_t group, const char *name, const H5L_info_t *link, void *output)
{
    (void)link;
    const hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    const H5I_type_t kind = H5Iget_type(object);
    H5Oclose(object);
    if (kind == H5I_GROUP) {
        hid_t inner = H5Gcreate2(*(hid_t *)output, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        return H5Literate_by_name(group, name, H5_INDEX_NAME, H5_ITER_INC, NULL, rewrite, &inner,
                                  H5P_DEFAULT) |
               H5Gclose(inner);
    }
    const hid_t from = H5Dopen2(group, name, H5P_DEFAULT), type = H5Dget_type(from),
                space = H5Dget_space(from);
    const hid_t layout = H5Dget_create_plist(from);
    const hid_t to =
        H5Dcreate2(*(hid_t *)output, name, type, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    void *values = calloc(H5Sget_simple_extent_npoints(space) + 1, H5Tget_size(type));
    const int failed = H5Dread(from, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0 ||
                       H5Dwrite(to, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0;
    H5Dvlen_reclaim(type, space, H5P_DEFAULT, values);
    free(values);
    return -(failed | H5Dclose(to) | H5Pclose(layout) | H5Sclose(space) | H5Tclose(type) |
             H5Dclose(from));
}

int main(int count, char **words)
{
    const hid_t output = H5Fcreate(words[1], H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    int failed = 0;
    for (int i = 2; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        const hid_t input = H5Fopen(words[i], H5F_ACC_RDONLY, H5P_DEFAULT);
        hid_t group = H5Gcreate2(output, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        failed |= H5Literate_by_name(input, "parts/0", H5_INDEX_NAME, H5_ITER_INC, NULL, rewrite,
                                     &group, H5P_DEFAULT) != 0;
        H5Gclose(group);
        H5Fclose(input);
    }
    return H5Fclose(output) < 0 || failed;
}
