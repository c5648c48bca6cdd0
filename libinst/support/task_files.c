#include "support/task_files.h"

#include "support/descriptors.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static int open_file(pid_t thread, const char *name)
{
    char path[64] = "/proc/self/task/", *at = path + strlen(path);
    for (pid_t unit = 1000000000; unit; unit /= 10)
        if (thread >= unit)
            *at++ = (char)('0' + thread / unit % 10);
    memcpy(at, name, strlen(name) + 1);
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool task_file_read(pid_t thread, const char *name, char *text, size_t size)
{
    descriptors_opening_begin();
    const int descriptor = open_file(thread, name);
    const ssize_t length = descriptor < 0 ? -1 : read(descriptor, text, size - 1);
    if (descriptor >= 0)
        close(descriptor);
    descriptors_opening_end();
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

int32_t task_file_keep(pid_t thread, const char *name)
{
    descriptors_opening_begin();
    const int32_t handle = descriptor_keep(open_file(thread, name));
    descriptors_opening_end();
    return handle;
}

bool task_file_second_number(int32_t handle, uint64_t *number)
{
    char text[128];
    const char *at = text;
    const ssize_t length = handle < 0 ? -1 : descriptor_read_start(handle, text, sizeof text - 1);
    if (length <= 0)
        return false;
    text[length] = '\0';
    task_file_number(&at);
    *number = task_file_number(&at);
    return true;
}

uint64_t task_file_number(const char **at)
{
    uint64_t number = 0;
    for (*at += strcspn(*at, "0123456789"); **at >= '0' && **at <= '9'; (*at)++)
        number = number * 10 + (uint64_t)(**at - '0');
    return number;
}
