/* A draft's name says which process writes it, so telling an abandoned one needs no lock. Locks
 * would mislead: NFS and Lustre may be mounted so that other nodes do not see them. */
#include "tools/support/draft.h"

#include "support/launch.h"
#include "support/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* How long a draft from another machine must have lain unchanged. */
enum { ABANDONED_SECONDS = 3600 };

/* Equal for processes that know each other by the same process ids. */
static uint64_t machine_id(void)
{
    char *boot = read_first_line("/proc/sys/kernel/random/boot_id");
    struct stat space;
    const uint64_t id = boot && stat("/proc/self/ns/pid", &space) == 0
                            ? hash_bytes(space.st_ino, boot, strlen(boot))
                            : random_id();
    free(boot);
    return id;
}

static bool has_ended(pid_t pid)
{
    char *path = must_format("/proc/%d/status", (int)pid);
    char *state = read_labelled_line(path, "State");
    const bool is_zombie = state && state[0] == 'Z';
    free(state);
    free(path);
    return is_zombie || (kill(pid, 0) != 0 && errno == ESRCH);
}

static bool is_abandoned(int folder, const char *name, uint64_t this_machine)
{
    uint64_t machine;
    int pid, length = 0;
    struct stat status;
    if (sscanf(name, ".inst-%16" SCNx64 "-%9d-%*8x.tmp%n", &machine, &pid, &length) != 2 ||
        name[length] || pid <= 0)
        return false;
    if (machine == this_machine)
        return has_ended(pid);
    return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           time(NULL) - status.st_mtime > ABANDONED_SECONDS;
}

static void remove_abandoned(const char *path, uint64_t machine)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (is_abandoned(dirfd(folder), entry->d_name, machine))
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

char *draft_path(const char *target)
{
    const uint64_t machine = machine_id();
    char *folder = must_strndup(target, (size_t)(path_basename(target) - target));
    remove_abandoned(*folder ? folder : ".", machine);
    char *path = must_format("%s.inst-%016" PRIx64 "-%d-%08" PRIx64 ".tmp", folder, machine,
                             (int)getpid(), random_id() >> 32);
    free(folder);
    return path;
}
