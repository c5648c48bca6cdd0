/* Where inst begins in a process. */
#include "core/session.h"
#include "wrappers/binding/bindings.h"
#include "wrappers/wrappers.h"

#include <errno.h>

__attribute__((constructor)) static void on_load(int count, char **arguments)
{
    static const struct wrapper *const of_any_library[] = {
        compiler_wrappers, mpi_wrappers,  team_wrappers,     task_wrappers,
        wait_wrappers,     ompt_wrappers, exception_wrappers};
    static const struct wrapper *const of_c_library[] = {
        descriptor_wrappers, exit_wrappers,   jump_wrappers,   library_wrappers,
        namespace_wrappers,  signal_wrappers, syscall_wrappers};
    const int error = errno;
    if (session_load(count > 0 ? arguments : NULL)) {
        for (size_t i = 0; i < COUNT_OF(of_any_library); i++)
            bindings_add(of_any_library[i], ANY_LIBRARY);
        for (size_t i = 0; i < COUNT_OF(of_c_library); i++)
            bindings_add(of_c_library[i], C_LIBRARY);
        bindings_add(posix_wrappers, C_LIBRARY);
        bindings_add(stream_wrappers, C_LIBRARY);
        streams_follow();
        libraries_watch();
        session_begin();
    }
    errno = error;
}

/* AddressSanitizer will not start behind a preloaded library, for fear that it defines what the
 * sanitizer intercepts. This one does not. inst run also says so in ASAN_OPTIONS, for programs that
 * have this function themselves. */
EXPORTED const char *__asan_default_options(void);
__attribute__((no_sanitize_address)) const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
