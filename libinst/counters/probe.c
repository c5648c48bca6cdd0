#include "counters/probe.h"

#include "counters/catalog.h"
#include "counters/components.h"
#include "counters/kernel.h"
#include "counters/machine.h"
#include "counters/node_counter.h"
#include "counters/papi_api.h"
#include "counters/sysfs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const struct backend *probe_main_backend(void)
{
    papi_load();
    return papi.counting ? &papi_backend : &kernel_backend;
}

bool probe_set(const struct backend *backend, const struct event_code *const *codes, size_t count)
{
    struct counter_set set;
    long long values[MAX_SET_EVENTS];
    if (count > MAX_SET_EVENTS || !backend->open(&set, codes, count))
        return false;
    const bool started = backend->start(&set);
    const bool counts = started && backend->read(&set, values);
    if (started)
        backend->stop(&set);
    backend->close(&set);
    return counts;
}

static char *explain_refusal(const struct event_code *code)
{
    const int32_t level = machine_paranoia();
    const int32_t needed = code->node_wide ? 0 : code->kernel.counts_kernel ? 1 : 2;
    if (level <= needed)
        return must_strdup("perf_event_open is blocked, though perf_event_paranoid allows it; in a "
                           "container, add the capability CAP_PERFMON");
    return must_format("%sperf_event_paranoid is %d; ask for sysctl kernel.perf_event_paranoid=%d",
                       code->node_wide              ? "a socket-wide event needs privilege: "
                       : code->kernel.counts_kernel ? "a kernel-only event needs privilege: "
                                                    : "not permitted: ",
                       level, needed);
}

char *probe_explain(int cause, const struct event_code *code)
{
    if (cause == EACCES || cause == EPERM)
        return explain_refusal(code);
    if (cause == EMFILE || cause == ENFILE)
        return must_strdup(OUT_OF_DESCRIPTORS);
    if (cause == EBUSY)
        return must_strdup(NEVER_SCHEDULED);
    if (cause == ENOSYS)
        return must_strdup("this kernel has no perf events; use one built with CONFIG_PERF_EVENTS");
    return must_format("the kernel refuses this event here (%s); see inst list events",
                       strerror(cause));
}

char *probe_hardware_problem(void)
{
    struct event_code cycles = {0};
    generic_event_find("perf::CYCLES", &cycles);
    const int cause = kernel_try(&cycles.kernel);
    if (cause == ENOENT || cause == ENODEV || cause == EOPNOTSUPP)
        return must_strdup(
            "no PMU: this machine exposes no hardware counters; run on bare metal, or "
            "turn on the virtual machine's PMU");
    return cause ? probe_explain(cause, &cycles) : NULL;
}

static char *explain_unknown(void)
{
    static const char cure[] = "only the events of inst list events and raw codes such as r01c2 "
                               "count; for other names, install a newer PAPI and libpfm4";
    if (!papi.loaded)
        return must_format("PAPI is not usable (%s), so %s", papi.problem, cure);
    if (!catalog_arch())
        return must_format("unknown processor: PAPI does not know this model, so %s", cure);
    if (catalog_is_model_wrong())
        return must_format("PAPI takes this processor for %s, so %s", catalog_arch(), cure);
    return must_format("no such event on this model (%s); see inst list events", catalog_arch());
}

static char *explain_unknown_terms(const char *name)
{
    struct strings pmus = {0};
    const int length = (int)strcspn(name, "/");
    sysfs_pmus(name, &pmus);
    char *cause = pmus.count ? must_format("the kernel's PMU %.*s has no such event; see perf list",
                                           length, name)
                             : must_format("the kernel has no PMU named %.*s here; virtual "
                                           "machines and containers often lack it",
                                           length, name);
    strings_clear(&pmus);
    return cause;
}

bool looks_like_tracepoint(const char *name)
{
    return strchr(name, ':') && !strstr(name, "::") &&
           !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_:")];
}

static char *explain(const char *name, bool known, const struct event_code *code)
{
    if (!known && looks_like_tracepoint(name))
        return must_strdup(NO_SUCH_TRACEPOINT);
    char *general = code->software || code->off_core ? NULL : probe_hardware_problem();
    if (general)
        return general;
    if (!known)
        return strchr(name, '/') ? explain_unknown_terms(name) : explain_unknown();
    const int cause = code->has_kernel ? kernel_try(&code->kernel) : 0;
    return cause
               ? probe_explain(cause, code)
               : must_strdup("PAPI cannot count it here: it takes more counters than are free, or "
                             "has no PAPI name; name the native events instead");
}

static void probe_component_event(const char *name, struct probe_result *result)
{
    const struct event_code *code = &result->code;
    result->backend = &component_backend;
    result->cause = component_resolve(name, &result->code);
    if (!result->cause && !probe_set(result->backend, &code, 1))
        result->cause = must_strdup("PAPI knows the event but cannot count it here; see "
                                    "papi_component_avail");
    if (!result->cause)
        result->countable = code->node_wide ? COUNTABLE_NODE_WIDE : COUNTABLE_SOFTWARE;
}

void probe_event(const char *respelled, struct probe_result *result)
{
    *result = (struct probe_result){.backend = probe_main_backend()};
    const struct event_code *code = &result->code;
    if (strstr(respelled, COMPONENT_MARK)) {
        probe_component_event(respelled, result);
        return;
    }
    const bool known = catalog_resolve(respelled, &result->code);
    if (known && code->node_wide) {
        struct node_counter *counter = node_counter_open(respelled, code);
        result->countable = counter ? COUNTABLE_NODE_WIDE : COUNTABLE_NOT;
        result->cause = counter ? NULL : probe_explain(errno, code);
        node_counter_close(counter);
        return;
    }
    /* Some PMUs cannot leave the kernel's mode out. */
    if (known && code->off_core && kernel_try(&code->kernel) == EINVAL)
        result->code.kernel.counts_kernel = true;
    if (!code->has_papi)
        result->backend = &kernel_backend;
    if (known && probe_set(result->backend, &code, 1))
        result->countable =
            code->software || code->off_core ? COUNTABLE_SOFTWARE : COUNTABLE_HARDWARE;
    else
        result->cause = explain(respelled, known, code);
}
