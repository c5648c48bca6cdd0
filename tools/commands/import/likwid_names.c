#include "tools/commands/import/likwid_names.h"

#include "tools/commands/import/numbers.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define READS "uncore_imc/cas_count_read/"
#define WRITES "uncore_imc/cas_count_write/"

static const struct {
    const char *pattern, *name;
} renamings[] = {
    {"CAS_COUNT_RD", READS},
    {"CAS_COUNT_WR", WRITES},
    {"CAS_COUNT_SCH[01]_RD", READS},
    {"CAS_COUNT_SCH[01]_WR", WRITES},
    {"CAS_CMD_RD", READS},
    {"CAS_CMD_WR", WRITES},
    {"DRAM_READS", READS},
    {"DRAM_WRITES", WRITES},
    {"DRAM_READS_*_CHANNEL_*", READS},
    {"DRAM_WRITES_*_CHANNEL_*", WRITES},
    {"RETIRING", "topdown-retiring"},
    {"BAD_SPECULATION", "topdown-bad-spec"},
    {"FRONTEND_BOUND", "topdown-fe-bound"},
    {"BACKEND_BOUND", "topdown-be-bound"},
    {"HEAVY_OPS", "topdown-heavy-ops"},
    {"BR_MISPREDICT", "topdown-br-mispredict"},
    {"FETCH_LATENCY", "topdown-fetch-lat"},
    {"MEM_BOUND", "topdown-mem-bound"},
    {"PWR_PKG_ENERGY", "power/energy-pkg/"},
    {"RAPL_PKG_ENERGY", "power/energy-pkg/"},
    {"PWR_DRAM_ENERGY", "power/energy-ram/"},
    {"PWR_PP0_ENERGY", "power/energy-cores/"},
    {"RAPL_CORE_ENERGY", "power/energy-cores/"},
};

bool likwid_is_shared(const char *counter)
{
    return *counter && !starts_with(counter, "PMC") && !starts_with(counter, "FIXC") &&
           !starts_with(counter, "TMA");
}

bool likwid_is_reading(const char *event)
{
    return starts_with(event, "TEMP_") || starts_with(event, "VOLTAGE_");
}

/* MBOX3C1 is the second counter of the device MBOX3. */
static size_t device_length(const char *counter)
{
    const size_t length = strcspn(counter, ":");
    size_t end = length;
    while (end && strchr(DIGITS, counter[end - 1]))
        end--;
    return end > 1 && end < length && counter[end - 1] == 'C' ? end - 1 : length;
}

static const char *renamed(const char *event, const char *counter)
{
    /* High-bandwidth memory has events of the same names, but another line size. */
    if (starts_with(counter, "HBM") && is_one_of(event, "CAS_COUNT_RD CAS_COUNT_WR"))
        return ends_with(event, "RD") ? "UNC_MCHBM_CAS_COUNT.RD" : "UNC_MCHBM_CAS_COUNT.WR";
    for (size_t i = 0; i < COUNT_OF(renamings); i++)
        if (fnmatch(renamings[i].pattern, event, 0) == 0)
            return renamings[i].name;
    return event;
}

void likwid_name_entry(struct entry *entry, const char *counter)
{
    /* Options change what is counted. */
    const char *options = counter + strcspn(counter, ":");
    free(entry->event);
    entry->event =
        must_format("%s%s", *options ? entry->printed : renamed(entry->printed, counter), options);
    if (ends_with(entry->printed, "_ENERGY"))
        entry_set(&entry->unit, "Joules");
    if (likwid_is_shared(counter)) {
        free(entry->device);
        entry->device =
            must_format("%.*s %s", (int)device_length(counter), counter, entry->printed);
        entry_set(&entry->printed, entry->event);
    }
}

void likwid_part_clocks(struct listing *listing)
{
    bool has_cycles = false;
    for (size_t i = 0; i < listing->count; i++)
        has_cycles |= strcasecmp(listing->entries[i].event, "CPU_CLOCKS_UNHALTED") == 0;
    for (size_t i = 0; has_cycles && i < listing->count; i++)
        if (strcasecmp(listing->entries[i].event, "ACTUAL_CPU_CLOCK") == 0)
            entry_set(&listing->entries[i].event, "msr/aperf/");
}
