#include "support/task_files.h"

#include "support/descriptors.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool task_file_read(pid_t thread, const char *name, char *text, size_t size)
{
    char path[64] = "/proc/self/task/", *at = path + strlen(path);
    for (pid_t unit = 1000000000; unit; unit /= 10)
        if (thread >= unit)
            *at++ = (char)('0' + thread / unit % 10);
    memcpy(at, name, strlen(name) + 1);
    descriptors_opening_begin();
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = descriptor < 0 ? -1 : read(descriptor, text, size - 1);
    if (descriptor >= 0)
        close(descriptor);
    descriptors_opening_end();
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

uint64_t task_file_number(const char **at)
{
    uint64_t number = 0;
    for (*at += strcspn(*at, "0123456789"); **at >= '0' && **at <= '9'; (*at)++)
        number = number * 10 + (uint64_t)(**at - '0');
    return number;
}
