#include "support/preload.h"

#include "support/text.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool read_at(int file, void *bytes, size_t size, uint64_t offset)
{
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool lacks_loader(int file)
{
    ElfW(Ehdr) header;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64)
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (!read_at(file, &segment, sizeof segment, header.e_phoff + i * sizeof segment) ||
            segment.p_type == PT_INTERP)
            return false;
    }
    return true;
}

/* The loader then ignores LD_PRELOAD. */
static bool gains_privileges(const char *path, const struct stat *status)
{
    struct statvfs mount;
    const mode_t sets_group = S_ISGID | S_IXGRP;
    const bool asks =
        ((status->st_mode & S_ISUID) && status->st_uid != getuid()) ||
        ((status->st_mode & sets_group) == sets_group && status->st_gid != getgid()) ||
        (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
    return asks && prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1 && statvfs(path, &mount) == 0 &&
           !(mount.f_flag & ST_NOSUID);
}

const char *preload_obstacle(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const bool is_loader = starts_with(path_basename(path), "ld-");
    const bool is_static = file >= 0 && !is_loader && lacks_loader(file);
    if (file >= 0)
        close(file);
    if (is_static)
        return "is linked statically, so it runs unmeasured; link it dynamically";
    return gains_privileges(path, &status)
               ? "is setuid or has other privileges, so it runs unmeasured; measure a plain copy"
               : NULL;
}

bool preload_is_in(char *const *environment)
{
    for (; environment && *environment; environment++)
        if (starts_with(*environment, "LD_PRELOAD=") && strstr(*environment, INST_SONAME))
            return true;
    return false;
}
