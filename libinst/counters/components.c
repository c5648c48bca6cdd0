#include "counters/components.h"

#include "counters/kernel.h"
#include "counters/papi_api.h"
#include "support/descriptors.h"
#include "support/text.h"

#include <linux/perf_event.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* PAPI does not say what a component's counts belong to, and seldom which are levels. */
#define OF_THE_NODE                                                                                \
    "amd_smi coretemp emon infiniband libmsr lmsensors lustre mx net nvml pcp perf_event_uncore "  \
    "powercap powercap_ppc rapl rocm_smi sensors_ppc stealtime vmware"
#define LONGEST_STEP 0x1p44
#define UNITS_OF_LEVELS "W mW uW Hz MHz V mV % C degrees"

static char *no_such_component(const char *name)
{
    struct text known = {0};
    for (int index = 1; index < papi.PAPI_num_components(); index++)
        text_addf(&known, " %s", papi.PAPI_get_component_info(index)->name);
    char *cause = must_format("this PAPI was built without the component %.*s; it has%s",
                              (int)(strstr(name, COMPONENT_MARK) - name), name,
                              known.length ? known.data : " none");
    free(known.data);
    return cause;
}

static bool is_level(const PAPI_event_info_t *event)
{
    char *first_word = must_strndup(event->units, strcspn(event->units, " "));
    const bool found = event->value_type == PAPI_VALUETYPE_ABSOLUTE ||
                       event->data_type > PAPI_DATATYPE_UINT64 ||
                       (*first_word && is_one_of(first_word, UNITS_OF_LEVELS));
    free(first_word);
    return found;
}

char *component_resolve(const char *name, struct event_code *code)
{
    *code = (struct event_code){.off_core = true, .descriptors = 1, .scale = 1};
    papi_load();
    if (!papi.loaded)
        return must_format("PAPI is not usable (%s); see inst doctor", papi.problem);
    int index = papi.PAPI_num_components() - 1, number;
    while (index > 0 && !papi_is_event_of(name, papi.PAPI_get_component_info(index)))
        index--;
    if (index <= 0)
        return no_such_component(name);
    const PAPI_component_info_t *component = papi.PAPI_get_component_info(index);
    PAPI_event_info_t event;
    /* Some components only start at this first look. */
    if (papi.PAPI_register_thread() != PAPI_OK ||
        papi.PAPI_event_name_to_code(name, &number) != PAPI_OK ||
        papi.PAPI_get_event_info(number, &event) != PAPI_OK)
        return component->disabled
                   ? must_format("PAPI's component %s is off: %s", component->name,
                                 component->disabled_reason)
                   : must_format("PAPI's component %s has no such event; see papi_native_avail",
                                 component->name);
    if (is_level(&event))
        return must_strdup("it is a level or a fraction, and inst adds up whole counts; for power, "
                           "count energy");
    code->has_papi = true;
    code->papi = number;
    code->component = index;
    code->node_wide = is_one_of(component->name, OF_THE_NODE);
    snprintf(code->unit, sizeof code->unit, "%.*s", (int)sizeof code->unit - 1, event.units);
    return NULL;
}

/* An event's handle is its component's event set, of which PAPI runs one at a time, or else one of
 * these. */
enum { NOT_THIS_THREADS = -1, FIRST_DESCRIPTOR = -2 /* and downwards */ };

static bool leads_its_set(const struct counter_set *set, size_t event)
{
    for (size_t i = 0; i < event; i++)
        if (set->handles[i] == set->handles[event])
            return false;
    return set->handles[event] >= 0;
}

static void set_close(struct counter_set *set)
{
    for (; set->count; set->count--) {
        int handle = set->handles[set->count - 1];
        if (handle <= FIRST_DESCRIPTOR) {
            descriptor_close(FIRST_DESCRIPTOR - handle);
        } else if (leads_its_set(set, set->count - 1)) {
            papi.PAPI_cleanup_eventset(handle);
            papi.PAPI_destroy_eventset(&handle);
        }
    }
}

