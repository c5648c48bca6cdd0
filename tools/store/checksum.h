/* The checksum that ends a result file. It lies past the end that HDF5 knows of, so other readers
 * ignore it, and HDF5 cuts it off when another program changes the file. */
#ifndef INST_TOOLS_STORE_CHECKSUM_H
#define INST_TOOLS_STORE_CHECKSUM_H

#include <stdbool.h>

enum checksum { CHECKSUM_ABSENT, CHECKSUM_HOLDS, CHECKSUM_FAILS };

/* The file must be open for reading and writing. Sets errno on failure. */
bool checksum_append(int descriptor);
/* A file that has passed is not read again while it stays unchanged. */
enum checksum checksum_verify(int descriptor);

#endif
