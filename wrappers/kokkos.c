/* Kokkos kernels and regions become regions under their labels.
 *
 * Kokkos loads the tool that a variable names. Its question is answered here, and the variable is
 * never set: that would reach child processes, and new versions warn about the old variable. */
#include "core/session.h"
#include "include/inst.h"
#include "support/linkage.h"
#include "support/text.h"
#include "wrappers/wrappers.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define VARIABLE "KOKKOS_TOOLS_LIBS"
#define OLD_VARIABLE "KOKKOS_PROFILE_LIBRARY"
enum { MOST_NESTED = 32 };

/* Kokkos ends a region without its name. */
static THREAD_LOCAL struct {
    size_t depth;
    const char *names[MOST_NESTED];
} begun;

/* Its name would be among the same constants. */
static bool knows_new_variable(const char *old_name)
{
    struct linkage module;
    for (size_t i = 0; (i || linkage_of(&module, old_name)) && i < module.range_count; i++) {
        const struct address_range range = module.ranges[i];
        if ((uintptr_t)old_name >= range.start && (uintptr_t)old_name < range.end)
            return memmem((const void *)range.start, range.end - range.start, VARIABLE,
                          sizeof VARIABLE) != NULL;
    }
    return false;
}

static bool user_has_tool(void)
{
    for (char **argument = process.arguments; *argument; argument++)
        if (starts_with(*argument, "--kokkos-tools-lib"))
            return true;
    return getenv(VARIABLE) || getenv(OLD_VARIABLE);
}

static struct outcome on_getenv(struct call *call)
{
    const char *name = (const char *)call_word(call, 0);
    Dl_info own;
    if (!name || !is_one_of(name, VARIABLE " " OLD_VARIABLE) || user_has_tool() ||
        (strcmp(name, OLD_VARIABLE) == 0 && knows_new_variable(name)) ||
        !dladdr((const void *)on_getenv, &own))
        return call_pass(call);
    return call_return((word)own.dli_fname);
}

const struct wrapper kokkos_wrappers[] = {{"getenv", on_getenv, NULL}, {0}};

EXPORTED void kokkosp_push_profile_region(const char *name);
void kokkosp_push_profile_region(const char *name)
{
    if (begun.depth++ >= MOST_NESTED)
        return;
    const struct cell *outer = this_thread ? PEEK(this_thread->current) : NULL;
    inst_region_begin(name);
    const struct cell *cell = this_thread ? PEEK(this_thread->current) : NULL;
    begun.names[begun.depth - 1] = cell && (cell != outer || cell->is_fold) ? cell->name : NULL;
}

EXPORTED void kokkosp_pop_profile_region(void);
void kokkosp_pop_profile_region(void)
{
    if (begun.depth && --begun.depth < MOST_NESTED && begun.names[begun.depth])
        inst_region_end(begun.names[begun.depth]);
}

#define KERNEL(kind)                                                                               \
    EXPORTED void kokkosp_begin_parallel_##kind(const char *name, uint32_t device, uint64_t *id);  \
    void kokkosp_begin_parallel_##kind(const char *name, uint32_t device, uint64_t *id)            \
    {                                                                                              \
        (void)device;                                                                              \
        *id = begun.depth;                                                                         \
        kokkosp_push_profile_region(name);                                                         \
    }                                                                                              \
    EXPORTED void kokkosp_end_parallel_##kind(uint64_t id);                                        \
    void kokkosp_end_parallel_##kind(uint64_t id)                                                  \
    {                                                                                              \
        while (begun.depth > id)                                                                   \
            kokkosp_pop_profile_region();                                                          \
    }
KERNEL(for)
KERNEL(reduce)
KERNEL(scan)

EXPORTED void kokkosp_init_library(int position, uint64_t version, uint32_t count, void *devices);
void kokkosp_init_library(int position, uint64_t version, uint32_t count, void *devices)
{
    (void)position, (void)version, (void)count, (void)devices;
}

/* The first setting asks for a fence around every kernel, which would change the program. */
EXPORTED void kokkosp_request_tool_settings(uint32_t count, bool *settings);
void kokkosp_request_tool_settings(uint32_t count, bool *settings)
{
    if (count)
        settings[0] = false;
}
