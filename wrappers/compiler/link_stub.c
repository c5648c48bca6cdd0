/* libinst's API, doing nothing. Static programs get this instead of the library. Others are linked
 * against it under the library's name, so that they depend on the API alone. */
#include "include/inst.h"

#include "support/base.h"

EXPORTED void inst_region_begin_(const char *name, size_t length);
EXPORTED void inst_region_end_(const char *name, size_t length);

EXPORTED void inst_region_begin(const char *name)
{
    (void)name;
}

EXPORTED void inst_region_end(const char *name)
{
    (void)name;
}

EXPORTED void inst_region_begin_(const char *name, size_t length)
{
    (void)name, (void)length;
}

EXPORTED void inst_region_end_(const char *name, size_t length)
{
    (void)name, (void)length;
}
