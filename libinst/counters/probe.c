#include "counters/probe.h"

#include "counters/catalog.h"
#include "counters/kernel.h"
#include "counters/machine.h"
#include "counters/node_counter.h"
#include "counters/papi_api.h"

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
    if (!papi.loaded)
        return must_format(
            "PAPI is not usable (%s), so only the kernel's generic events count; see inst doctor",
            papi.problem);
    if (!catalog_arch())
        return must_strdup("unknown processor: PAPI does not know this model, so only the kernel's "
                           "generic events count; install a newer PAPI and libpfm4");
    return must_format("no such event on this model (%s); see inst list events", catalog_arch());
}

static char *explain(bool known, const struct event_code *code)
{
    char *general = code->software ? NULL : probe_hardware_problem();
    if (general || !known)
        return general ? general : explain_unknown();
    const int cause = code->has_kernel ? kernel_try(&code->kernel) : 0;
    return cause
               ? probe_explain(cause, code)
               : must_strdup("PAPI cannot count it here: it takes more counters than are free, or "
                             "has no PAPI name; name the native events instead");
}

void probe_event(const char *respelled, struct probe_result *result)
{
    *result = (struct probe_result){.backend = probe_main_backend()};
    const struct event_code *code = &result->code;
    const bool known = catalog_resolve(respelled, &result->code);
    if (known && code->node_wide) {
        struct node_counter *counter = node_counter_open(respelled, code);
        result->countable = counter ? COUNTABLE_NODE_WIDE : COUNTABLE_NOT;
        result->cause = counter ? NULL : probe_explain(errno, code);
        node_counter_close(counter);
        return;
    }
    /* What PAPI has no name for, the kernel counts beside PAPI's set. */
    if (!code->has_papi)
        result->backend = &kernel_backend;
    if (known && probe_set(result->backend, &code, 1))
        result->countable = code->software ? COUNTABLE_SOFTWARE : COUNTABLE_HARDWARE;
    else
        result->cause = explain(known, code);
}
