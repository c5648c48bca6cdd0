#include "wrappers/binding/stubs.h"

enum { STUB_SIZE = 16 };

struct binding bindings[MOST_BINDINGS] __attribute__((used));
extern const char stubs[] HIDDEN;

_Static_assert(sizeof(struct binding) == 64 && offsetof(struct binding, lazy_code) == 16,
               "the stubs count on this layout");
_Static_assert(offsetof(struct call, frame_pointer) == 8 * (REGISTER_WORDS + 2), "and on this");

#define TEXT(number) #number
#define NUMBER(macro) TEXT(macro)

/* The stubs come first, and then the lazy stubs. Each puts its number in a scratch register. */
/* clang-format off */
#define STUBS(code)                                                                                \
    ".set number, 0\n.rept " NUMBER(MOST_BINDINGS) "\n" code "\n.p2align 4\n"                       \
    ".set number, number + 1\n.endr\n"
__asm__(".pushsection .text; .p2align 6; .globl stubs; .hidden stubs; .type stubs, %function\n"
        "stubs: .cfi_startproc\n"
#if defined(__x86_64__)
        STUBS("endbr64; mov $number, %r10d; jmp 1f")
        STUBS("endbr64; mov $number, %r10d; jmp 3f")
        "1: push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16\n"
        "mov %rsp, %rbp; .cfi_def_cfa_register rbp\n"
        "shl $6, %r10; lea bindings(%rip), %r11; add %r11, %r10\n"
        "push %r10; push %rax; push %r9; push %r8; push %rcx; push %rdx; push %rsi; push %rdi\n"
        "mov %rsp, %rdi; call *(%r10)\n"
        "test %rdx, %rdx; jnz 2f\n"
        "leave; .cfi_remember_state; .cfi_def_cfa rsp, 8; .cfi_restore rbp; ret\n"
        "2: .cfi_restore_state; mov %rdx, %r11\n"
        "pop %rdi; pop %rsi; pop %rdx; pop %rcx; pop %r8; pop %r9; pop %rax\n"
        "leave; .cfi_def_cfa rsp, 8; .cfi_restore rbp; jmp *%r11\n"
        "3: shl $6, %r10; lea bindings(%rip), %r11; add %r11, %r10\n"
        "mov 24(%r10), %r11; jmp *16(%r10)\n"
#else
        STUBS("hint 34; mov x16, number; b 1f")
        STUBS("hint 34; mov x16, number; b 3f")
        "1: stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset 29, -16; .cfi_offset 30, -8\n"
        "mov x29, sp; .cfi_def_cfa_register 29\n"
        "adrp x17, bindings; add x17, x17, :lo12:bindings; add x16, x17, x16, lsl 6\n"
        "stp x0, x1, [sp, -80]!; stp x2, x3, [sp, 16]; stp x4, x5, [sp, 32]; stp x6, x7, [sp, 48]\n"
        "stp x8, x16, [sp, 64]\n"
        "mov x0, sp; ldr x17, [x16]; blr x17\n"
        "mov x17, x1; cbz x17, 2f\n"
        "ldp x0, x1, [sp]; ldp x2, x3, [sp, 16]; ldp x4, x5, [sp, 32]; ldp x6, x7, [sp, 48]\n"
        "ldr x8, [sp, 64]\n"
        "2: mov sp, x29; ldp x29, x30, [sp], 16; .cfi_def_cfa sp, 0; .cfi_restore 29; .cfi_restore 30\n"
        "cbnz x17, 4f; ret\n"
        "3: adrp x17, bindings; add x17, x17, :lo12:bindings; add x16, x17, x16, lsl 6\n"
        "ldp x17, x16, [x16, 16]\n"
        "4: br x17\n"
#endif
        ".cfi_endproc; .size stubs, .-stubs; .popsection");
/* clang-format on */

const void *stub_of(const struct binding *binding)
{
    return stubs + (binding - bindings) * STUB_SIZE;
}

const void *lazy_stub_of(const struct binding *binding)
{
    return stubs + (binding - bindings + MOST_BINDINGS) * STUB_SIZE;
}

struct binding *binding_of_stub(const void *address)
{
    const uintptr_t number = ((uintptr_t)address - (uintptr_t)stubs) / STUB_SIZE;
    return number < MOST_BINDINGS ? &bindings[number] : NULL;
}
