#include "counters/catalog.h"

#include "counters/components.h"
#include "counters/kernel.h"
#include "counters/papi_api.h"
#include "counters/sysfs.h"
#include "support/raw_event.h"

#include <inttypes.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* PFM_PMU_MAX is the header's; a newer library has more. */
enum { MOST_MODELS = 2048, LONGEST_NAME = 512 };

static bool is_model_wrong;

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

/* That is where they happen, and leaving it out would give a plausible 0. */
static void count_tracepoint_in_kernel(struct event_code *code)
{
    if (code->kernel.type == PERF_TYPE_TRACEPOINT)
        code->kernel.counts_kernel = code->kernel_only = true;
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
    count_tracepoint_in_kernel(code);
    char *pmu = attributes.type >= PERF_TYPE_MAX ? sysfs_pmu_of_type(attributes.type) : NULL;
    cpu_set_t cpus;
    code->node_wide = pmu && sysfs_socket_cpus(pmu, &cpus);
    code->off_core = attributes.type == PERF_TYPE_TRACEPOINT || (pmu && !sysfs_is_core_pmu(pmu));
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
    if (!code->off_core)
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

static bool is_same_code(const struct kernel_code *a, const struct kernel_code *b)
{
    return a->type == b->type && memcmp(a->config, b->config, sizeof a->config) == 0 &&
           a->skips_user == b->skips_user && a->counts_kernel == b->counts_kernel;
}

static void name_raw_for_papi(struct event_code *code)
{
    if (code->kernel.type != PERF_TYPE_RAW || code->kernel.config[1] || code->kernel.counts_kernel)
        return;
    char *raw = must_format("r%" PRIx64, code->kernel.config[0]);
    name_for_papi(raw, code);
    free(raw);
}

/* PAPI counts it by its name only where libpfm gives that name the same code. */
static void resolve_raw(const struct raw_event *raw, struct event_code *code)
{
    struct event_code named = *code;
    code->has_kernel = true;
    code->kernel = (struct kernel_code){
        PERF_TYPE_RAW, {raw->config, raw->extra}, raw->skips_user, raw->counts_kernel};
    if (raw->name && papi.counting && resolve_native(raw->name, &named) &&
        is_same_code(&named.kernel, &code->kernel))
        *code = named;
    else
        name_raw_for_papi(code);
}

static bool resolve_perf_terms(const char *name, struct event_code *code)
{
    struct strings pmus = {0};
    cpu_set_t cpus;
    sysfs_pmus(name, &pmus);
    code->has_kernel = pmus.count && sysfs_encode(pmus.items[0], name, &code->kernel);
    if (code->has_kernel) {
        code->node_wide = sysfs_socket_cpus(pmus.items[0], &cpus);
        code->software = code->kernel.type == PERF_TYPE_SOFTWARE;
        sysfs_read_unit(pmus.items[0], name, code);
        count_tracepoint_in_kernel(code);
        name_raw_for_papi(code);
    }
    code->off_core = !code->software && !starts_with(name, "cpu") &&
                     !(pmus.count && sysfs_is_core_pmu(pmus.items[0]));
    strings_clear(&pmus);
    return code->has_kernel;
}

void catalog_distrust_model(void)
{
    is_model_wrong = true;
}

bool catalog_is_model_wrong(void)
{
    return is_model_wrong;
}

bool catalog_resolve(const char *name, struct event_code *code)
{
    struct raw_event raw;
    *code = (struct event_code){.descriptors = 1, .scale = 1};
    if (strlen(name) > LONGEST_NAME)
        return false;
    papi_load();
    if (raw_event_parse(name, &raw)) {
        resolve_raw(&raw, code);
        return true;
    }
    if (strstr(name, COMPONENT_MARK)) {
        char *cause = component_resolve(name, code);
        free(cause);
        return code->has_papi;
    }
    if (strchr(name, '/'))
        return resolve_perf_terms(name, code);
    const struct generic_event *generic = generic_event_find(name, code);
    const bool is_preset = strncasecmp(name, "PAPI_", 5) == 0;
    if (is_preset && !is_model_wrong && resolve_preset(name, code))
        return true;
    if (generic) {
        if (!code->kernel.counts_kernel)
            name_for_papi(generic->name, code);
        return true;
    }
    return papi.loaded && !is_preset && !strchr(name, ',') && resolve_native(name, code) &&
           !(is_model_wrong && code->kernel.type == PERF_TYPE_RAW);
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
    struct strings of_kernel = {0};
    sysfs_events(&of_kernel);
    for (size_t i = 0; i < of_kernel.count; i++)
        visit(context, of_kernel.items[i], "");
    strings_clear(&of_kernel);
    pfm_pmu_info_t model;
    const bool known = find_model(NULL, &model) && !is_model_wrong;
    if (papi.loaded)
        list_presets(visit, context);
    for (int index = known ? model.first_event : -1; index >= 0;
         index = papi.pfm_get_event_next(index))
        list_native(index, visit, context);
}
