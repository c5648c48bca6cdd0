/* Preloaded, makes every file system one that cannot lock. */
#include <errno.h>

int flock(int descriptor, int operation)
{
    (void)descriptor, (void)operation;
    errno = ENOLCK;
    return -1;
}
