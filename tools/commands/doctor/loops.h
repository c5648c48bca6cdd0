/* The kernels' loops, for each instruction set. Each body is repeated within a loop of two more
 * instructions, a subtraction and a branch. */
#ifndef INST_TOOLS_COMMANDS_DOCTOR_LOOPS_H
#define INST_TOOLS_COMMANDS_DOCTOR_LOOPS_H

#include "support/base.h"

enum { UNROLLED = 8, ACCUMULATORS = 12, LINE = 64 };

/* clang-format off */
#define REPEATED(body) ".rept 8\n" body "\n.endr\n"
#define ON_ACCUMULATORS(body) ".irp n,0,1,2,3,4,5,6,7,8,9,10,11\n" body "\n.endr\n"

#if defined(__x86_64__)

#define LOOP(body) "1:\n" body "dec %[left]\n jnz 1b\n"
#define CHASE REPEATED("mov (%[at]), %[at]")
#define LOAD_LINES ".irp n,0,1,2,3,4,5,6,7\n mov 64*\\n(%[at]), %[value]\n.endr\n add $512, %[at]\n"
#define STORE_LINES ".irp n,0,1,2,3,4,5,6,7\n mov %[value], 64*\\n(%[at])\n.endr\n add $512, %[at]\n"
#define MULTIPLY REPEATED("imul %[factor], %[value]")
#define RANDOM_BRANCH "imul %[factor], %[value]\n add $1, %[value]\n js 2f\n nop\n2:\n"
#define DIVIDE REPEATED("divsd %[factor], %[value]")
#define FLOAT_REGISTER "x"
#define VECTOR_REGISTERS                                                                           \
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",       \
    "xmm11", "xmm12"
#define FMA_LOOP(kind, r)                                                                          \
    "vzeroall\n" LOOP(ON_ACCUMULATORS("vfmadd231" kind " %%" r "12, %%" r "12, %%" r "\\n"))       \
    "vzeroupper\n"
#define FMA_DOUBLE FMA_LOOP("sd", "xmm")
#define FMA_SINGLE FMA_LOOP("ss", "xmm")
#define FMA_DOUBLE_128 FMA_LOOP("pd", "xmm")
#define FMA_SINGLE_128 FMA_LOOP("ps", "xmm")

static inline void write_jump(char *from, const char *to)
{
    const int32_t distance = (int32_t)(to - from - 5);
    *from = (char)0xe9;
    __builtin_memcpy(from + 1, &distance, sizeof distance);
}

static inline void write_return(char *at)
{
    *at = (char)0xc3;
}

#elif defined(__aarch64__)

#define LOOP(body) "1:\n" body "subs %[left], %[left], 1\n b.ne 1b\n"
#define CHASE REPEATED("ldr %[at], [%[at]]")
#define LOAD_LINES ".irp n,0,1,2,3,4,5,6,7\n ldr %[value], [%[at], 64*\\n]\n.endr\n add %[at], %[at], 512\n"
#define STORE_LINES ".irp n,0,1,2,3,4,5,6,7\n str %[value], [%[at], 64*\\n]\n.endr\n add %[at], %[at], 512\n"
#define MULTIPLY REPEATED("mul %[value], %[value], %[factor]")
#define RANDOM_BRANCH                                                                              \
    "mul %[value], %[value], %[factor]\n adds %[value], %[value], 1\n b.mi 2f\n nop\n2:\n"
#define DIVIDE REPEATED("fdiv %d[value], %d[value], %d[factor]")
#define FLOAT_REGISTER "w"
#define VECTOR_REGISTERS                                                                           \
    "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12"
#define FMA_LOOP(body) ON_ACCUMULATORS("movi v\\n\\().2d, 0") "movi v12.2d, 0\n" LOOP(ON_ACCUMULATORS(body))
#define FMA_DOUBLE FMA_LOOP("fmadd d\\n, d12, d12, d\\n")
#define FMA_SINGLE FMA_LOOP("fmadd s\\n, s12, s12, s\\n")
#define FMA_DOUBLE_128 FMA_LOOP("fmla v\\n\\().2d, v12.2d, v12.2d")
#define FMA_SINGLE_128 FMA_LOOP("fmla v\\n\\().4s, v12.4s, v12.4s")
#define FMA_SVE(type)                                                                              \
    ".arch_extension sve\n ptrue p0.b\n" FMA_LOOP("fmla z\\n\\()." type ", p0/m, z12." type ", z12." type)

static inline void write_jump(char *from, const char *to)
{
    const uint32_t branch = 0x14000000 | ((uint32_t)((to - from) / 4) & 0x3ffffff);
    __builtin_memcpy(from, &branch, sizeof branch);
}

static inline void write_return(char *at)
{
    __builtin_memcpy(at, &(uint32_t){0xd65f03c0}, sizeof(uint32_t));
}

#endif
/* clang-format on */

#endif
