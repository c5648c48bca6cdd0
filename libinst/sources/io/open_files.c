#include "sources/io/open_files.h"

#include "core/notes.h"
#include "core/process.h"
#include "core/quiet.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Atomic uint16_t open_files[REMEMBERED_DESCRIPTORS];
static _Atomic unsigned descriptor_end; /* nothing is remembered from here on */

/* Sites keep their users' data in other folders of /usr and /var, so those are not named whole. */
static bool is_of_system(const char *path)
{
    static const char *const folders[] = {"bin/",   "etc/",     "include/", "lib/",  "lib32/",
                                          "lib64/", "libexec/", "sbin/",    "share/"};
    if (starts_with(path, "/dev/"))
        return !starts_with(path, "/dev/shm/");
    if (starts_with(path, "/proc/") || starts_with(path, "/sys/") || starts_with(path, "/memfd:"))
        return true;
    const char *rest = starts_with(path, "/usr/local/") ? path + strlen("/usr/local/")
                       : starts_with(path, "/usr/")     ? path + strlen("/usr/")
                                                        : path + 1;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (starts_with(rest, folders[i]) && (rest > path + 1 || !starts_with(rest, "share/")))
            return true;
    return false;
}

/* 0 if the descriptor is not open. For a size, as fstat() gives, Lustre would ask its servers. */
static mode_t type_of(int descriptor)
{
    union {
        struct statx extended;
        struct stat plain;
    } status;
    if (statx(descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE, &status.extended) ==
        0)
        return status.extended.stx_mode & S_IFMT;
    return fstat(descriptor, &status.plain) == 0 ? status.plain.st_mode & S_IFMT : 0;
}

static bool read_name(const char *folder, int descriptor, char path[PATH_MAX])
{
    char link[48], *at = link + sizeof link - 1;
    *at = '\0';
    do
        *--at = (char)('0' + descriptor % 10);
    while (descriptor /= 10);
    at -= strlen(folder);
    memcpy(at, folder, strlen(folder)); /* NOLINT(bugprone-not-null-terminated-result) */
    const ssize_t length = readlink(at, path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = '\0';
    return path[0] == '/';
}

/* /proc/self has no descriptors once the main thread has ended; old kernels have nothing else. */
static uint32_t number_of_regular(int descriptor, char path[PATH_MAX])
{
    static const char deleted[] = " (deleted)";
    if (!read_name("/proc/self/fd/", descriptor, path) &&
        !read_name("/proc/thread-self/fd/", descriptor, path)) {
        note_add("some files' names could not be read from /proc, so their I/O is listed under /, "
                 "and may include the system's files");
        return ANY_FILE;
    }
    if (ends_with(path, deleted) && access(path, F_OK) != 0)
        path[strlen(path) - strlen(deleted)] = '\0';
    return is_of_system(path) ? FILE_LEFT_OUT : file_number(path);
}

static void remember(int descriptor, uint16_t value)
{
    if ((unsigned)descriptor >= REMEMBERED_DESCRIPTORS)
        return;
    for (unsigned end = descriptor_end; end <= (unsigned)descriptor;)
        if (atomic_compare_exchange_weak(&descriptor_end, &end, (unsigned)descriptor + 1))
            break;
    open_files[descriptor] = value;
}

uint32_t open_file_identify(int descriptor, char scratch[PATH_MAX])
{
    /* An errand's files are inst's own, and a child of vfork has other descriptors. */
    if (descriptor < 0 || errand_is_running() || !process_is_measured())
        return NO_FILE;
    const int error = errno;
    remember(descriptor, FILE_BEING_ASKED);
    const mode_t type = type_of(descriptor);
    const uint32_t file = type == S_IFREG ? number_of_regular(descriptor, scratch)
                          : type          ? FILE_LEFT_OUT
                                          : FILE_UNKNOWN;
    /* Another thread may have replaced the descriptor meanwhile. */
    uint16_t expected = FILE_BEING_ASKED;
    if (descriptor < REMEMBERED_DESCRIPTORS)
        atomic_compare_exchange_strong(&open_files[descriptor], &expected, (uint16_t)file);
    errno = error;
    return file == FILE_LEFT_OUT ? NO_FILE : file;
}

void open_file_leave_out(int descriptor)
{
    if (process_is_measured())
        remember(descriptor, FILE_LEFT_OUT);
}

void open_file_forget(int descriptor)
{
    open_files_forget((unsigned)descriptor, (unsigned)descriptor);
}

void open_files_forget(unsigned first, unsigned last)
{
    for (unsigned at = first; at <= last && at < descriptor_end; at++)
        open_files[at] = FILE_UNKNOWN;
}
