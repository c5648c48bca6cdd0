/* To the program, inst's descriptors are free numbers: closing or probing one fails, and taking one
 * moves inst's out of the way. A child of vfork has its own copies, and may do as it likes.
 *
 * Whatever closes or replaces one of the program's also has its file forgotten. */
#include "support/descriptors.h"
#include "core/flusher.h"
#include "core/process.h"
#include "core/quiet.h"
#include "sources/io/open_files.h"
#include "wrappers/io/posix.h"
#include "wrappers/process/process.h"
#include "wrappers/wrappers.h"

#include <errno.h>
#include <unistd.h>

enum { RANGE_UNSHARE = 2 };

static bool is_ours(int number)
{
    return descriptors_have(number) && process_is_measured();
}

/* A call on -1 fails in the same way as on a free number. */
struct outcome process_descriptor_call(struct call *call, size_t first)
{
    if (is_ours((int)call_word(call, first)))
        call_set_word(call, first, (word)-1);
    return call_pass(call);
}

struct outcome process_close(struct call *call, size_t first)
{
    process_descriptor_call(call, first);
    return posix_close_file(call, first);
}

struct outcome process_dup_onto(struct call *call, size_t first)
{
    if (!process_is_measured())
        return call_pass(call);
    struct quiet saved;
    quiet_begin(&saved);
    descriptors_vacate((int)call_word(call, first + 1));
    if (descriptors_have((int)call_word(call, first)))
        call_set_word(call, first, (word)-1);
    descriptors_placing_begin();
    errno = saved.error;
    const word result = call_forward(call);
    saved.error = errno;
    open_file_forget((int)call_word(call, first + 1));
    descriptors_placing_end();
    quiet_end(&saved);
    return call_return(result);
}

struct range_call {
    struct call *call;
    size_t first;
    word result;
};

/* One call for each stretch between inst's numbers. */
static void close_around_ours(void *argument)
{
    struct range_call *range = argument;
    unsigned from = (unsigned)call_word(range->call, range->first);
    const unsigned last = (unsigned)call_word(range->call, range->first + 1);
    for (bool is_done = false; !is_done && (int)range->result == 0;) {
        const int ours = descriptors_next(from);
        const bool is_within = ours >= 0 && (unsigned)ours <= last;
        call_set_word(range->call, range->first, from);
        call_set_word(range->call, range->first + 1, is_within ? (unsigned)ours - 1 : last);
        if (!is_within || (unsigned)ours > from)
            range->result = call_forward(range->call);
        is_done = !is_within || (unsigned)ours == last;
        from = (unsigned)ours + 1;
    }
}

struct outcome process_close_range(struct call *call, size_t first)
{
    struct range_call range = {call, first, 0};
    if ((unsigned)call_word(call, first) > (unsigned)call_word(call, first + 1) ||
        !process_is_measured())
        return call_pass(call);
    open_files_forget((unsigned)call_word(call, first), (unsigned)call_word(call, first + 1));
    /* Left with the old table, the flusher would hold the program's files open. */
    if (call_word(call, first + 2) & RANGE_UNSHARE)
        flusher_step_aside(close_around_ours, &range);
    else
        close_around_ours(&range);
    return call_return(range.result);
}

static struct outcome on_closefrom(struct call *call)
{
    int from = (int)call_word(call, 0) > 0 ? (int)call_word(call, 0) : 0;
    if (!process_is_measured())
        return call_pass(call);
    struct quiet saved;
    quiet_begin(&saved);
    open_files_forget((unsigned)from, UINT_MAX);
    for (int ours; (ours = descriptors_next((unsigned)from)) >= 0; from = ours + 1)
        if (from < ours && syscall(CLOSE_RANGE, from, ours - 1, 0) != 0)
            while (from < ours)
                close(from++);
    quiet_end(&saved);
    call_set_word(call, 0, (word)from);
    return call_pass(call);
}

static struct outcome on_descriptor_call(struct call *call)
{
    return process_descriptor_call(call, 0);
}

/* What fstat() was before glibc 2.33. */
static struct outcome on_versioned_call(struct call *call)
{
    return process_descriptor_call(call, 1);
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

const struct wrapper descriptor_wrappers[] = {{"close", on_close, NULL},
                                              {"dup", on_descriptor_call, NULL},
                                              {"fcntl", on_descriptor_call, NULL},
                                              {"fcntl64", on_descriptor_call, NULL},
                                              {"fstat", on_descriptor_call, NULL},
                                              {"fstat64", on_descriptor_call, NULL},
                                              {"__fxstat", on_versioned_call, NULL},
                                              {"__fxstat64", on_versioned_call, NULL},
                                              {"close_range", on_close_range, NULL},
                                              {"closefrom", on_closefrom, NULL},
                                              {"dup2", on_dup_onto, NULL},
                                              {"dup3", on_dup_onto, NULL},
                                              {0}};
