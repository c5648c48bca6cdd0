/* Arrays of structures, matrices and strings, in and out of HDF5. A `struct dataset` lists a
 * structure's fields, from which the compound type is built. Arrays are stored in compressed
 * chunks. */
#ifndef INST_TOOLS_STORE_TABLE_H
#define INST_TOOLS_STORE_TABLE_H

#include "support/base.h"

#include <hdf5.h>

enum column_type { COLUMN_I32, COLUMN_U32, COLUMN_U64, COLUMN_F64, COLUMN_TEXT, COLUMN_ENUM };

struct member_field {
    const char *name;
    size_t offset;
    enum column_type type;
    const char *const *values; /* an enumeration's names, ending with NULL */
};

struct dataset {
    const char *name;
    size_t row_size;
    const struct member_field *columns;
    size_t column_count;
};

/* Starts the library if need be, and gives file access properties that the caller closes. */
hid_t hdf5_access(void);

bool table_write(hid_t group, const struct dataset *table, const void *rows, size_t count);
/* Columns are matched by name. NULL on failure; table_free() frees the result. */
void *table_read(hid_t group, const struct dataset *table, size_t *count);
char **table_text_at(const struct dataset *table, void *rows, size_t row, size_t column);
void table_free(const struct dataset *table, void *rows, size_t count);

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
