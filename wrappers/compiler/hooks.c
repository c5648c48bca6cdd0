/* What -finstrument-functions calls. instcc also keeps frame pointers, so the word that this
 * function's frame starts with is its caller's frame. */
#include "runtime/runtime.h"

EXPORTED void __cyg_profile_func_enter(void *function, void *call_site);
EXPORTED void __cyg_profile_func_exit(void *function, void *call_site);

void __cyg_profile_func_enter(void *function, void *call_site)
{
    function_begin(function, *(const uintptr_t *)__builtin_frame_address(0), call_site);
}

void __cyg_profile_func_exit(void *function, void *call_site)
{
    (void)call_site;
    function_end(function);
}
