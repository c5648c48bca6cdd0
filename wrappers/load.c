/* Where inst begins in a process. */
#include "core/session.h"
#include "wrappers/binding/bindings.h"
#include "wrappers/process/unmeasured.h"
#include "wrappers/wrappers.h"

#include <errno.h>
#include <unistd.h>

/* A build of inst itself with a sanitizer cannot run before its constructor. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CAN_RUN_EARLY false
#else
#define CAN_RUN_EARLY true
#endif

/* Where the kernel put the number of arguments, with the arguments behind it. */
extern void *__libc_stack_end;

static bool has_loaded;

__attribute__((constructor)) static void on_load(int count, char **arguments)
{
    static const struct wrapper *const of_any_library[] = {compiler_wrappers, team_wrappers,
                                                           task_wrappers,     wait_wrappers,
                                                           ompt_wrappers,     exception_wrappers};
    static const struct wrapper *const of_c_library[] = {
        descriptor_wrappers, exit_wrappers,   jump_wrappers,    library_wrappers,
        namespace_wrappers,  signal_wrappers, syscall_wrappers, thread_wrappers};
    if (has_loaded)
        return;
    has_loaded = true;
    const int error = errno;
    if (session_load(count > 0 ? arguments : NULL)) {
        for (size_t i = 0; i < COUNT_OF(of_any_library); i++)
            bindings_add(of_any_library[i], ANY_LIBRARY);
        for (size_t i = 0; i < COUNT_OF(of_c_library); i++)
            bindings_add(of_c_library[i], C_LIBRARY);
        bindings_add(counter_wrappers, C_LIBRARY);
        bindings_add(kokkos_wrappers, C_LIBRARY);
        mpi_watch();
        bindings_add(posix_wrappers, C_LIBRARY);
        bindings_add(stream_wrappers, C_LIBRARY);
        streams_follow();
        libraries_watch();
        session_begin();
        unmeasured_watch();
    }
    errno = error;
}

static void load_early(void)
{
    const long *start = __libc_stack_end;
    if (!has_loaded && kernel_thread_id() == getpid())
        on_load((int)*start, (char **)(start + 1));
}

/* The start-up code of every module calls this if it exists, for gprof's sake. That is inside the
 * loader, when the module is bound and its constructors have yet to run. Other libraries' run
 * before inst's, and a threaded BLAS makes its threads there; inst then starts ahead of its turn.
 */
EXPORTED void __gmon_start__(void);
__attribute__((no_sanitize_address, no_sanitize_thread)) void __gmon_start__(void)
{
    if (has_loaded) {
        libraries_catch_up();
    } else if (CAN_RUN_EARLY && !before_new_thread && environ && !session_is_disabled()) {
        before_new_thread = load_early;
        bindings_add(thread_wrappers, C_LIBRARY);
        bindings_catch_up();
    }
}

/* AddressSanitizer will not start behind a preloaded library, for fear that it defines what the
 * sanitizer intercepts. This one does not. inst run also says so in ASAN_OPTIONS, for programs that
 * have this function themselves. */
EXPORTED const char *__asan_default_options(void);
__attribute__((no_sanitize_address)) const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
