#include "core/backtrace.h"

#include "core/modules.h"
#include "core/pages.h"
#include "support/shared.h"

#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { BLOCK_BYTES = 512, BLOCKS = 4, CACHED_RULES = 512, NEIGHBOURING_BYTES = 128 };
/* AArch64 may sign a return address in its upper bits. */
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1)

/* Two-way, by the stretch of code: a loop's samples fall all over it, and share a rule.
 * Whoever finds it taken does without. */
static struct cached_rule {
    uint32_t module;
    struct frame_rule rule;
} * cache;
static atomic_flag is_cache_taken = ATOMIC_FLAG_INIT;

struct walk {
    const struct stack_copy *copy; /* NULL for the live stack */
    uint64_t registers[REGISTER_COUNT];
    uint64_t known; /* a bit for each register */
    bool has_cache;
    pid_t reader;
    size_t next_block;
    struct block {
        uintptr_t start;
        char bytes[BLOCK_BYTES];
    } blocks[BLOCKS];
};

void backtraces_start(void)
{
    cache = pages_alloc(CACHED_RULES * sizeof *cache);
}

static const struct block *block_at(struct walk *walk, uintptr_t start)
{
    for (size_t i = 0; start && i < BLOCKS; i++)
        if (walk->blocks[i].start == start)
            return &walk->blocks[i];
    struct block *block = &walk->blocks[walk->next_block++ % BLOCKS];
    const struct iovec to = {block->bytes, BLOCK_BYTES}, from = {(void *)start, BLOCK_BYTES};
    /* The main thread may have left, and its id then has no memory. */
    if (!walk->reader)
        walk->reader = kernel_thread_id();
    const bool ok =
        syscall(SYS_process_vm_readv, walk->reader, &to, 1UL, &from, 1UL, 0UL) == BLOCK_BYTES;
    block->start = ok ? start : 0;
    return ok ? block : NULL;
}

static bool read_memory(void *walk, uintptr_t address, void *bytes, size_t size)
{
    for (size_t done = 0, length; done < size; done += length) {
        const size_t within = (address + done) % BLOCK_BYTES;
        const struct block *block = block_at(walk, address + done - within);
        if (!block)
            return false;
        length = size - done < BLOCK_BYTES - within ? size - done : BLOCK_BYTES - within;
        memcpy((char *)bytes + done, block->bytes + within, length);
    }
    return true;
}

static bool read_stack(struct walk *walk, uintptr_t address, uint64_t *word)
{
    const struct stack_copy *copy = walk->copy;
    if (!copy)
        return read_memory(walk, address, word, sizeof *word);
    const uint64_t offset = address - copy->registers[STACK_POINTER];
    if (offset % sizeof *word || offset / sizeof *word >= copy->count)
        return false;
    *word = copy->ring[(copy->first + offset / sizeof *word) & (copy->ring_words - 1)];
    return true;
}

static bool find_rule(struct walk *walk, uint32_t module, uintptr_t address,
                      struct frame_rule *rule)
{
    const uintptr_t stretch = address / NEIGHBOURING_BYTES;
    struct cached_rule *ways =
        walk->has_cache
            ? &cache[hash_bytes(HASH_START, &stretch, sizeof stretch) % (CACHED_RULES / 2) * 2]
            : NULL;
    for (size_t i = 0; ways && i < 2; i++) {
        if (ways[i].module == module && address >= ways[i].rule.from && address < ways[i].rule.to) {
            *rule = ways[i].rule;
            return true;
        }
    }
    if (!unwind_table_rule(&(struct unwind_table){modules_unwind_index(module), read_memory, walk},
                           address, rule))
        return false;
    if (ways) {
        ways[1] = ways[0];
        ways[0] = (struct cached_rule){module, *rule};
    }
    return true;
}

/* `value` holds the register's present value. Compilers do not say when an epilogue has popped a
 * register, but its place is then below the stack pointer. */
static bool follow(struct walk *walk, struct recipe recipe, uint64_t frame_address, uint64_t *value)
{
    const bool has_base = recipe.base == FRAME_ADDRESS || (walk->known >> recipe.base & 1);
    if (recipe.kind < RECIPE_SUM || !has_base)
        return false;
    const uint64_t sum =
        (recipe.base == FRAME_ADDRESS ? frame_address : walk->registers[recipe.base]) +
        (uint64_t)recipe.offset;
    if (recipe.kind == RECIPE_SUM)
        *value = sum;
    return recipe.kind == RECIPE_SUM ||
           (walk->copy && sum < walk->copy->registers[STACK_POINTER]) ||
           read_stack(walk, sum, value);
}

