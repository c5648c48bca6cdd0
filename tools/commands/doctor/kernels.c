#include "tools/commands/doctor/kernels.h"

#include "support/clock.h"
#include "support/text.h"
#include "tools/commands/doctor/loops.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20, HUGE_PAGE = 2 * MEGABYTE, SLOWEST_L3_NANOSECONDS = 55 };
/* Each takes some tens of milliseconds. analyses/expected.inst relies on the last two. */
enum {
    CACHE_LOADS = 1 << 22,
    L3_LOADS = 1 << 20,
    ROUNDS = 1 << 20,
    JUMPS = 1 << 19,
    MEMORY_LOADS = 1 << 19,
    OPERATIONS = 192000000,
};
#define MULTIPLIER UINT64_C(6364136223846793005)
#define NO_MEMORY "there is not enough memory"

void arena_clear(struct arena *arena)
{
    if (arena->start)
        munmap(arena->start, arena->size);
    *arena = (struct arena){0};
}

/* Of the data cache at this level, or 0. */
static size_t cache_size(uint32_t level)
{
    char *path =
        must_format("/sys/devices/system/cpu/cpu0/cache/index%u/size", level == 1 ? 0 : level);
    char *line = read_first_line(path);
    const size_t size = line ? strtoul(line, NULL, 10) * 1024 : 0;
    free(line);
    free(path);
    return size;
}

static size_t beyond_every_cache(void)
{
    const size_t least = 256UL * MEGABYTE, size = 4 * cache_size(3);
    return size > least ? size : least;
}

