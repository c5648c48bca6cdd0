#include "support/locate.h"

#include "support/base.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *relative, *configured;
} folders[] = {
    [FOLDER_BIN] = {"bin", INST_BINDIR},
    [FOLDER_LIB] = {"lib", INST_LIBDIR},
    [FOLDER_LIBEXEC] = {"libexec", INST_LIBEXECDIR},
    [FOLDER_INCLUDE] = {"include", INST_INCLUDEDIR},
};

/* The folder two levels above the program or library that holds this code. */
static char *own_prefix(void)
{
    Dl_info info;
    struct link_map *module = NULL;
    dladdr1(folders, &info, (void **)&module, RTLD_DL_LINKMAP);
    char *path = realpath(module && module->l_name[0] ? module->l_name : "/proc/self/exe", NULL);
    for (int32_t level = 0; path && level < 2; level++) {
        char *slash = strrchr(path, '/');
        if (slash)
            *slash = '\0';
    }
    return path;
}

char *locate_folder(enum folder folder, const char *file)
{
    char *prefix = own_prefix();
    char *near = must_format("%s/%s", prefix ? prefix : "", folders[folder].relative);
    char *path = must_format("%s/%s", near, file);
    if (!prefix || access(path, F_OK) != 0) {
        free(near);
        near = must_strdup(folders[folder].configured);
    }
    free(path);
    free(prefix);
    return near;
}

char *locate_file(enum folder folder, const char *file)
{
    char *holder = locate_folder(folder, file);
    char *path = must_format("%s/%s", holder, file);
    free(holder);
    return path;
}
