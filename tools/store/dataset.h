/* Arrays of structures, matrices and strings, in and out of HDF5. A `struct dataset` lists a
 * structure's fields, from which the compound type is built. Arrays are stored in compressed
 * chunks. */
#ifndef INST_TOOLS_STORE_DATASET_H
#define INST_TOOLS_STORE_DATASET_H

#include "support/base.h"

#include <hdf5.h>

enum field_type { FIELD_I32, FIELD_U32, FIELD_U64, FIELD_F64, FIELD_TEXT, FIELD_ENUM };

struct member_field {
    const char *name;
    size_t offset;
    enum field_type type;
    const char *const *values; /* an enumeration's names, ending with NULL */
};

struct dataset {
    const char *name;
    size_t row_size;
    const struct member_field *fields;
    size_t field_count;
};

/* Starts the library if need be, and gives file access properties that the caller closes. */
hid_t hdf5_access(void);

bool dataset_write(hid_t group, const struct dataset *dataset, const void *rows, size_t count);
/* Fields are matched by name. NULL on failure; dataset_free() frees the result. */
void *dataset_read(hid_t group, const struct dataset *dataset, size_t *count);
char **dataset_text_at(const struct dataset *dataset, void *rows, size_t row, size_t field);
void dataset_free(const struct dataset *dataset, void *rows, size_t count);

bool matrix_write(hid_t group, const char *name, hid_t type, const void *values, size_t rows,
                  size_t columns);
/* NULL unless the matrix has exactly this shape. The caller frees it. */
void *matrix_read(hid_t group, const char *name, hid_t type, size_t rows, size_t columns);

bool attribute_write_text(hid_t object, const char *name, const char *text);
/* Empty if it is missing, and NULL if it cannot be read. The caller frees it. */
char *attribute_read_text(hid_t object, const char *name);
bool attribute_write_number(hid_t object, const char *name, int64_t number);
/* -1 if it is missing. */
int64_t attribute_read_number(hid_t object, const char *name);

#endif
