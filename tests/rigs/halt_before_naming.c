/* Preloaded, raises the signal HALT_SIGNAL just before a temporary file would take its name. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void halt_at(const char *path)
{
    const char *number = getenv("HALT_SIGNAL");
    if (number && strstr(path, ".tmp"))
        raise((int)strtol(number, NULL, 10));
}

int rename(const char *from, const char *to)
{
    halt_at(from);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int link(const char *from, const char *to)
{
    halt_at(from);
    return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}
