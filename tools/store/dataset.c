#include "tools/store/dataset.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 256 * 1024, CONVERSION_BYTES = 64 * 1024, QUICKEST_COMPRESSION = 1 };
/* Far above any node's results; a file that claims more is damaged. */
#define MOST_BYTES (UINT64_C(16) << 30)

static hid_t text_type(void)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

static hid_t field_type(const struct member_field *field)
{
    switch (field->type) {
    case FIELD_I32:
        return H5Tcopy(H5T_NATIVE_INT32);
    case FIELD_U32:
        return H5Tcopy(H5T_NATIVE_UINT32);
    case FIELD_U64:
        return H5Tcopy(H5T_NATIVE_UINT64);
    case FIELD_F64:
        return H5Tcopy(H5T_NATIVE_DOUBLE);
    case FIELD_TEXT:
        return text_type();
    default:
        break;
    }
    const hid_t type = H5Tenum_create(H5T_NATIVE_UINT32);
    for (uint32_t value = 0; field->values[value]; value++)
        H5Tenum_insert(type, field->values[value], &value);
    return type;
}

static hid_t row_type(const struct dataset *dataset)
{
    const hid_t type = H5Tcreate(H5T_COMPOUND, dataset->row_size);
    for (size_t i = 0; i < dataset->field_count; i++) {
        const hid_t member = field_type(&dataset->fields[i]);
        H5Tinsert(type, dataset->fields[i].name, dataset->fields[i].offset, member);
        H5Tclose(member);
    }
    return type;
}

