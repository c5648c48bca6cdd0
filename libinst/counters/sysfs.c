#include "counters/sysfs.h"

#include <ctype.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PMU_FOLDER "/sys/bus/event_source/devices"

static char *read_pmu_file(const char *pmu, const char *folder, const char *file)
{
    char *path = must_format(PMU_FOLDER "/%s/%s%s", pmu, folder, file);
    char *line = read_first_line(path);
    free(path);
    return line;
}

/* Reads the next "N" or "N-M" of a comma-separated list. */
static bool next_range(char **at, unsigned long *first, unsigned long *last)
{
    char *end;
    *first = *last = strtoul(*at, &end, 10);
    if (end == *at)
        return false;
    if (*end == '-')
        *last = strtoul(end + 1, &end, 10);
    *at = end + (*end == ',');
    return true;
}

bool cpu_list_read(const char *path, cpu_set_t *cpus)
{
    char *line = read_first_line(path), *at = line;
    CPU_ZERO(cpus);
    for (unsigned long first, last; line && next_range(&at, &first, &last);)
        for (; first <= last && first < CPU_SETSIZE; first++)
            CPU_SET(first, cpus);
    free(line);
    return CPU_COUNT(cpus) > 0;
}

static void list_pmus(struct strings *pmus)
{
    DIR *folder = opendir(PMU_FOLDER);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        strings_add(pmus, entry->d_name);
    if (folder)
        closedir(folder);
}

void sysfs_pmus(const char *name, struct strings *pmus)
{
    const size_t length = strcspn(name, "/");
    struct strings all = {0};
    list_pmus(&all);
    for (size_t i = 0; i < all.count; i++) {
        if (strncmp(all.items[i], name, length) != 0)
            continue;
        const char *rest = all.items[i] + length;
        if (!*rest || (*rest == '_' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")]))
            strings_add(pmus, all.items[i]);
    }
    strings_clear(&all);
}

char *sysfs_pmu_of_type(uint32_t type)
{
    struct strings all = {0};
    char *found = NULL;
    list_pmus(&all);
    for (size_t i = 0; i < all.count && !found; i++) {
        char *line = read_pmu_file(all.items[i], "", "type");
        if (line && strtoul(line, NULL, 10) == type)
            found = must_strdup(all.items[i]);
        free(line);
    }
    strings_clear(&all);
    return found;
}

/* `format` is like "config:0-7,32-35". */
static bool set_field(char *format, uint64_t value, struct kernel_code *code)
{
    const size_t word = starts_with(format, "config1") ? 1 : starts_with(format, "config2") ? 2 : 0;
    char *at = strchr(format, ':');
    if (!at++)
        return false;
    for (unsigned long first, last; next_range(&at, &first, &last);)
        for (; first <= last && first < 64; first++, value >>= 1)
            code->config[word] |= (value & 1) << first;
    return value == 0;
}

static bool apply_terms(const char *pmu, const char *text, bool may_name_event,
                        struct kernel_code *code)
{
    struct strings terms = {0};
    strings_split(&terms, text, ",");
    bool ok = terms.count > 0;
    for (size_t i = 0; ok && i < terms.count; i++) {
        char *term = terms.items[i], *end = strchr(term, '=');
        uint64_t value = 1;
        if (end) {
            *end = '\0';
            value = strtoull(end + 1, &end, 0);
        }
        char *format = is_one_of(term, "config config1 config2")
                           ? must_format("%s:0-63", term)
                           : read_pmu_file(pmu, "format/", term);
        char *named = !format && may_name_event ? read_pmu_file(pmu, "events/", term) : NULL;
        ok = format  ? (!end || !*end) && set_field(format, value, code)
             : named ? apply_terms(pmu, named, false, code)
                     : strcmp(term, "name") == 0;
        free(format);
        free(named);
    }
    strings_clear(&terms);
    return ok;
}

bool sysfs_encode(const char *pmu, const char *name, struct kernel_code *code)
{
    const char *start = strchr(name, '/'), *end = strrchr(name, '/');
    char *type = start != end ? read_pmu_file(pmu, "", "type") : NULL;
    if (!type)
        return false;
    *code = (struct kernel_code){.type = (uint32_t)strtoul(type, NULL, 10),
                                 .counts_kernel = strchr(end, 'k') != NULL,
                                 .skips_user = strchr(end, 'k') && !strchr(end, 'u')};
    char *terms = must_strndup(start + 1, (size_t)(end - start - 1));
    const bool ok = apply_terms(pmu, terms, true, code);
    free(terms);
    free(type);
    return ok;
}

static char *read_event_file(const char *pmu, const char *name, const char *suffix)
{
    const char *event = strchr(name, '/') + 1;
    char *file = must_format("%.*s%s", (int)strcspn(event, ",/"), event, suffix);
    char *line = read_pmu_file(pmu, "events/", file);
    free(file);
    return line;
}

void sysfs_read_unit(const char *pmu, const char *name, struct event_code *code)
{
    char *unit = read_event_file(pmu, name, ".unit"), *scale = read_event_file(pmu, name, ".scale");
    const double factor = scale ? strtod_plain(scale, NULL) : 1;
    /* Formulas, Intel's too, take a memory controller's accesses as the count that it is. */
    if (unit && !strstr(name, "/cas_count") && (code->node_wide || factor == 1)) {
        snprintf(code->unit, sizeof code->unit, "%s", unit);
        code->scale = factor;
    }
    free(unit);
    free(scale);
}

bool sysfs_is_core_pmu(const char *pmu)
{
    char *cpus = read_pmu_file(pmu, "", "cpus");
    const bool is_core = cpus || strcmp(pmu, "cpu") == 0;
    free(cpus);
    return is_core;
}

static void add_events_of(const char *pmu, struct strings *events)
{
    char *path = must_format(PMU_FOLDER "/%s/events", pmu);
    DIR *folder = opendir(path);
    const char *last = strrchr(pmu, '_');
    const int length =
        last && isdigit((unsigned char)last[1]) ? (int)(last - pmu) : (int)strlen(pmu);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        char *name = must_format("%.*s/%s/", length, pmu, entry->d_name);
        if (!strchr(entry->d_name, '.'))
            strings_add_once(events, name);
        free(name);
    }
    if (folder)
        closedir(folder);
    free(path);
}

void sysfs_events(struct strings *events)
{
    struct strings pmus = {0};
    list_pmus(&pmus);
    for (size_t i = 0; i < pmus.count; i++)
        if (!sysfs_is_core_pmu(pmus.items[i]))
            add_events_of(pmus.items[i], events);
    strings_clear(&pmus);
}

bool sysfs_socket_cpus(const char *pmu, cpu_set_t *cpus)
{
    char *path = must_format(PMU_FOLDER "/%s/cpumask", pmu);
    const bool found = cpu_list_read(path, cpus);
    free(path);
    return found;
}

bool sysfs_has_core_types(void)
{
    struct strings all = {0};
    size_t types = 0;
    list_pmus(&all);
    for (size_t i = 0; i < all.count; i++) {
        char *cpus = read_pmu_file(all.items[i], "", "cpus");
        types += cpus && *cpus;
        free(cpus);
    }
    strings_clear(&all);
    return types > 1;
}

bool sysfs_efficiency_cores(cpu_set_t *cpus)
{
    return cpu_list_read(PMU_FOLDER "/cpu_atom/cpus", cpus);
}
