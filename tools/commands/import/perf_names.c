#include "tools/commands/import/perf_names.h"

#include "metrics/spelling.h"
#include "support/dict.h"
#include "tools/commands/import/numbers.h"

#include <stdlib.h>
#include <string.h>

/* Modifiers that choose the mode, and those that change nothing about what is counted. */
#define MODES "uk"
#define HARMLESS_MODIFIERS "hHpPSDWeb"

enum { CLOCK_DECIMALS = 6 };

/* pmu/event,terms/modifiers or event:modifiers [pmu], cut up in place. */
struct name {
    const char *pmu, *modifiers;
    char *event, *terms;
};

static bool is_modifiers(const char *text)
{
    const bool is_hypervisor_only = strchr(text, 'h') && !strpbrk(text, MODES);
    return !text[strspn(text, MODES HARMLESS_MODIFIERS)] && !is_hypervisor_only;
}

static bool cut_name(char *text, struct name *name)
{
    *name = (struct name){"", "", text, NULL};
    char *bracket = strstr(text, " [");
    if (bracket && ends_with(text, "]")) {
        text[strlen(text) - 1] = '\0';
        *bracket = '\0';
        name->pmu = bracket + 2;
    }
    char *first = strpbrk(text, "/@"), *last = first ? strrchr(text, *first) : NULL;
    if (first != last) {
        *first = *last = '\0';
        name->pmu = *name->pmu ? name->pmu : text;
        name->event = first + 1;
        name->modifiers = last + 1 + (last[1] == ':');
    }
    char *colon = strrchr(name->event, ':');
    if (colon && colon[1] && !*name->modifiers && is_modifiers(colon + 1)) {
        *colon = '\0';
        name->modifiers = colon + 1;
    }
    if ((name->terms = strchr(name->event, ',')))
        *name->terms++ = '\0';
    return *name->event && !strchr(name->event, '=') && is_modifiers(name->modifiers);
}

/* Writes the terms as libpfm's modifiers. Fails at one that has none. */
static bool add_terms(struct text *out, const char *terms)
{
    static const struct {
        const char *term, *modifier;
    } known[] = {{"cmask", "c"}, {"edge", "e"},    {"inv", "i"},
                 {"any", "t"},   {"period", NULL}, {"percore", NULL}};
    struct strings items = {0};
    strings_split(&items, terms ? terms : "", ",");
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++) {
        char *equals = strchr(items.items[i], '=');
        const unsigned long value = equals ? strtoul(equals + 1, NULL, 0) : 1;
        if (equals)
            *equals = '\0';
        size_t k = 0;
        while (k < COUNT_OF(known) && strcmp(known[k].term, items.items[i]) != 0)
            k++;
        ok = k < COUNT_OF(known);
        if (ok && known[k].modifier && value)
            text_addf(out, ":%s=%lu", known[k].modifier, value);
    }
    strings_clear(&items);
    return ok;
}

static bool is_core_type(const char *pmu)
{
    return is_one_of(pmu, "cpu_core cpu_atom cpu_lowpower") || starts_with(pmu, "armv") ||
           starts_with(pmu, "apple_");
}

static void name_core_event(struct entry *entry, const struct name *name)
{
    const bool user = strchr(name->modifiers, 'u'), kernel = strchr(name->modifiers, 'k');
    struct text bare = {0};
    text_add(&bare, strcmp(name->event, "task-clock-msecs") == 0 ? "task-clock" : name->event);
    if (add_terms(&bare, name->terms)) {
        text_add(&bare, user == kernel ? "" : user ? ":u" : ":k");
        entry_set(&entry->event, bare.data);
        entry_set(&entry->core_type, is_core_type(name->pmu) ? name->pmu : "");
    }
    free(bare.data);
}

/* "read" or "write" for a count of a memory controller's 64-byte lines, or else NULL. */
static const char *memory_direction(const struct name *name)
{
    static const char *const reads =
        "cas_count_read cas_count_read_sch0 cas_count_read_sch1 data_read data_reads";
    static const char *const writes =
        "cas_count_write cas_count_write_sch0 cas_count_write_sch1 data_write data_writes";
    if (name->terms || !(starts_with(name->pmu, "uncore_imc") || starts_with(name->pmu, "imc")))
        return NULL;
    return is_one_of(name->event, reads) ? "read" : is_one_of(name->event, writes) ? "write" : NULL;
}

