/* Tells the runtime where a longjmp or an exception lands. */
#include "runtime/runtime.h"
#include "wrappers/wrappers.h"

enum { MARK_BITS = 12 };

/* When each buffer was last set. One that is pushed out, or was copied, ends no region. */
static struct mark {
    _Atomic word buffer;
    _Atomic int64_t moment;
} marks[1 << MARK_BITS];

static struct mark *mark_for(word buffer)
{
    return &marks[buffer * UINT64_C(0x9e3779b97f4a7c15) >> (64 - MARK_BITS)];
}

static struct outcome on_setjmp(struct call *call)
{
    struct mark *mark = mark_for(call_word(call, 0));
    atomic_store_explicit(&mark->buffer, call_word(call, 0), memory_order_relaxed);
    atomic_store_explicit(&mark->moment, jump_mark(), memory_order_release);
    return call_pass(call);
}

static struct outcome on_longjmp(struct call *call)
{
    const struct mark *mark = mark_for(call_word(call, 0));
    const int64_t moment = mark->moment;
    if (mark->buffer == call_word(call, 0))
        jump_taken(moment, 0);
    return call_pass(call);
}

static struct outcome on_catch(struct call *call)
{
    jump_taken(0, (uintptr_t)call->stack);
    return call_pass(call);
}

const struct wrapper jump_wrappers[] = {
    {"setjmp", on_setjmp, NULL},         {"_setjmp", on_setjmp, NULL},
    {"__sigsetjmp", on_setjmp, NULL},    {"longjmp", on_longjmp, NULL},
    {"_longjmp", on_longjmp, NULL},      {"siglongjmp", on_longjmp, NULL},
    {"__longjmp_chk", on_longjmp, NULL}, {0}};
const struct wrapper exception_wrappers[] = {{"__cxa_begin_catch", on_catch, NULL}, {0}};
