/* Follows the libraries that the program loads, and the functions that it looks up by name.
 *
 * dlopen() and dlsym() go by who calls them, so their calls are passed on and never made from here,
 * unless the caller cannot matter. */
#include "core/quiet.h"
#include "core/session.h"
#include "wrappers/binding/bindings.h"
#include "wrappers/binding/stubs.h"
#include "wrappers/wrappers.h"

#include <dlfcn.h>
#include <unistd.h>

static THREAD_LOCAL bool may_be_behind; /* this thread has called dlopen() */
static _Atomic pid_t watched;

/* A child may have inherited the loader's lock, taken. */
static bool is_watching(void)
{
    return watched && watched == getpid();
}

void libraries_catch_up(void)
{
    if (!is_watching())
        return;
    struct quiet saved;
    quiet_begin(&saved);
    session_note_libraries();
    bindings_catch_up();
    quiet_end(&saved);
}

/* The other way into the loader, for modules that do not call __gmon_start__() and for programs
 * built with -pg: dlsym() holds its lock while it asks an indirect function for its address. */
static void (*catch_up_within_dlsym(void))(void)
{
    libraries_catch_up();
    return libraries_catch_up;
}
EXPORTED void inst_catch_up(void) __attribute__((ifunc("catch_up_within_dlsym")));

static void catch_up_from_outside(void)
{
    const void *unused = dlsym(RTLD_DEFAULT, "inst_catch_up");
    (void)unused;
}

void libraries_watch(void)
{
    watched = getpid();
    catch_up_from_outside();
}

static struct outcome on_dlopen(struct call *call)
{
    may_be_behind = true;
    return call_pass(call);
}

/* dlsym(handle, name), or dlvsym() with a version. Those who ask for the next definition are
 * wrappers themselves. */
static struct outcome on_dlsym(struct call *call)
{
    void *handle = (void *)call_word(call, 0);
    if (handle == RTLD_NEXT)
        return call_pass(call);
    const bool has_opened = may_be_behind;
    may_be_behind = false;
    if (has_opened && is_watching() && bindings_are_behind())
        catch_up_from_outside();
    const char *symbol = (const char *)call_word(call, 1);
    if (!bindings_have(symbol) ||
        (handle == RTLD_DEFAULT && !bindings_is_original(call->return_address)))
        return call_pass(call);
    const void *found = (const void *)call_forward(call);
    return found ? call_return((word)bindings_stand_in(symbol, found)) : call_pass(call);
}

/* Programs find a library's file from the address of one of its functions. */
static struct outcome on_dladdr(struct call *call)
{
    const struct binding *binding = binding_of_stub((const void *)call_word(call, 0));
    if (binding && !binding->place)
        call_set_word(call, 0, (word)binding->target);
    return call_pass(call);
}

const struct wrapper library_wrappers[] = {
    {"dlopen", on_dlopen, NULL}, {"dlsym", on_dlsym, NULL},    {"dlvsym", on_dlsym, NULL},
    {"dladdr", on_dladdr, NULL}, {"dladdr1", on_dladdr, NULL}, {0}};
