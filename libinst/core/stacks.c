#include "core/stacks.h"

#include "core/pages.h"
#include "support/clock.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    LENT_SIZE = 256 * 1024,
    SIDE_SIZE = 256 * 1024,
    SIDE_USED = 16 * 1024,
    RED_ZONE = 128,
    SIGNAL_FRAME = 3072,
    /* SS_AUTODISARM: a handler may move off this stack, and no later signal lands on its frame. */
    DISARMS_ITSELF = INT32_MIN,
};

/* clang-format off */
__asm__(".pushsection .text; .p2align 4; .globl stack_call; .hidden stack_call\n"
        ".type stack_call, %function\nstack_call: .cfi_startproc\n"
#if defined(__x86_64__)
        "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16\n"
        "mov %rsp, %rbp; .cfi_def_cfa_register rbp\n"
        "mov %r8, %rsp; call *%rcx\n"
        "leave; .cfi_def_cfa rsp, 8; ret\n"
#else
        "stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset 29, -16; .cfi_offset 30, -8\n"
        "mov x29, sp; .cfi_def_cfa_register 29\n"
        "mov sp, x4; blr x3; mov sp, x29\n"
        "ldp x29, x30, [sp], 16; .cfi_def_cfa sp, 0; .cfi_restore 29; .cfi_restore 30; ret\n"
#endif
        ".cfi_endproc; .size stack_call, .-stack_call; .popsection");
/* clang-format on */

static THREAD_LOCAL char *lent;
static THREAD_LOCAL uintptr_t on_own_stack;
static THREAD_LOCAL stack_t programs; /* its size is 0 if the thread has none */
static atomic_bool has_own;

static void arm(void)
{
    const int error = errno;
    sigaltstack(&(stack_t){.ss_sp = lent, .ss_flags = DISARMS_ITSELF, .ss_size = LENT_SIZE}, NULL);
    errno = error;
}

char *stacks_create(void)
{
    char *stacks = pages_reserve(LENT_SIZE + SIDE_SIZE);
    /* Paged in now, to add no fault to a region's count. */
    if (stacks)
        memset(stacks + LENT_SIZE + SIDE_SIZE - SIDE_USED, 0, SIDE_USED);
    return stacks;
}

/* Off the program's signal stack, the kernel would put the next signal's frame over this one's. */
__attribute__((noinline)) static uintptr_t call_unsignalled(uintptr_t a, uintptr_t b, uintptr_t c,
                                                            const void *function, char *top)
{
    const uint64_t all = UINT64_MAX;
    uint64_t mask;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &mask, sizeof all);
    const uintptr_t result = stack_call(a, b, c, function, top);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    return result;
}

uintptr_t side_stack_call(char *stacks, uintptr_t a, uintptr_t b, uintptr_t c, const void *function)
{
    char *top = stacks + LENT_SIZE + SIDE_SIZE;
    if (UNLIKELY((uintptr_t)__builtin_frame_address(0) - (uintptr_t)programs.ss_sp <
                 programs.ss_size))
        return call_unsignalled(a, b, c, function, top);
    return stack_call(a, b, c, function, top);
}

/* Returns whether the thread has no signal stack at all. */
static bool note_programs_stack(void)
{
    stack_t now = {.ss_flags = SS_DISABLE};
    sigaltstack(NULL, &now);
    const bool is_theirs = !(now.ss_flags & SS_DISABLE) && now.ss_sp != lent;
    programs = is_theirs ? now : (stack_t){0};
    if (is_theirs)
        has_own = true;
    return now.ss_flags & SS_DISABLE;
}

void signal_stack_lend(char *stacks)
{
    lent = stacks;
    on_own_stack = (uintptr_t)__builtin_frame_address(0);
    if (note_programs_stack())
        arm();
}

void signal_stack_take_back(void)
{
    stack_t stack;
    if (lent && sigaltstack(NULL, &stack) == 0 && stack.ss_sp == lent)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    lent = NULL;
}

bool signal_stack_is_lent(const void *address)
{
    return lent && (uintptr_t)address - (uintptr_t)lent < LENT_SIZE;
}

void signal_stack_conceal(stack_t *old)
{
    if (old && lent && old->ss_sp == lent)
        *old = (stack_t){.ss_flags = SS_DISABLE};
    /* If the lent one is off for another reason, a handler's frame is on it. */
    const bool was_displaced = programs.ss_size > 0;
    if (note_programs_stack() && lent && was_displaced)
        arm();
}

bool program_has_signal_stack(void)
{
    return has_own;
}

char *interrupted_stack(const void *context)
{
    const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
#if defined(__x86_64__)
    const uintptr_t pointer = (uintptr_t)registers->gregs[REG_RSP];
#else
    const uintptr_t pointer = registers->sp;
#endif
    return (char *)((pointer - RED_ZONE) & ~(uintptr_t)15);
}

static THREAD_LOCAL int64_t occupied_at;

void signal_stack_call_off(const void *handler, int number, siginfo_t *info, void *context)
{
    occupied_at = clock_ticks();
    stack_call((uintptr_t)number, (uintptr_t)info, (uintptr_t)context, handler,
               interrupted_stack(context));
    occupied_at = 0;
}

void signal_stack_note_jump(int64_t mark)
{
    if (mark > occupied_at)
        return;
    occupied_at = 0;
    if (lent && !programs.ss_size)
        arm();
}

bool stack_is_exhausted(const char *top)
{
    /* The kernel reads the mask, growing the stack if it can, before it refuses the operation. */
    const int error = errno;
    const bool faults =
        syscall(SYS_rt_sigprocmask, -1, top - SIGNAL_FRAME, NULL, 8) < 0 && errno == EFAULT;
    errno = error;
    return faults;
}

bool stack_is_the_threads(const char *top)
{
    const uintptr_t reach = (uintptr_t)1 << 30;
    return (uintptr_t)top - on_own_stack + reach < 2 * reach;
}
