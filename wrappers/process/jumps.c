/* Tells the runtime where a longjmp or an exception lands. */
#include "core/jumps.h"
#include "wrappers/wrappers.h"

enum { MARK_BITS = 12 };

/* When setjmp() was last called from each place, which is its stack pointer and return address. One
 * that has been pushed out ends no region. */
static struct mark {
    _Atomic word place;
    _Atomic int64_t moment;
} marks[1 << MARK_BITS];

static struct mark *mark_for(word place)
{
    return &marks[place * UINT64_C(0x9e3779b97f4a7c15) >> (64 - MARK_BITS)];
}

/* glibc hides both words with the same secret, which their exclusive or cancels. */
static word place_in(const word *buffer)
{
#if defined(__x86_64__)
    const word rotated = buffer[6] ^ buffer[7];
    return rotated >> 17 | rotated << 47;
#else
    return buffer[11] ^ buffer[13];
#endif
}

static struct outcome on_setjmp(struct call *call)
{
    const word place = (word)call->stack ^ (word)call->return_address;
    struct mark *mark = mark_for(place);
    atomic_store_explicit(&mark->place, place, memory_order_relaxed);
    atomic_store_explicit(&mark->moment, jump_mark(), memory_order_release);
    return call_pass(call);
}

static struct outcome on_longjmp(struct call *call)
{
    const word place = place_in((const word *)call_word(call, 0));
    const struct mark *mark = mark_for(place);
    const int64_t moment = mark->moment;
    if (mark->place == place)
        jump_taken((struct landing){.mark = moment});
    return call_pass(call);
}

static struct outcome on_catch(struct call *call)
{
    jump_taken((struct landing){.frame = (uintptr_t)call->stack});
    return call_pass(call);
}

const struct wrapper jump_wrappers[] = {
    {"setjmp", on_setjmp, NULL},         {"_setjmp", on_setjmp, NULL},
    {"__sigsetjmp", on_setjmp, NULL},    {"longjmp", on_longjmp, NULL},
    {"_longjmp", on_longjmp, NULL},      {"siglongjmp", on_longjmp, NULL},
    {"__longjmp_chk", on_longjmp, NULL}, {0}};
const struct wrapper exception_wrappers[] = {{"__cxa_begin_catch", on_catch, NULL}, {0}};
