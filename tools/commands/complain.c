#include "tools/commands/cli.h"
#include "tools/views/format.h"

#include <stdarg.h>
#include <stdlib.h>

enum status complain(enum status status, const char *format, ...)
{
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    char *safe = printable(message);
    fprintf(stderr, "inst: %s\n", safe);
    free(safe);
    return status;
}
