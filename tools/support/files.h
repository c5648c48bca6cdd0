/* Users' text files, and other programs. */
#ifndef INST_TOOLS_SUPPORT_FILES_H
#define INST_TOOLS_SUPPORT_FILES_H

#include "support/text.h"

#include <stdio.h>

enum { MAX_TEXT_MEGABYTES = 16 };

/* The file, or standard input for "-", without a byte-order mark and with every line ending as
 * \n. The caller frees it. */
char *read_text_file(const char *path, struct error *error);
/* Cuts the next line off `*rest`; NULL after the last. */
char *next_line(char **rest);

/* Output that only takes its name once it is whole. Without a path it is standard output. */
struct output {
    FILE *stream;
    const char *path;
    char *temporary;
};
bool output_open(struct output *output, const char *path, struct error *error);
bool output_close(struct output *output, bool keep, struct error *error);
bool same_file(const char *first, const char *second);

/* The command's real path, looked up as a shell would, or NULL. The caller frees it. */
char *find_program(const char *name);
/* Runs a program with these descriptors, or -1 to leave them, and returns its status like a shell.
 */
int run_program(char *const *words, int input, int output);
/* What a program printed, or NULL if it failed. The caller frees it. */
char *program_output(char *const *words, int input);

#endif