static bool open_event(struct counter_set *set, const struct event_code *const *codes, size_t event)
{
    int *handle = &set->handles[event];
    *handle = NOT_THIS_THREADS;
    if (!codes[event]->component) {
        struct perf_event_attr attributes;
        kernel_describe(&codes[event]->kernel, &attributes);
        attributes.pinned = true;
        *handle = FIRST_DESCRIPTOR - kernel_open(&attributes, -1, -1);
        return *handle <= FIRST_DESCRIPTOR;
    }
    if (kernel_thread_id() != getpid())
        return true;
    for (size_t i = 0; i < event; i++)
        if (codes[i]->component == codes[event]->component)
            *handle = set->handles[i];
    return (*handle >= 0 || papi.PAPI_create_eventset(handle) == PAPI_OK) &&
           papi.PAPI_add_event(*handle, codes[event]->papi) == PAPI_OK;
}

static bool set_open(struct counter_set *set, const struct event_code *const *codes, size_t count)
{
    bool ok = true;
    for (set->count = 0; ok && set->count < count; set->count++)
        ok = open_event(set, codes, set->count);
    if (!ok)
        set_close(set);
    return ok;
}

/* The main thread's last good reads. Only one set runs at a time. */
static struct {
    long long value;
    bool is_known, is_lost; /* the second is for a component's first event */
} kept[MAX_SET_EVENTS];

static bool set_start(struct counter_set *set)
{
    bool ok = true;
    set->leader = -1;
    set->is_behind = false;
    for (size_t i = 0; ok && i < set->count; i++) {
        if (set->handles[i] >= 0)
            memset(&kept[i], 0, sizeof *kept);
        ok = !leads_its_set(set, i) || papi.PAPI_start(set->handles[i]) == PAPI_OK;
    }
    return ok;
}

static void set_stop(struct counter_set *set)
{
    long long last[MAX_SET_EVENTS];
    for (size_t i = 0; i < set->count; i++)
        if (leads_its_set(set, i) && !kept[i].is_lost)
            papi.PAPI_stop(set->handles[i], last);
}

/* False if the program has withdrawn an event, or one has leapt as no count does: it is then a
 * fraction's bits, or memory that has gone to another use. */
static bool read_component(const struct counter_set *set, size_t first)
{
    long long own[MAX_SET_EVENTS];
    bool ok = papi.PAPI_read(set->handles[first], own) == PAPI_OK;
    for (size_t i = first, taken = 0; ok && i < set->count; i++) {
        if (set->handles[i] != set->handles[first])
            continue;
        /* That is what an event reads until the program has defined it. */
        const long long value = own[taken] == -1 ? 0 : own[taken];
        taken++;
        ok = !kept[i].is_known || fabs((double)value - (double)kept[i].value) < LONGEST_STEP;
        if (ok) {
            kept[i].value = value;
            kept[i].is_known = true;
        }
    }
    return ok;
}

static bool set_peek(const struct counter_set *set, long long *values)
{
    bool ok = true;
    for (size_t i = 0; ok && i < set->count; i++)
        if (set->handles[i] <= FIRST_DESCRIPTOR)
            ok = descriptor_read(FIRST_DESCRIPTOR - set->handles[i], &values[i], sizeof *values) ==
                 sizeof *values;
    return ok;
}

static bool set_read(struct counter_set *set, long long *values)
{
    for (size_t i = 0; i < set->count; i++) {
        if (leads_its_set(set, i) && !kept[i].is_lost && !read_component(set, i))
            set->is_behind = kept[i].is_lost = true;
        values[i] = set->handles[i] >= 0 ? kept[i].value : 0;
    }
    return set_peek(set, values);
}

const struct backend component_backend = {.name = "PAPI",
                                          .open = set_open,
                                          .start = set_start,
                                          .stop = set_stop,
                                          .read = set_read,
                                          .peek = set_peek,
                                          .close = set_close};
