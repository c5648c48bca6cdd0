/* Functions' names as people write them. The caller frees each result. */
#ifndef INST_TOOLS_SUPPORT_FUNCTION_NAMES_H
#define INST_TOOLS_SUPPORT_FUNCTION_NAMES_H

#include "support/base.h"

char *without_parameters(const char *name);

/* The procedure that a Fortran compiler's symbol stands for, as module::name; NULL if it is no such
 * symbol. */
char *fortran_name(const char *symbol);

/* A function with its class, but without return type, template arguments, parameters or long
 * namespaces. A suffix such as "@file:line" stays. A template that was given a lambda shows whose
 * it is, and a parallel region in one goes by that lambda alone. */
char *short_name(const char *name);
/* The same for names that are shown together: where two would look alike, each gets back the words
 * that tell it apart. NULL stays NULL. */
char **short_names(const char *const *names, size_t count);

#endif