/* Returns the start of `size` bytes, at the start of a huge page, or NULL. */
static char *arena_map(struct arena *arena, size_t size, int advice)
{
    const size_t whole = (size + 2UL * HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    char *start = mmap(NULL, whole, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    madvise(start, whole, advice);
    *arena = (struct arena){start, whole, start + -(uintptr_t)start % HUGE_PAGE};
    return arena->cursor;
}

/* Sattolo's shuffle: one cycle through all, in which `next[i]` follows i. The caller frees it. */
static uint32_t *random_cycle(size_t count)
{
    uint32_t *next = must_alloc(count, sizeof *next);
    uint64_t random = 1;
    for (size_t i = 0; i < count; i++)
        next[i] = (uint32_t)i;
    for (size_t i = count - 1; i > 0; i--) {
        random = random * MULTIPLIER + 1;
        const size_t other = (random >> 32) % i;
        const uint32_t moved = next[i];
        next[i] = next[other];
        next[other] = moved;
    }
    return next;
}

static const char *link_lines(struct arena *arena, size_t count, size_t stride, int advice)
{
    if (!count)
        return "the kernel does not tell this cache's size";
    char *first = arena_map(arena, count * stride, advice);
    if (!first)
        return NO_MEMORY;
    uint32_t *next = random_cycle(count);
    for (size_t i = 0; i < count; i++)
        *(void **)(first + i * stride) = first + next[i] * stride;
    free(next);
    return NULL;
}

static const char *link_bytes(struct arena *arena, size_t size)
{
    return link_lines(arena, size / LINE, LINE, MADV_HUGEPAGE);
}

static const char *prepare_l1(struct arena *arena)
{
    return link_bytes(arena, 8192);
}

static const char *prepare_l2(struct arena *arena)
{
    const size_t wanted = 6 * cache_size(1), most = cache_size(2) / 2;
    return link_bytes(arena, wanted < most ? wanted : most);
}

static const char *prepare_memory(struct arena *arena)
{
    return link_bytes(arena, beyond_every_cache());
}

/* A line more than a page apart, so that they do not all fall into one set of the caches. */
static const char *prepare_pages(struct arena *arena)
{
    const size_t page = (size_t)getpagesize();
    return link_lines(arena, (page > 4096 ? 512UL : 256UL) * MEGABYTE / page, page + LINE,
                      MADV_NOHUGEPAGE);
}

static const char *prepare_array(struct arena *arena)
{
    if (!arena_map(arena, beyond_every_cache(), MADV_HUGEPAGE))
        return NO_MEMORY;
    memset(arena->start, 1, arena->size);
    return NULL;
}

#ifdef LOOP

static void chase(struct arena *arena, uint64_t loads)
{
    uint64_t left = loads / UNROLLED;
    __asm__ volatile(LOOP(CHASE) : [at] "+r"(arena->cursor), [left] "+r"(left) : : "cc", "memory");
}

static void chase_cache(struct arena *arena)
{
    chase(arena, CACHE_LOADS);
}

static void chase_l3(struct arena *arena)
{
    chase(arena, L3_LOADS);
}

/* Other jobs can crowd the data out, and the counters would then be right to show misses. */
static const char *prepare_l3(struct arena *arena)
{
    const size_t size = 4 * cache_size(2);
    const char *obstacle = 2 * size > cache_size(3)
                               ? "there is no third level that is much larger than the second"
                               : link_bytes(arena, size);
    if (obstacle)
        return obstacle;
    chase_l3(arena);
    const int64_t start = clock_thread_nanoseconds();
    chase_l3(arena);
    return clock_thread_nanoseconds() - start > (int64_t)L3_LOADS * SLOWEST_L3_NANOSECONDS
               ? "its loads are as slow as memory's; other jobs may be using that cache"
               : NULL;
}

static void chase_memory(struct arena *arena)
{
    chase(arena, MEMORY_LOADS);
}

#define OVER_THE_ARRAY(name, body)                                                                 \
    static void name(struct arena *arena)                                                          \
    {                                                                                              \
        uint64_t left = arena->size / LINE / UNROLLED, value = 1;                                  \
        char *at = arena->start;                                                                   \
        __asm__ volatile(LOOP(body)                                                                \
                         : [at] "+r"(at), [left] "+r"(left), [value] "+r"(value)                   \
                         :                                                                         \
                         : "cc", "memory");                                                        \
    }
OVER_THE_ARRAY(load_lines, LOAD_LINES)
OVER_THE_ARRAY(store_lines, STORE_LINES)

#define ON_ONE_VALUE(name, body, type, place, by)                                                  \
    static void name(struct arena *arena)                                                          \
    {                                                                                              \
        (void)arena;                                                                               \
        uint64_t left = ROUNDS;                                                                    \
        type value = 3;                                                                            \
        __asm__ volatile(LOOP(body)                                                                \
                         : [left] "+&r"(left), [value] "+&" place(value)                           \
                         : [factor] place(by)                                                      \
                         : "cc");                                                                  \
    }
ON_ONE_VALUE(multiply, MULTIPLY, uint64_t, "r", MULTIPLIER)
ON_ONE_VALUE(branch_at_random, RANDOM_BRANCH, uint64_t, "r", MULTIPLIER)
ON_ONE_VALUE(divide, DIVIDE, double, FLOAT_REGISTER, 1.0000001)

/* NOLINTBEGIN(bugprone-macro-parentheses): assembly takes a bare string. */
#define FMA_KERNEL(name, loop, lanes)                                                              \
    static void name(struct arena *arena)                                                          \
    {                                                                                              \
        (void)arena;                                                                               \
        uint64_t left = OPERATIONS / 2 / ACCUMULATORS / (lanes);                                   \
        __asm__ volatile(loop : [left] "+r"(left) : : "cc", VECTOR_REGISTERS);                     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
FMA_KERNEL(fma_double, FMA_DOUBLE, 1)
FMA_KERNEL(fma_single, FMA_SINGLE, 1)
FMA_KERNEL(fma_double_128, FMA_DOUBLE_128, 2)
FMA_KERNEL(fma_single_128, FMA_SINGLE_128, 4)

#define NO_INSTRUCTION "this processor lacks the instruction"
#if defined(__x86_64__)
FMA_KERNEL(fma_double_256, FMA_LOOP("pd", "ymm"), 4)
FMA_KERNEL(fma_single_256, FMA_LOOP("ps", "ymm"), 8)
FMA_KERNEL(fma_double_512, FMA_LOOP("pd", "zmm"), 8)
FMA_KERNEL(fma_single_512, FMA_LOOP("ps", "zmm"), 16)

static const char *needs_fma(struct arena *arena)
{
    (void)arena;
    return __builtin_cpu_supports("fma") ? NULL : NO_INSTRUCTION;
}

static const char *needs_avx512(struct arena *arena)
{
    (void)arena;
    return __builtin_cpu_supports("avx512f") ? NULL : NO_INSTRUCTION;
}
#else
#define SVE_BYTES ((uint64_t)prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK)
FMA_KERNEL(fma_double_sve, FMA_SVE("d"), SVE_BYTES / 8)
FMA_KERNEL(fma_single_sve, FMA_SVE("s"), SVE_BYTES / 4)

#define needs_fma NULL

static const char *needs_sve(struct arena *arena)
{
    (void)arena;
    return getauxval(AT_HWCAP) & HWCAP_SVE ? NULL : NO_INSTRUCTION;
}
#endif

/* Code that jumps through `count` places in random order, and returns. */
static const char *link_jumps(struct arena *arena, size_t count, size_t stride)
{
    char *first = arena_map(arena, count * stride, MADV_NOHUGEPAGE);
    if (!first)
        return NO_MEMORY;
    uint32_t *next = random_cycle(count);
    for (size_t i = 0; i < count; i++) {
        if (next[i])
            write_jump(first + i * stride, first + next[i] * stride);
        else
            write_return(first + i * stride);
    }
    free(next);
    __builtin___clear_cache(first, first + count * stride);
    return mprotect(arena->start, arena->size, PROT_READ | PROT_EXEC) == 0
               ? NULL
               : "this system does not let a program write its own code";
}

enum { CODE_LINES = 1 << 17, CODE_PAGES = 1 << 14 };

static const char *prepare_code(struct arena *arena)
{
    return link_jumps(arena, CODE_LINES, LINE);
}

static const char *prepare_code_pages(struct arena *arena)
{
    return getpagesize() > 4096 ? "with pages this large, a jump cannot reach enough of them"
                                : link_jumps(arena, CODE_PAGES, 4096 + LINE);
}

static void jump(const struct arena *arena, size_t times)
{
    void (*code)(void);
    memcpy(&code, &arena->cursor, sizeof code);
    while (times--)
        code();
}

static void jump_lines(struct arena *arena)
{
    jump(arena, JUMPS / CODE_LINES);
}

static void jump_pages(struct arena *arena)
{
    jump(arena, JUMPS / CODE_PAGES);
}

#endif

const struct kernel kernels[] = {
#ifdef LOOP
    {"multiply", "integer products, each of the one before", NULL, multiply},
    {"divide", "divisions, each of the one before", NULL, divide},
    {"branches", "a branch that is taken at random", NULL, branch_at_random},
    {"chase-l1", "a pointer chase within the first-level cache", prepare_l1, chase_cache},
    {"chase-l2", "a pointer chase within the second-level cache", prepare_l2, chase_cache},
    {"chase-l3", "a pointer chase within the third-level cache", prepare_l3, chase_l3},
    {"chase-memory", "a pointer chase through memory", prepare_memory, chase_memory},
    {"chase-pages", "a pointer chase with a new page at each step", prepare_pages, chase_memory},
    {"stream", "a load from each line of a large array", prepare_array, load_lines},
    {"stores", "a store to each line of a large array", prepare_array, store_lines},
    {"code", "jumps through 8 MB of code", prepare_code, jump_lines},
    {"code-pages", "jumps with a new page at each step", prepare_code_pages, jump_pages},
    {"fma-double", "multiply-adds on single doubles", needs_fma, fma_double},
    {"fma-single", "multiply-adds on single floats", needs_fma, fma_single},
    {"fma-double-128", "multiply-adds on 2 doubles", needs_fma, fma_double_128},
    {"fma-single-128", "multiply-adds on 4 floats", needs_fma, fma_single_128},
#endif
#if defined(__x86_64__)
    {"fma-double-256", "multiply-adds on 4 doubles", needs_fma, fma_double_256},
    {"fma-single-256", "multiply-adds on 8 floats", needs_fma, fma_single_256},
    {"fma-double-512", "multiply-adds on 8 doubles", needs_avx512, fma_double_512},
    {"fma-single-512", "multiply-adds on 16 floats", needs_avx512, fma_single_512},
#elif defined(__aarch64__)
    {"fma-double-sve", "multiply-adds on SVE vectors of doubles", needs_sve, fma_double_sve},
    {"fma-single-sve", "multiply-adds on SVE vectors of floats", needs_sve, fma_single_sve},
#endif
    {0},
};
