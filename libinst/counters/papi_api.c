#include "counters/papi_api.h"

#include "counters/papi_imports.h"
#include "support/descriptors.h"
#include "support/text.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

struct papi_api papi;
static struct strings wanted_events;

/* Turns the library's name into DT_SYMBOLIC. Nameless, it is never handed to a program that loads
 * PAPI; symbolic, it never binds to the program's. Calls into libc still go the usual way. */
static bool make_private(int copy, size_t size)
{
    char *image = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, copy, 0);
    if (image == MAP_FAILED)
        return false;
    const ElfW(Ehdr) *header = (const void *)image;
    const ElfW(Phdr) *segments = (const void *)(image + header->e_phoff);
    bool changed = false;
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type != PT_DYNAMIC)
            continue;
        for (ElfW(Dyn) *entry = (void *)(image + segments[i].p_offset); entry->d_tag != DT_NULL;
             entry++) {
            if (entry->d_tag == DT_SONAME) {
                entry->d_tag = DT_SYMBOLIC;
                changed = true;
            }
        }
    }
    munmap(image, size);
    return changed;
}

/* The original is opened first, so that the loader finds it and its dependencies as usual. */
static void *open_private_copy(void)
{
    void *original = dlopen(INST_PAPI_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    struct link_map *map = NULL;
    if (!original || dlinfo(original, RTLD_DI_LINKMAP, &map) != 0)
        return NULL;
    void *library = NULL;
    struct stat status;
    const int32_t kept = descriptor_keep(memfd_create("inst-libpapi", MFD_CLOEXEC));
    if (kept < 0)
        return NULL;
    const int source = open(map->l_name, O_RDONLY | O_CLOEXEC), copy = descriptor_pin(kept);
    struct rlimit file_size;
    getrlimit(RLIMIT_FSIZE, &file_size);
    if (fstat(source, &status) == 0 && (rlim_t)status.st_size <= file_size.rlim_cur &&
        sendfile(copy, source, NULL, (size_t)status.st_size) == status.st_size &&
        make_private(copy, (size_t)status.st_size)) {
        /* A debugger opens this name too, so it must stay valid, and must not say "self". */
        char pid[24] = "", path[64];
        snprintf(path, sizeof path, "/proc/%s/fd/%d",
                 readlink("/proc/self", pid, sizeof pid - 1) > 0 ? pid : "self", copy);
        library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    close(source);
    descriptor_unpin(kept);
    if (library)
        dlclose(original);
    else
        descriptor_close(kept);
    return library;
}

/* PAPI cuts thread ids down to an int, which pthread_self() would not survive. */
static unsigned long thread_id(void)
{
    return (unsigned long)kernel_thread_id();
}

static const char *open_library(void)
{
    void *library = open_private_copy();
    if (!library) {
        const char *reason = dlerror();
        return reason ? reason : "its library could not be copied; check ulimit -f and ulimit -n";
    }
#define PAPI_RESOLVE(name) complete &= (*(void **)&papi.name = dlsym(library, #name)) != NULL;
    bool complete = true;
    PAPI_FUNCTIONS(PAPI_RESOLVE)
    if (!complete)
        return "its library lacks functions that inst needs";
    if (!papi_imports_replace(papi.PAPI_library_init))
        return "its library could not be set apart from the program";
    return "";
}

bool papi_open(void)
{
    if (!papi.PAPI_library_init && !papi.problem[0])
        snprintf(papi.problem, sizeof papi.problem, "%s", open_library());
    return papi.loaded || !papi.problem[0];
}

void papi_want_component(const char *event)
{
    if (strstr(event, COMPONENT_MARK))
        strings_add_once(&wanted_events, event);
}

bool papi_is_event_of(const char *event, const PAPI_component_info_t *component)
{
    const char *mark = strstr(event, COMPONENT_MARK);
    const size_t length = mark ? (size_t)(mark - event) : 0;
    const char *const names[] = {component->name, component->short_name};
    for (size_t i = 0; length && i < COUNT_OF(names); i++)
        if (strlen(names[i]) == length && strncasecmp(event, names[i], length) == 0)
            return true;
    return false;
}

bool papi_is_wanted(const PAPI_component_info_t *component)
{
    for (size_t i = 0; i < wanted_events.count; i++)
        if (papi_is_event_of(wanted_events.items[i], component))
            return true;
    return false;
}

/* The first is the one for the cores. */
static void disable_unwanted_components(void)
{
    for (int index = 1; index < papi.PAPI_num_components(); index++) {
        const PAPI_component_info_t *component = papi.PAPI_get_component_info(index);
        if (component && !papi_is_wanted(component))
            papi.PAPI_disable_component(index);
    }
}

static const char *start(void)
{
    disable_unwanted_components();
    if (papi.PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        papi.PAPI_thread_init(thread_id) != PAPI_OK)
        return "it did not start";
    papi.loaded = true;
    papi.pfm_initialize();
    const PAPI_component_info_t *component = papi.PAPI_get_component_info(0);
    if (!component || component->disabled)
        return component ? component->disabled_reason : "it has no components";
    papi.counting = true;
    return "";
}

void papi_load(void)
{
    if (!papi.loaded && papi_open())
        snprintf(papi.problem, sizeof papi.problem, "%s", start());
}
