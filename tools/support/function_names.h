/* Functions' names as people write them. */
#ifndef INST_TOOLS_SUPPORT_FUNCTION_NAMES_H
#define INST_TOOLS_SUPPORT_FUNCTION_NAMES_H

/* A function's name without its parameter lists. The caller frees it. */
char *without_parameters(const char *name);

#endif
