/* To the program, inst's descriptors are free numbers: closing them does nothing, and taking one
 * moves inst's out of the way. A child of vfork has its own copies, and may do as it likes. */
#include "support/descriptors.h"
#include "runtime/flusher.h"
#include "runtime/quiet.h"
#include "runtime/runtime.h"
#include "wrappers/process/process.h"
#include "wrappers/wrappers.h"

#include <unistd.h>

enum { RANGE_UNSHARE = 2 };

static bool is_ours(int number)
{
    return descriptors_have(number) && session_is_ours();
}

/* Closing -1 fails in the same way. */
struct outcome process_close(struct call *call, size_t first)
{
    if (is_ours((int)call_word(call, first)))
        call_set_word(call, first, (word)-1);
    return call_pass(call);
}

struct outcome process_dup_onto(struct call *call, size_t first)
{
    const int number = (int)call_word(call, first + 1);
    if (is_ours(number)) {
        struct quiet saved;
        quiet_begin(&saved);
        descriptors_vacate(number);
        quiet_end(&saved);
    }
    return call_pass(call);
}

struct outcome process_close_range(struct call *call, size_t first)
{
    unsigned from = (unsigned)call_word(call, first);
    const unsigned last = (unsigned)call_word(call, first + 1);
    if (from > last || !session_is_ours())
        return call_pass(call);
    /* Left with the old table, the flusher would hold the program's files open. */
    const bool is_paused = (call_word(call, first + 2) & RANGE_UNSHARE) && flusher_pause();
    word result = 0;
    for (bool is_done = false; !is_done && (int)result == 0;) {
        const int ours = descriptors_next(from);
        is_done = ours < 0 || (unsigned)ours >= last;
        call_set_word(call, first, from);
        call_set_word(call, first + 1,
                      ours >= 0 && (unsigned)ours <= last ? (unsigned)ours - 1 : last);
        if (ours < 0 || (unsigned)ours > from)
            result = call_forward(call);
        from = (unsigned)ours + 1;
    }
    if (is_paused)
        flusher_resume();
    return call_return(result);
}

static struct outcome on_closefrom(struct call *call)
{
    int from = (int)call_word(call, 0) > 0 ? (int)call_word(call, 0) : 0;
    if (!session_is_ours())
        return call_pass(call);
    struct quiet saved;
    quiet_begin(&saved);
    for (int ours; (ours = descriptors_next((unsigned)from)) >= 0; from = ours + 1)
        if (from < ours && syscall(CLOSE_RANGE, from, ours - 1, 0) != 0)
            while (from < ours)
                close(from++);
    quiet_end(&saved);
    call_set_word(call, 0, (word)from);
    return call_pass(call);
}

static struct outcome on_close(struct call *call)
{
    return process_close(call, 0);
}

static struct outcome on_close_range(struct call *call)
{
    return process_close_range(call, 0);
}

static struct outcome on_dup_onto(struct call *call)
{
    return process_dup_onto(call, 0);
}

const struct wrapper descriptor_wrappers[] = {
    {"close", on_close, NULL},         {"close_range", on_close_range, NULL},
    {"closefrom", on_closefrom, NULL}, {"dup2", on_dup_onto, NULL},
    {"dup3", on_dup_onto, NULL},       {0}};
