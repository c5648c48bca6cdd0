/* The files of analyses/, built in so that no rank reads them from a shared disk. */
#include "metrics/definitions.h"
#include "support/embed.h"

EMBED_FILE(shipped_architectures, "analyses/architectures.inst");
EMBED_FILE(shipped_spellings, "analyses/spellings.inst");
EMBED_FILE(shipped_codes_intel, "analyses/codes-intel.inst");
EMBED_FILE(shipped_codes_amd, "analyses/codes-amd.inst");
EMBED_FILE(shipped_codes_arm, "analyses/codes-arm.inst");
EMBED_FILE(shipped_overview, "analyses/overview.inst");
EMBED_FILE(shipped_top_down, "analyses/top-down.inst");
EMBED_FILE(shipped_top_down_causes, "analyses/top-down-causes.inst");
EMBED_FILE(shipped_exploration, "analyses/general-exploration.inst");
EMBED_FILE(shipped_memory, "analyses/memory.inst");
EMBED_FILE(shipped_branch_tlb, "analyses/branch-tlb.inst");
EMBED_FILE(shipped_arithmetic, "analyses/arithmetic.inst");
EMBED_FILE(shipped_energy, "analyses/energy.inst");
EMBED_FILE(shipped_expected, "analyses/expected.inst");
EMBED_FILE(shipped_parallel, "analyses/parallel.inst");
EMBED_FILE(shipped_findings, "analyses/findings.inst");

struct definitions *definitions_create(struct error *error)
{
    static const struct {
        const char *name, *text;
    } files[] = {
        {"architectures.inst", shipped_architectures},
        {"spellings.inst", shipped_spellings},
        {"codes-intel.inst", shipped_codes_intel},
        {"codes-amd.inst", shipped_codes_amd},
        {"codes-arm.inst", shipped_codes_arm},
        {"overview.inst", shipped_overview},
        {"top-down.inst", shipped_top_down},
        {"top-down-causes.inst", shipped_top_down_causes},
        {"general-exploration.inst", shipped_exploration},
        {"memory.inst", shipped_memory},
        {"branch-tlb.inst", shipped_branch_tlb},
        {"arithmetic.inst", shipped_arithmetic},
        {"energy.inst", shipped_energy},
        {"expected.inst", shipped_expected},
        {"parallel.inst", shipped_parallel},
        {"findings.inst", shipped_findings},
    };
    struct definitions *definitions = must_alloc(1, sizeof *definitions);
    definitions->shipped_files = SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (!definitions_load(definitions, files[i].name, files[i].text, error)) {
            definitions_destroy(definitions);
            return NULL;
        }
    }
    definitions->shipped_files = definitions->files.count;
    return definitions;
}
