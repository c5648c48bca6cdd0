/* The Fortran module's procedures. The length of a name comes as a hidden last argument. */
#include "core/paths.h"
#include "include/inst.h"

#include <string.h>

EXPORTED void inst_region_begin_(const char *name, size_t length);
EXPORTED void inst_region_end_(const char *name, size_t length);

static void with_c_name(void (*call)(const char *), const char *name, size_t length)
{
    /* Some compilers pass the length as 32 bits. */
    length = (uint32_t)length;
    while (length && name[length - 1] == ' ')
        length--;
    char terminated[MAX_NAME_LENGTH + 1];
    length = length < MAX_NAME_LENGTH ? length : MAX_NAME_LENGTH;
    memcpy(terminated, name, length);
    terminated[length] = '\0';
    call(terminated);
}

void inst_region_begin_(const char *name, size_t length)
{
    with_c_name(inst_region_begin, name, length);
}

void inst_region_end_(const char *name, size_t length)
{
    with_c_name(inst_region_end, name, length);
}