/* Channels and their two halves add up. The PMU without a number is already their sum, and the
 * free-running counters see the same traffic again, so each of these is a count of its own. */
static void name_memory_event(struct entry *entry, const struct name *name, const char *direction)
{
    const char *half = strstr(name->event, "_sch");
    const bool is_channel = is_digits(name->pmu + strlen(name->pmu) - 1);
    free(entry->event);
    free(entry->device);
    free(entry->printed);
    entry->event = must_format("uncore_imc/cas_count_%s/", direction);
    entry->device = must_format("%s%s", is_channel ? name->pmu : "", half ? half : "");
    entry->printed =
        must_format("uncore_imc%s/%.*s/", is_channel ? "_N" : "",
                    (int)(half ? half - name->event : (long)strlen(name->event)), name->event);
}

/* Before perf printed units, clocks were milliseconds with six decimals. */
static bool is_old_clock(const struct entry *entry)
{
    const size_t length = strlen(entry->count);
    return !*entry->unit &&
           is_one_of(entry->event, "task-clock cpu-clock task-clock:u cpu-clock:u") &&
           length > CLOCK_DECIMALS && is_digits(entry->count + length - CLOCK_DECIMALS) &&
           strchr(".,", entry->count[length - CLOCK_DECIMALS - 1]);
}

void perf_name_entry(struct entry *entry)
{
    char *text = must_strdup(entry->event);
    const bool has_bracket = strstr(text, " [");
    struct name name;
    const bool is_named = cut_name(text, &name);
    if (is_named && (!*name.pmu || strcmp(name.pmu, "cpu") == 0 || is_core_type(name.pmu))) {
        name_core_event(entry, &name);
    } else if (is_named && memory_direction(&name)) {
        name_memory_event(entry, &name, memory_direction(&name));
    } else if (is_named && !name.terms && strcmp(name.pmu, "power") == 0) {
        free(entry->event);
        entry->event = must_format("power/%s/", name.event);
    } else if (has_bracket) {
        /* --no-merge prints an event once for each of its PMUs. */
        entry->event[strcspn(entry->event, " ")] = '\0';
        entry_set(&entry->device, name.pmu);
        free(entry->printed);
        entry->printed = must_format("%s [each PMU]", entry->event);
    }
    if (is_old_clock(entry))
        entry_set(&entry->unit, "msec");
    free(text);
}

static bool is_user_mode(const struct entry *entry)
{
    return entry->run && ends_with(entry->event, ":u") && !is_duration(entry->event);
}

void perf_part_modes(struct listing *listing)
{
    struct dict names = {0};
    for (size_t i = 0; i < listing->count; i++)
        if (!count_is_missing(listing->entries[i].count))
            *dict_place_text(&names, listing->entries[i].event) = i;
    bool has_both = false;
    for (size_t i = 0; i < listing->count && !has_both; i++) {
        const char *event = listing->entries[i].event;
        if (is_user_mode(&listing->entries[i])) {
            char *plain = must_strndup(event, strlen(event) - 2);
            has_both = dict_find_text(&names, plain) != NO_INDEX;
            free(plain);
        }
    }
    dict_clear(&names);
    for (size_t i = 0; has_both && i < listing->count; i++) {
        struct entry *entry = &listing->entries[i];
        if (!is_user_mode(entry))
            continue;
        char *renamed = must_format("%.*s:k=0", (int)strlen(entry->event) - 2, entry->event);
        free(entry->event);
        entry->event = renamed;
    }
    if (has_both)
        listing_note(listing, "events were counted both with and without :u; ratios use those "
                              "without, and the others are named EVENT:k=0");
}

void perf_restore_names(struct listing *listing)
{
    for (struct entry *entry = listing->entries; entry < listing->entries + listing->count;
         entry++) {
        if (strcmp(entry->event, entry->printed) == 0)
            continue;
        char *bare = event_key(listing->definitions, listing->arch, entry->event),
             *printed = event_key(listing->definitions, listing->arch, entry->printed);
        if (strcmp(bare, printed) == 0)
            entry_set(&entry->event, entry->printed);
        free(bare);
        free(printed);
    }
}
