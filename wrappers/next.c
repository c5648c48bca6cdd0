#include "wrappers/next.h"

#include "support/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_ours(const void *symbol)
{
    Dl_info theirs, ours;
    return dladdr(symbol, &theirs) && dladdr((const void *)is_ours, &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
}

/* The handle stays open, so that the function cannot be unloaded from under its cache. */
static void *symbol_in(const char *module, const char *name)
{
    void *handle = module && *module ? dlopen(module, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *symbol = handle ? dlsym(handle, name) : NULL;
    if (symbol && !is_ours(symbol))
        return symbol;
    if (handle)
        dlclose(handle);
    return NULL;
}

/* A tail call hides the caller, so at last every module is asked. */
static void *symbol_anywhere(const char *name)
{
    void *symbol = NULL;
    for (const struct link_map *module = _r_debug.r_map; module && !symbol; module = module->l_next)
        symbol = symbol_in(module->l_name, name);
    return symbol;
}

void *next_symbol(const char *name, const void *caller, bool *is_global)
{
    const int error = errno;
    void *symbol = dlsym(RTLD_NEXT, name);
    *is_global = symbol != NULL;
    Dl_info module;
    /* A library that came in by dlopen, as under Python, is only in its own module's scope. */
    if (!symbol && caller && dladdr(caller, &module))
        symbol = symbol_in(module.dli_fname, name);
    if (!symbol)
        symbol = symbol_anywhere(name);
    dlerror();
    errno = error;
    return symbol;
}

void *next_function(const char *name, const void *caller, bool *is_global)
{
    void *function = next_symbol(name, caller, is_global);
    if (!function) {
        dprintf(STDERR_FILENO, "inst: the program calls %s, but no library defines it\n", name);
        syscall(SYS_exit_group, 127);
    }
    return function;
}