/* Turns the registers into the caller's. */
static bool step_out(struct walk *walk, const struct frame_rule *rule)
{
    uint64_t frame_address = 0, next[REGISTER_COUNT], known = 0;
    if (!follow(walk, rule->recipes[FRAME_ADDRESS], 0, &frame_address))
        return false;
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        next[i] = walk->registers[i];
        if (rule->recipes[i].kind == RECIPE_UNCHANGED
                ? walk->known >> i & 1
                : follow(walk, rule->recipes[i], frame_address, &next[i]))
            known |= UINT64_C(1) << i;
    }
    if (!rule->is_signal_frame || rule->recipes[PROGRAM_COUNTER].kind == RECIPE_UNCHANGED)
        next[PROGRAM_COUNTER] = next[rule->return_register] & ADDRESS_BITS;
    const bool has_moved = next[PROGRAM_COUNTER] != walk->registers[PROGRAM_COUNTER] ||
                           next[STACK_POINTER] != walk->registers[STACK_POINTER];
    memcpy(walk->registers, next, sizeof next);
    walk->known = known | UINT64_C(1) << PROGRAM_COUNTER;
    return has_moved && (known >> rule->return_register & 1);
}

static void walk_out(struct walk *walk, struct backtrace *trace, size_t most)
{
    trace->count = 0;
    trace->is_whole = false;
    walk->has_cache = cache && !atomic_flag_test_and_set(&is_cache_taken);
    uint32_t module = NO_MODULE;
    for (bool is_caller = false; trace->count < most;) {
        const uintptr_t address = walk->registers[PROGRAM_COUNTER] - is_caller;
        if (!modules_has_code(module, address))
            module = modules_find(address, &(uint64_t){0});
        struct frame_rule rule;
        /* Assembly with a wrong table gives a return address that is none. */
        if (trace->count && !modules_has_code(module, address))
            break;
        const bool has_rule = module != NO_MODULE && find_rule(walk, module, address, &rule);
        trace->frames[trace->count++] =
            (struct frame){address, has_rule ? rule.function : address, module};
        trace->is_whole = has_rule && rule.recipes[rule.return_register].kind == RECIPE_NONE;
        if (!has_rule || trace->is_whole || !step_out(walk, &rule))
            break;
        is_caller = !rule.is_signal_frame;
    }
    if (walk->has_cache)
        atomic_flag_clear(&is_cache_taken);
}

void backtrace_of_copy(struct backtrace *trace, const struct stack_copy *copy)
{
    struct walk walk = {.copy = copy, .known = UINT64_MAX};
    memcpy(walk.registers, copy->registers, sizeof walk.registers);
    walk_out(&walk, trace, MOST_FRAMES);
}

/* Other registers become known as the frames that saved them are passed. */
void backtrace_here(struct backtrace *trace, size_t most)
{
    struct walk walk = {0};
    uint64_t *registers = walk.registers;
#if defined(__x86_64__)
    enum { FRAME_POINTER = 6 };
    __asm__ volatile("lea 0(%%rip), %%rax; mov %%rax, %0; mov %%rsp, %1; mov %%rbp, %2"
                     : "=m"(registers[PROGRAM_COUNTER]), "=m"(registers[STACK_POINTER]),
                       "=m"(registers[FRAME_POINTER])
                     :
                     : "rax");
#else
    enum { FRAME_POINTER = 29 };
    __asm__ volatile("adr x9, .; str x9, %0; mov x9, sp; str x9, %1; str x29, %2"
                     : "=m"(registers[PROGRAM_COUNTER]), "=m"(registers[STACK_POINTER]),
                       "=m"(registers[FRAME_POINTER])
                     :
                     : "x9");
#endif
    walk.known = UINT64_C(1) << PROGRAM_COUNTER | UINT64_C(1) << STACK_POINTER |
                 UINT64_C(1) << FRAME_POINTER;
    walk_out(&walk, trace, most);
}