static bool write_array(hid_t group, const char *name, hid_t type, const void *values, int rank,
                        const hsize_t shape[2])
{
    const hid_t space = H5Screate_simple(rank, shape, NULL), layout = H5Pcreate(H5P_DATASET_CREATE);
    const bool is_empty = !shape[0] || !shape[1];
    if (!is_empty) {
        const hsize_t fitting = CHUNK_BYTES / (shape[1] * H5Tget_size(type)) + 1;
        const hsize_t chunks = (shape[0] + fitting - 1) / fitting;
        H5Pset_chunk(layout, rank, (hsize_t[]){(shape[0] + chunks - 1) / chunks, shape[1]});
        H5Pset_shuffle(layout);
        H5Pset_deflate(layout, QUICKEST_COMPRESSION);
    }
    const hid_t set = H5Dcreate2(group, name, type, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    bool ok =
        set >= 0 && (is_empty || H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    ok &= H5Dclose(set) >= 0;
    H5Pclose(layout);
    H5Sclose(space);
    return ok;
}

/* HDF5 clears its conversion buffers at each read, and the default megabyte outweighs a small
 * dataset. */
static hid_t read_properties(void)
{
    static hid_t transfer;
    if (!transfer) {
        transfer = H5Pcreate(H5P_DATASET_XFER);
        H5Pset_buffer(transfer, CONVERSION_BYTES, NULL, NULL);
    }
    return transfer;
}

/* A chunk may skip a filter only by being stored as it is. */
static bool chunk_is_sound(hid_t set, const hsize_t start[2], hsize_t plain_bytes)
{
    hsize_t bytes = 0;
    unsigned skipped_filters = 0;
    haddr_t address;
    return H5Dget_chunk_storage_size(set, start, &bytes) >= 0 && bytes &&
           H5Dget_chunk_info_by_coord(set, start, &skipped_filters, &address, &bytes) >= 0 &&
           (!skipped_filters || bytes == plain_bytes);
}

/* The index of chunks has no checksum, and HDF5 reads a chunk that it cannot find as zeros. */
static bool chunks_are_sound(hid_t set, int rank, const hsize_t shape[2])
{
    const hid_t layout = H5Dget_create_plist(set), type = H5Dget_type(set);
    hsize_t chunk[2] = {1, 1};
    const bool is_deflated =
        H5Pget_filter_by_id2(layout, H5Z_FILTER_DEFLATE, NULL, NULL, NULL, 0, NULL, NULL) >= 0 &&
        H5Pget_chunk(layout, rank, chunk) == rank && chunk[0];
    bool ok = true;
    for (hsize_t row = 0; ok && is_deflated && row < shape[0]; row += chunk[0])
        ok = chunk_is_sound(set, (hsize_t[]){row, 0}, chunk[0] * chunk[1] * H5Tget_size(type));
    H5Tclose(type);
    H5Pclose(layout);
    return ok;
}

static void *read_array(hid_t group, const char *name, hid_t type, int rank, hsize_t shape[2])
{
    const hid_t set = H5Dopen2(group, name, H5P_DEFAULT), space = H5Dget_space(set);
    const size_t size = H5Tget_size(type);
    void *values = NULL;
    if (H5Sget_simple_extent_ndims(space) == rank &&
        H5Sget_simple_extent_dims(space, shape, NULL) == rank &&
        (double)shape[0] * (double)shape[1] * (double)size < (double)MOST_BYTES) {
        values = must_alloc(shape[0], size * (shape[1] ? shape[1] : 1));
        if (shape[0] && shape[1] &&
            (!chunks_are_sound(set, rank, shape) ||
             H5Dread(set, type, H5S_ALL, H5S_ALL, read_properties(), values) < 0)) {
            free(values);
            values = NULL;
        }
    }
    H5Sclose(space);
    H5Dclose(set);
    return values;
}

bool dataset_write(hid_t group, const struct dataset *dataset, const void *rows, size_t count)
{
    const hid_t type = row_type(dataset);
    const bool ok = write_array(group, dataset->name, type, rows, 1, (hsize_t[]){count, 1});
    H5Tclose(type);
    return ok;
}

char **dataset_text_at(const struct dataset *dataset, void *rows, size_t row, size_t field)
{
    return (char **)((char *)rows + row * dataset->row_size + dataset->fields[field].offset);
}

void *dataset_read(hid_t group, const struct dataset *dataset, size_t *count)
{
    const hid_t type = row_type(dataset);
    hsize_t shape[2] = {0, 1};
    void *rows = read_array(group, dataset->name, type, 1, shape);
    H5Tclose(type);
    *count = rows ? shape[0] : 0;
    for (size_t c = 0; c < dataset->field_count; c++)
        for (size_t row = 0; dataset->fields[c].type == FIELD_TEXT && row < *count; row++)
            if (!*dataset_text_at(dataset, rows, row, c))
                *dataset_text_at(dataset, rows, row, c) = must_strdup("");
    return rows;
}

void dataset_free(const struct dataset *dataset, void *rows, size_t count)
{
    for (size_t c = 0; c < dataset->field_count; c++)
        for (size_t row = 0; dataset->fields[c].type == FIELD_TEXT && row < count; row++)
            free(*dataset_text_at(dataset, rows, row, c));
    free(rows);
}

bool matrix_write(hid_t group, const char *name, hid_t type, const void *values, size_t rows,
                  size_t columns)
{
    return write_array(group, name, type, values, 2, (hsize_t[]){rows, columns});
}

void *matrix_read(hid_t group, const char *name, hid_t type, size_t rows, size_t columns)
{
    hsize_t shape[2] = {0, 0};
    void *values = read_array(group, name, type, 2, shape);
    if (shape[0] == rows && shape[1] == columns)
        return values;
    free(values);
    return NULL;
}

static bool write_attribute(hid_t object, const char *name, hid_t type, const void *value)
{
    const hid_t space = H5Screate(H5S_SCALAR);
    const hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    const bool ok = H5Awrite(attribute, type, value) >= 0;
    H5Aclose(attribute);
    H5Sclose(space);
    return ok;
}

static bool read_attribute(hid_t object, const char *name, hid_t type, void *value)
{
    const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    const bool ok =
        H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;
    H5Sclose(space);
    H5Aclose(attribute);
    return ok;
}

bool attribute_write_text(hid_t object, const char *name, const char *text)
{
    const hid_t type = text_type();
    const bool ok = write_attribute(object, name, type, &text);
    H5Tclose(type);
    return ok;
}

char *attribute_read_text(hid_t object, const char *name)
{
    if (H5Aexists(object, name) == 0)
        return must_strdup("");
    const hid_t type = text_type();
    char *text = NULL;
    const bool ok = read_attribute(object, name, type, &text);
    H5Tclose(type);
    return ok && !text ? must_strdup("") : text;
}

bool attribute_write_number(hid_t object, const char *name, int64_t number)
{
    return write_attribute(object, name, H5T_NATIVE_INT64, &number);
}

int64_t attribute_read_number(hid_t object, const char *name)
{
    int64_t number;
    return read_attribute(object, name, H5T_NATIVE_INT64, &number) ? number : -1;
}

hid_t hdf5_access(void)
{
    static bool started;
    if (!started) {
        /* After a failed write, the library's own clean-up at exit crashes. */
        H5dont_atexit();
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
        started = true;
    }
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    /* Files are never changed once they have their name, and many cluster file systems cannot lock.
     */
    H5Pset_file_locking(access, false, true);
    /* From this format on, the file's structure has checksums. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    return access;
}
