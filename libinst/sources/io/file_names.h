/* Gives each file's name a small number, for good. Past 1,000 names, files go by their folder,
 * whose name ends in a slash; and past some more of those, by the folders further up. Everything
 * here takes no lock, and is safe in a signal handler. */
#ifndef INST_SOURCES_IO_FILE_NAMES_H
#define INST_SOURCES_IO_FILE_NAMES_H

#include "support/base.h"

enum {
    NO_FILE,
    ANY_FILE, /* "/": those that fit nowhere else, or whose name is not to be had */
    MOST_FILES = 1152,
};

/* `path` is absolute. Never NO_FILE. */
uint32_t file_number(const char *path);
/* NULL if no file has the number. */
const char *file_name(uint32_t number);

#endif
