/* What -finstrument-functions calls. instcc also keeps frame pointers. The calls go on to the C
 * library's empty functions, or to another tool's. */
#include "core/functions.h"
#include "wrappers/wrappers.h"

static struct outcome on_enter(struct call *call)
{
    function_begin((const void *)call_word(call, 0), call->frame_pointer,
                   (const void *)call_word(call, 1));
    return call_pass(call);
}

static struct outcome on_leave(struct call *call)
{
    function_end((const void *)call_word(call, 0));
    return call_pass(call);
}

const struct wrapper compiler_wrappers[] = {
    {"__cyg_profile_func_enter", on_enter, NULL}, {"__cyg_profile_func_exit", on_leave, NULL}, {0}};
