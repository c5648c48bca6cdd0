#include "counters/catalog.h"

#include "counters/kernel.h"
#include "counters/papi_api.h"
#include "counters/sysfs.h"

#include <inttypes.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* PFM_PMU_MAX is the header's; a newer library has more. */
enum { MOST_MODELS = 2048, LONGEST_NAME = 512 };

static bool find_model(const char *name, pfm_pmu_info_t *info)
{
    papi_load();
    for (int32_t model = 0; papi.loaded && model < MOST_MODELS; model++) {
        *info = (pfm_pmu_info_t){.size = sizeof *info};
        if (papi.pfm_get_pmu_info((pfm_pmu_t)model, info) != PFM_SUCCESS ||
            info->type != PFM_PMU_TYPE_CORE)
            continue;
        /* Every Intel processor also answers to the architectural subset. */
        if (name ? strcasecmp(name, info->name) == 0
                 : info->is_present && strcmp(info->name, "ix86arch") != 0)
            return true;
    }
    return false;
}

const char *catalog_arch(void)
{
    pfm_pmu_info_t info;
    return find_model(NULL, &info) ? info.name : NULL;
}

bool catalog_has_model(const char *name)
{
    pfm_pmu_info_t info;
    return find_model(name, &info);
}

bool catalog_is_preset(const char *name)
{
    int number;
    papi_load();
    return papi.loaded && strncasecmp(name, "PAPI_", 5) == 0 &&
           papi.PAPI_register_thread() == PAPI_OK &&
           papi.PAPI_event_name_to_code(name, &number) == PAPI_OK;
}

static bool encode(const char *name, struct event_code *code)
{
    struct perf_event_attr attributes = {0};
    pfm_perf_encode_arg_t request = {.attr = &attributes, .size = sizeof request};
    if (papi.pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &request) !=
        PFM_SUCCESS)
        return false;
    code->has_kernel = true;
    code->software = attributes.type == PERF_TYPE_SOFTWARE;
    code->kernel = (struct kernel_code){attributes.type,
                                        {attributes.config, attributes.config1, attributes.config2},
                                        attributes.exclude_user,
                                        !attributes.exclude_kernel};
    char *pmu = attributes.type >= PERF_TYPE_MAX ? sysfs_pmu_of_type(attributes.type) : NULL;
    cpu_set_t cpus;
    code->node_wide = pmu && sysfs_socket_cpus(pmu, &cpus);
    free(pmu);
    return true;
}

static bool name_for_papi(const char *name, struct event_code *code)
{
    int number;
    /* The lookup crashes on a thread that PAPI has forgotten. */
    code->has_papi = papi.counting && papi.PAPI_register_thread() == PAPI_OK &&
                     papi.PAPI_event_name_to_code(name, &number) == PAPI_OK &&
                     papi.PAPI_query_event(number) == PAPI_OK;
    if (code->has_papi)
        code->papi = number;
    return code->has_papi;
}

static bool resolve_preset(const char *name, struct event_code *code)
{
    PAPI_event_info_t info;
    if (!name_for_papi(name, code) || papi.PAPI_get_event_info(code->papi, &info) != PAPI_OK)
        return false;
    code->is_preset = true;
    code->descriptors = info.count;
    if (info.count == 1 && !code->has_kernel)
        encode(info.name[0], code);
    return true;
}

static bool try_native(const char *name, struct event_code *code)
{
    if (!encode(name, code))
        return false;
    if (!code->node_wide)
        name_for_papi(name, code);
    return true;
}

/* Intel writes EVENT.MASK.MORE for libpfm's EVENT:MASK_MORE, and LIKWID joins all with `_`. */
static bool resolve_native(const char *name, struct event_code *code)
{
    char *trial = must_strdup(name);
    for (char *dot = trial; (dot = strchr(dot, '.'));)
        *dot = ':';
    bool found = try_native(trial, code);
    const size_t length = strcspn(name, ":");
    for (size_t i = 0; i < length; i++)
        if (name[i] == '.')
            trial[i] = '_';
    for (size_t i = length; !found && i-- > 1;) {
        if (trial[i] != '_')
            continue;
        trial[i] = ':';
        found = try_native(trial, code);
        trial[i] = '_';
    }
    free(trial);
    return found;
}

static bool resolve_raw(const char *name, struct event_code *code)
{
    char *end;
    const uint64_t config = name[0] == 'r' ? strtoull(name + 1, &end, 16) : 0;
    if (!config || *end)
        return false;
    code->has_kernel = true;
    code->kernel = (struct kernel_code){.type = PERF_TYPE_RAW, .config = {config}};
    name_for_papi(name, code);
    return true;
}

static bool resolve_perf_terms(const char *name, struct event_code *code)
{
    struct strings pmus = {0};
    cpu_set_t cpus;
    sysfs_pmus(name, &pmus);
    code->has_kernel = pmus.count && sysfs_encode(pmus.items[0], name, &code->kernel);
    code->node_wide = code->has_kernel && sysfs_socket_cpus(pmus.items[0], &cpus);
    code->software = code->kernel.type == PERF_TYPE_SOFTWARE;
    strings_clear(&pmus);
    if (code->kernel.type == PERF_TYPE_RAW && !code->kernel.config[1] &&
        !code->kernel.counts_kernel) {
        char *raw = must_format("r%" PRIx64, code->kernel.config[0]);
        name_for_papi(raw, code);
        free(raw);
    }
    return code->has_kernel;
}

bool catalog_resolve(const char *name, struct event_code *code)
{
    *code = (struct event_code){.descriptors = 1};
    if (strlen(name) > LONGEST_NAME)
        return false;
    papi_load();
    if (strchr(name, '/'))
        return resolve_perf_terms(name, code);
    const struct generic_event *generic = generic_event_find(name, code);
    const bool is_preset = strncasecmp(name, "PAPI_", 5) == 0;
    if (is_preset && resolve_preset(name, code))
        return true;
    if (generic) {
        if (!code->kernel.counts_kernel)
            name_for_papi(generic->name, code);
        return true;
    }
    return resolve_raw(name, code) ||
           (papi.loaded && !is_preset && !strchr(name, ',') && resolve_native(name, code));
}

static void list_presets(event_visitor visit, void *context)
{
    int number = (int)PAPI_PRESET_MASK;
    for (int status = papi.PAPI_enum_event(&number, PAPI_ENUM_FIRST); status == PAPI_OK;
         status = papi.PAPI_enum_event(&number, PAPI_ENUM_EVENTS)) {
        PAPI_event_info_t info;
        if (papi.PAPI_get_event_info(number, &info) == PAPI_OK)
            visit(context, info.symbol, info.long_descr);
    }
}

static void list_native(int index, event_visitor visit, void *context)
{
    pfm_event_info_t event = {.size = sizeof event};
    if (papi.pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return;
    bool has_masks = false;
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (papi.pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        char *name = must_format("%s:%s", event.name, mask.name);
        visit(context, name, mask.desc);
        free(name);
        has_masks = true;
    }
    if (!has_masks)
        visit(context, event.name, event.desc);
}

void catalog_list(event_visitor visit, void *context)
{
    for (size_t i = 0; i < generic_event_count; i++)
        visit(context, generic_events[i].name, generic_events[i].description);
    pfm_pmu_info_t model;
    const bool known = find_model(NULL, &model);
    if (papi.loaded)
        list_presets(visit, context);
    for (int index = known ? model.first_event : -1; index >= 0;
         index = papi.pfm_get_event_next(index))
        list_native(index, visit, context);
}
