#include "sources/memory/limit.h"

#include "support/task_files.h"
#include "support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Version 1 writes a huge number where version 2 writes "max". */
#define NO_LIMIT 1e18

/* Shortens `group` as it goes. NaN if no file could be read. */
static double least_limit(const char *mount, char *group, const char *file)
{
    double least = NAN;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char *path = must_format("%s%s/%s", mount, group, file), *line = read_first_line(path);
        if (line)
            least = fmin(least, strcmp(line, "max") == 0 ? NO_LIMIT : strtod(line, NULL));
        free(line);
        free(path);
    }
    return least;
}

double memory_limit(const char **absence)
{
    char text[8192], *rest;
    double least = NAN;
    task_file_read(kernel_thread_id(), "/cgroup", text, sizeof text);
    /* A line is NUMBER:CONTROLLERS:GROUP, and version 2 names no controllers. */
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *controllers = line + strcspn(line, ":");
        if (starts_with(controllers, "::"))
            least = fmin(least, least_limit("/sys/fs/cgroup", controllers + 2, "memory.max"));
        else if (starts_with(controllers, ":memory:"))
            least = fmin(least, least_limit("/sys/fs/cgroup/memory", controllers + 8,
                                            "memory.limit_in_bytes"));
    }
    *absence = isnan(least) ? "no memory limit could be read from the job's cgroup"
                            : "the job's cgroup sets no memory limit";
    return least > 0 && least < NO_LIMIT ? least : NAN;
}
