/* Where a launch's results go.
 *
 * Most launchers do not tell a rank that others run another program, so the ranks agree on the
 * default folder through the file system, and without waiting. A rank that finds no folder of the
 * launch follows the link .inst-LAUNCH, which the first to come creates. That one removes the link
 * once the folder exists, from when on a search finds it. */
#include "support/launch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *launch_id_in_folder_name(const char *name)
{
    return starts_with(name, "inst-") ? strrchr(name, '-') + 1 : NULL;
}

/* NULL if the current folder has none. opendir() would leave a buffer in the program's heap. */
static char *find_folder_of(const char *id)
{
    const int here = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (here < 0)
        return NULL;
    _Alignas(struct dirent64) char entries[4096];
    char *found = NULL;
    for (long size;
         !found && (size = syscall(SYS_getdents64, here, entries, sizeof entries)) > 0;) {
        for (long at = 0; !found && at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            const char *its_id = launch_id_in_folder_name(entry->d_name);
            if (its_id && strcmp(its_id, id) == 0)
                found = must_strdup(entry->d_name);
            at += entry->d_reclen;
        }
    }
    close(here);
    return found;
}

static char *agree_on_folder(const char *id, const char *own)
{
    if (access(own, F_OK) == 0)
        return must_strdup(own);
    char *link = must_format(".inst-%s", id), proposed[NAME_MAX + 1] = "";
    const bool is_first = symlink(own, link) == 0;
    const bool follows = !is_first && readlink(link, proposed, sizeof proposed - 1) > 0;
    /* The link may be a latecomer's, so a folder that exists comes first. */
    char *name = find_folder_of(id);
    if (!name)
        name = must_strdup(follows && !strchr(proposed, '/') ? proposed : own);
    mkdir(name, 0777);
    if (is_first)
        unlink(link);
    free(link);
    return name;
}

/* The programs that a rank's script runs one after another are launches with their own folders. */
static bool may_be_mpmd(const struct launch *launch)
{
    const char *programs = getenv("OMPI_NUM_APP_CTX");
    return launch->size != 1 &&
           ((programs && strcmp(programs, "1") != 0) || !launch_rank_ran_before());
}

static char *default_folder(const struct launch *launch, const char *program)
{
    char *own = must_format("inst-%s-%s", path_basename(program), launch->id);
    if (!may_be_mpmd(launch))
        return own;
    char *agreed = agree_on_folder(launch->id, own);
    free(own);
    return agreed;
}

char *launch_folder(const struct launch *launch, const char *chosen, const char *program)
{
    if (chosen && chosen[0] == '/')
        return must_strdup(chosen);
    char *here = getcwd(NULL, 0);
    char *name = chosen && *chosen ? must_strdup(chosen) : default_folder(launch, program);
    char *folder = must_format("%s/%s", here ? here : ".", name);
    free(name);
    free(here);
    return folder;
}

void make_folders(char *path)
{
    for (char *slash = path;
         mkdir(path, 0777) != 0 && errno == ENOENT && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}
