/* Only x86 kernels check the level; Arm's accept any, and ignore it. From Sandy Bridge to Skylake
 * they leave the event unchecked too, though only some events can be precise. So an event must be
 * in libpfm's list of those, unless the processor is newer than libpfm. */
#include "counters/precision.h"

#include "counters/catalog.h"
#include "counters/papi_api.h"

#include <linux/perf_event.h>
#include <string.h>

enum { MOST_MODELS = 2048, MASK_SHIFT = 8 };
enum { INTEL_BRANCHES = 0xc4, INTEL_BRANCH_MISSES = 0xc5 };

#if defined(__x86_64__)
#define KERNEL_CHECKS_LEVEL true
#else
#define KERNEL_CHECKS_LEVEL false
#endif

/* An event whose own code has a mask keeps its variants in another register. */
static bool has_precise_form(int index, uint64_t config)
{
    pfm_event_info_t event = {.size = sizeof event};
    if (papi.pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS || !event.is_precise)
        return false;
    bool has_masks = false;
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (papi.pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) != PFM_SUCCESS)
            continue;
        has_masks |= mask.type == PFM_ATTR_UMASK;
        if (mask.is_precise && config == (event.code | mask.code << MASK_SHIFT))
            return true;
    }
    return config == event.code && (!has_masks || event.code >> MASK_SHIFT);
}

static bool is_listed(const char *model_name, uint64_t config)
{
    for (int32_t model = 0; model < MOST_MODELS; model++) {
        pfm_pmu_info_t info = {.size = sizeof info};
        if (papi.pfm_get_pmu_info((pfm_pmu_t)model, &info) != PFM_SUCCESS ||
            strcmp(info.name, model_name) != 0)
            continue;
        for (int index = info.first_event; index >= 0; index = papi.pfm_get_event_next(index))
            if (has_precise_form(index, config))
                return true;
    }
    return false;
}

/* Of the kernel's generic events only these two can be precise, by Intel's architectural codes. */
static uint64_t raw_config(const struct kernel_code *code)
{
    if (code->type != PERF_TYPE_HARDWARE)
        return code->type == PERF_TYPE_HW_CACHE ? 0 : code->config[0];
    return code->config[0] == PERF_COUNT_HW_BRANCH_INSTRUCTIONS ? INTEL_BRANCHES
           : code->config[0] == PERF_COUNT_HW_BRANCH_MISSES     ? INTEL_BRANCH_MISSES
                                                                : 0;
}

bool precision_may_be_tried(const struct event_code *code, bool is_vouched_for)
{
    if (!KERNEL_CHECKS_LEVEL || code->software || code->off_core)
        return false;
    const char *model = catalog_is_model_wrong() ? NULL : catalog_arch();
    if (is_vouched_for || !model)
        return is_vouched_for || papi.loaded;
    return is_listed(model, raw_config(&code->kernel));
}
