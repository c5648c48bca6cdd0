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
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

const char *launch_id_in_folder_name(const char *name)
{
    return starts_with(name, "inst-") ? strrchr(name, '-') + 1 : NULL;
}

/* opendir() would leave a buffer in the program's heap. */
struct listing {
    int folder;
    long at, size;
    _Alignas(struct dirent64) char entries[4096];
};

static void listing_open(struct listing *listing, const char *path)
{
    listing->folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    listing->at = listing->size = 0;
}

/* NULL after the last name, or if the folder cannot be read. */
static const char *listing_next(struct listing *listing)
{
    if (listing->at >= listing->size) {
        listing->at = 0;
        listing->size =
            syscall(SYS_getdents64, listing->folder, listing->entries, sizeof listing->entries);
    }
    if (listing->size <= 0)
        return NULL;
    const struct dirent64 *entry = (const void *)(listing->entries + listing->at);
    listing->at += entry->d_reclen;
    return entry->d_name;
}

static void listing_close(const struct listing *listing)
{
    if (listing->folder >= 0)
        close(listing->folder);
}

/* NULL if the current folder has none. */
static char *find_folder_of(const char *id)
{
    struct listing here;
    char *found = NULL;
    listing_open(&here, ".");
    for (const char *name; !found && (name = listing_next(&here));) {
        const char *its_id = launch_id_in_folder_name(name);
        if (its_id && strcmp(its_id, id) == 0)
            found = must_strdup(name);
    }
    listing_close(&here);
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

uint64_t launch_folder_stamp(const char *folder)
{
    struct listing listing;
    uint64_t stamp = 0;
    listing_open(&listing, folder);
    for (const char *name; (name = listing_next(&listing));) {
        struct stat status;
        if (is_one_of(name, ". ..") || fstatat(listing.folder, name, &status, 0) != 0)
            continue;
        const int64_t state[] = {(int64_t)status.st_ino, status.st_size, status.st_mtim.tv_sec,
                                 status.st_mtim.tv_nsec};
        stamp += hash_bytes(HASH_START, state, sizeof state);
    }
    listing_close(&listing);
    return stamp;
}

/* statfs() would give the type of the server's file system. */
static bool is_on_9p(dev_t device)
{
    char numbers[32], *line = NULL;
    size_t size = 0;
    bool found = false;
    snprintf(numbers, sizeof numbers, " %u:%u ", major(device), minor(device));
    FILE *mounts = fopen("/proc/self/mountinfo", "re");
    while (mounts && !found && getline(&line, &size, mounts) > 0)
        found = strstr(line, numbers) && strstr(line, " - 9p ");
    if (mounts)
        fclose(mounts);
    free(line);
    return found;
}

bool folder_appends_atomically(const char *folder)
{
    char *nearest = must_strdup(folder);
    struct stat status = {0};
    for (char *slash; stat(nearest, &status) != 0 && (slash = strrchr(nearest, '/'));)
        *slash = '\0';
    free(nearest);
    return !is_on_9p(status.st_dev);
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
