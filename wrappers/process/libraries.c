/* A library must be known, and its samples sorted, before another takes its place. */
#include "runtime/runtime.h"
#include "wrappers/next.h"

#include <dlfcn.h>

static void *_Atomic real;

/* A later lookup would clear an error that the program has yet to ask dlerror() for. */
__attribute__((constructor)) static void resolve_early(void)
{
    next_cached(&real, "dlclose", NULL);
}

EXPORTED int dlclose(void *library)
{
    session_note_libraries();
    const int status = ((__typeof__(dlclose) *)next_cached(&real, "dlclose", NULL))(library);
    /* Its destructors have run since. */
    session_note_libraries();
    return status;
}
