/* Which of the definitions' architectures this processor is. */
#include "counters/catalog.h"
#include "counters/machine.h"
#include "counters/papi_api.h"
#include "planning/planning.h"

#include <stdlib.h>
#include <string.h>

void plan_want_components(const struct definitions *definitions, const struct request *request)
{
    for (size_t i = 0; i < request->events.count; i++)
        papi_want_component(request->events.items[i]);
    for (size_t i = 0; i < request->samples.count; i++)
        papi_want_component(request->samples.items[i]);
    for (size_t i = 0; i < definitions->events.count; i++)
        papi_want_component(definitions->events.items[i]);
}

bool plan_check_arch(const struct definitions *definitions, struct error *error)
{
    const char *named = getenv("INST_ARCH");
    return !named || !*named || arch_from_user(definitions, named, error);
}

/* inst's own list comes first, since an old libpfm takes some new models for their forerunners.
 * Where that gives only a vendor, which is like no other, libpfm may know better. */
static const char *recognize(const struct definitions *definitions)
{
    const char *papis = catalog_arch() ? arch_id(definitions, catalog_arch()) : NULL;
    char *id = machine_processor_id();
    const struct architecture *listed = architecture_of_processor(definitions, id);
    free(id);
    if (papis && (!listed || getenv("LIBPFM_FORCE_PMU") ||
                  (!listed->like && architecture_find(definitions, papis))))
        return papis;
    return listed ? listed->naming.id : ANY_ARCH;
}

const char *plan_arch(const struct definitions *definitions)
{
    struct error ignored;
    const char *named = getenv("INST_ARCH");
    const char *arch = named && *named ? arch_from_user(definitions, named, &ignored) : NULL;
    arch = arch ? arch : recognize(definitions);
    const struct architecture *papis =
        catalog_arch() ? architecture_find(definitions, catalog_arch()) : NULL;
    if (papis && !arch_is_like(definitions, arch, papis->naming.id) &&
        !arch_is_like(definitions, papis->naming.id, arch))
        catalog_distrust_model();
    return arch;
}

static const char *vendor_of(const struct definitions *definitions, const char *arch)
{
    for (const struct architecture *known;
         (known = architecture_find(definitions, arch)) && known->like;)
        arch = known->like;
    return arch;
}

char *plan_doubt_arch(const struct definitions *definitions, const char *arch)
{
    const char *own = recognize(definitions);
    if (strcmp(arch, ANY_ARCH) == 0 || strcmp(own, ANY_ARCH) == 0 ||
        strcmp(vendor_of(definitions, arch), vendor_of(definitions, own)) == 0)
        return NULL;
    return must_format("this processor is %s but was treated as %s, another vendor's, whose codes "
                       "count something else here; do not trust the hardware ratios",
                       own, arch);
}
