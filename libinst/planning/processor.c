/* Which of the definitions' architectures this processor is. */
#include "counters/catalog.h"
#include "counters/machine.h"
#include "counters/papi_api.h"
#include "planning/planning.h"

#include <stdlib.h>

void plan_want_components(const struct definitions *definitions, const struct request *request)
{
    for (size_t i = 0; i < request->events.count; i++)
        papi_want_component(request->events.items[i]);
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
