/* inst doctor */
#include "counters/allowance.h"
#include "counters/catalog.h"
#include "counters/machine.h"
#include "counters/papi_api.h"
#include "counters/sysfs.h"
#include "metrics/spelling.h"
#include "planning/planning.h"
#include "support/locate.h"
#include "tools/commands/doctor/bandwidth.h"
#include "tools/commands/doctor/known_counts.h"
#include "tools/commands/doctor/verify.h"
#include "tools/commands/target.h"
#include "tools/definitions/calibration.h"
#include "tools/support/files.h"
#include "tools/views/format.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define GPU_COMPONENTS "amd_smi cuda intel_gpu nvml rocm rocm_smi rocp_sdk sysdetect"

struct doctor {
    struct page page;
    struct target target;
    char *processor;
    struct strings problems;
};

static void say(const struct doctor *doctor, const char *label, char *text)
{
    print_wrapped(&doctor->page, 0, 21, "%-20s %s", label, text);
    free(text);
}

static void add_problem(struct doctor *doctor, char *problem)
{
    if (problem)
        strings_add_once(&doctor->problems, problem);
    free(problem);
}

static void check_papi(struct doctor *doctor)
{
    const int version = papi.loaded ? papi.PAPI_get_opt(PAPI_LIB_VERSION, &(PAPI_option_t){0}) : 0;
    char *id = machine_processor_id();
    say(doctor, "Processor",
        must_format("%s (%s), taken as %s; %s%s", doctor->processor, id, doctor->target.arch,
                    catalog_arch() ? "to PAPI it is " : "unknown to PAPI",
                    catalog_arch() ? catalog_arch() : ""));
    free(id);
    say(doctor, "PAPI",
        !papi.loaded ? must_format("not usable: %s", papi.problem)
                     : must_format("%d.%d.%d%s%s", PAPI_VERSION_MAJOR(version),
                                   PAPI_VERSION_MINOR(version), PAPI_VERSION_REVISION(version),
                                   papi.counting ? "" : ", but not counting: ", papi.problem));
    if (!papi.counting || catalog_is_model_wrong())
        add_problem(doctor, must_strdup("PAPI does not know this processor. The shipped analyses "
                                        "count without it; for other event names, install a newer "
                                        "PAPI and libpfm4"));
}

/* PAPI was started as in a measured program, so whatever is on here is on there. */
static void check_components(struct doctor *doctor)
{
    struct text names = {0};
    for (int index = 1; papi.loaded && index < papi.PAPI_num_components(); index++) {
        const PAPI_component_info_t *component = papi.PAPI_get_component_info(index);
        text_addf(&names, "%s%s", names.length ? ", " : "", component->name);
        if (!component->disabled && !papi_is_wanted(component) &&
            is_one_of(component->name, GPU_COMPONENTS))
            add_problem(doctor,
                        must_format("this PAPI cannot turn its component %s off, which may "
                                    "start a GPU's runtime in every measured program; build "
                                    "inst with a PAPI that lacks it",
                                    component->name));
    }
    say(doctor, "PAPI components", names.length ? text_take(&names) : must_strdup("none"));
}

static size_t events_at_once(const struct doctor *doctor)
{
    /* Copies of an event that has no counter of its own fill the general ones. */
    struct probe_result result;
    char *name = event_respell(doctor->target.definitions, doctor->target.arch, "branch-misses");
    probe_event(name, &result);
    const struct event_code *codes[MAX_SET_EVENTS];
    size_t count = 0;
    for (size_t i = 0; i < MAX_SET_EVENTS; i++)
        codes[i] = &result.code;
    while (!result.cause && count < MAX_SET_EVENTS && probe_set(&kernel_backend, codes, count + 1))
        count++;
    free(result.cause);
    free(name);
    return count;
}

static void check_counters(struct doctor *doctor)
{
    char *problem = probe_hardware_problem(),
         *watchdog = read_first_line("/proc/sys/kernel/nmi_watchdog");
    const int32_t paranoia = machine_paranoia();
    struct rlimit limit;
    cpu_set_t efficient;
    getrlimit(RLIMIT_NOFILE, &limit);
    say(doctor, "PMU", must_strdup(problem ? "no hardware event counts" : "present"));
    say(doctor, "Permissions",
        paranoia == INT32_MIN ? must_strdup("no perf events")
                              : must_format("perf_event_paranoid is %d%s", paranoia,
                                            geteuid() ? "" : "; running as root"));
    say(doctor, "Counters", must_format("%zu general ones free", events_at_once(doctor)));
    say(doctor, "Descriptors",
        must_format("ulimit -n is %llu; counters may take %zu", (unsigned long long)limit.rlim_cur,
                    allowance_size()));
    if (allowance_size() < 8 * (size_t)sysconf(_SC_NPROCESSORS_ONLN))
        add_problem(
            doctor,
            must_strdup("too few file descriptors for 8 events on every CPU; raise ulimit -n"));
    if (!problem && watchdog && strcmp(watchdog, "1") == 0)
        add_problem(
            doctor,
            must_strdup("the NMI watchdog holds a counter; ask for sysctl kernel.nmi_watchdog=0"));
    if (sysfs_efficiency_cores(&efficient))
        add_problem(doctor, must_strdup("events do not count on this processor's efficiency cores; "
                                        "pin threads to the performance cores"));
    add_problem(doctor, problem);
    free(watchdog);
}

static void check_runtimes(struct doctor *doctor)
{
    static const char *const runtimes[] = {"libgomp.so.1", "libomp.so.5", "libomp.so",
                                           "libiomp5.so"};
    char *compiler = find_program("mpicc"), *launcher = find_program("mpirun");
    char *version = launcher ? program_output((char *[]){"mpirun", "--version", NULL}, -1) : NULL;
    say(doctor, "MPI",
        must_format("%.*s; mpicc %s", version ? (int)strcspn(version, "\n") : 64,
                    version ? version : "no mpirun", compiler ? "found" : "not found"));
    if (!compiler)
        add_problem(doctor,
                    must_strdup("instcc finds no mpicc; load your MPI module, or set INST_CC"));
    struct text found = {0};
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (dlopen(runtimes[i], RTLD_LAZY | RTLD_LOCAL))
            text_addf(&found, "%s%s", found.length ? ", " : "", runtimes[i]);
    say(doctor, "OpenMP", found.length ? text_take(&found) : must_strdup("no runtime found"));
    char *library = locate_file(FOLDER_LIB, INST_SONAME);
    if (access(library, R_OK) != 0)
        add_problem(doctor, must_format("%s is missing; run make install again", library));
    free(library);
    free(version);
    free(launcher);
    free(compiler);
}

static void check_known_counts(struct doctor *doctor)
{
    print_heading(&doctor->page, "Kernels with known counts");
    for (const struct known_count *check = known_counts; check < known_counts + known_count_total;
         check++) {
        struct error error;
        double counted;
        if (!known_count_measure(check, doctor->target.definitions, &counted, &error)) {
            say(doctor, check->event, must_strdup("not counted"));
            add_problem(doctor, must_strdup(error.text));
            continue;
        }
        const bool is_right = check->tolerance > 0 ? fabs(counted - check->expected) <=
                                                         check->tolerance * check->expected
                                                   : counted >= check->expected;
        say(doctor, check->event,
            must_format("%s: %.0f for %s, expected %s%.0f", is_right ? "ok" : "WRONG", counted,
                        check->kernel, check->tolerance > 0 ? "" : "at least ", check->expected));
        if (!is_right)
            add_problem(doctor, must_format("%s miscounts here, as under some emulators and "
                                            "hypervisors; do not trust metrics that use it",
                                            check->event));
    }
}

static enum countable really_counts(void *context, const char *respelled)
{
    struct probe_result result;
    probe_event(respelled, &result);
    if (result.cause && strstr(result.cause, "privilege"))
        add_problem(context, must_strdup(result.cause));
    free(result.cause);
    return result.countable;
}

static void check_analyses(struct doctor *doctor)
{
    const struct target *target = &doctor->target;
    struct selection *selection = selection_create(target->definitions, target->arch,
                                                   &target->constants, really_counts, doctor);
    print_heading(&doctor->page, "Analyses");
    for (size_t i = 0; i < target->definitions->analysis_count; i++) {
        const struct analysis *analysis = &target->definitions->analyses[i];
        struct error ignored;
        size_t all = 0, working = 0;
        for (const struct tree_line *line = analysis->tree;
             line < analysis->tree + analysis->tree_count; line++) {
            const bool is_met =
                line->query &&
                selection_need(selection, &target->definitions->metrics[line->query->index])->met;
            working += is_met;
            all += is_met || (line->query && !(line->tags & TAG_OPTIONAL));
        }
        if (analysis_find(target->definitions, analysis->naming.name, target->arch, &ignored) ==
            analysis)
            say(doctor, analysis->naming.name,
                working == all ? must_strdup("works")
                : working      ? must_format("%zu of %zu metrics", working, all)
                               : must_strdup("unavailable"));
    }
    selection_destroy(selection);
}

static bool check_bandwidth(struct doctor *doctor, bool calibrate, struct error *error)
{
    size_t threads = 0;
    double peak = calibrate ? bandwidth_measure(&threads) : 0;
    if (calibrate && !(peak > 0 ? calibration_store(doctor->processor, peak, error)
                                : fail(error, "cannot start a thread for each CPU")))
        return false;
    if (calibrate && (long)threads < sysconf(_SC_NPROCESSORS_ONLN))
        add_problem(
            doctor,
            must_format(
                "the peak was measured on %zu CPUs only; calibrate again with the whole node",
                threads));
    struct strings constants = {0};
    calibration_add_constants(doctor->processor, &constants);
    say(doctor, "Peak bandwidth",
        constant_find(&constants, "peak_bandwidth", &peak)
            ? must_format("%s, as calibrated", figure_of(peak, "bytes/s").text)
            : must_strdup("unknown; Bus Utilization needs inst doctor --calibrate"));
    strings_clear(&constants);
    return true;
}

enum status doctor_command(const struct options *options)
{
    if (options->verify ? options->calibrate : !request_is_empty(&options->request))
        return complain(STATUS_USAGE, options->verify
                                          ? "--verify and --calibrate exclude each other"
                                          : "-a and -m are for --verify");
    struct doctor doctor = {.page = page_for(stdout)};
    struct error error;
    /* The counters that are tried are this machine's, whatever model it is taken for. */
    struct options here = *options;
    here.arch = NULL;
    if (options->arch)
        setenv("INST_ARCH", options->arch, 1);
    bool ok = target_open(&doctor.target, &here, &error);
    if (ok && options->verify) {
        const enum status status = verify(&doctor.target, &options->request);
        target_close(&doctor.target);
        return status;
    }
    doctor.processor = machine_processor();
    if (ok) {
        check_papi(&doctor);
        check_components(&doctor);
        check_counters(&doctor);
        ok = check_bandwidth(&doctor, options->calibrate, &error);
    }
    if (ok) {
        /* Loading libgomp can pin this thread, so it comes after the calibration. */
        check_runtimes(&doctor);
        check_known_counts(&doctor);
        check_analyses(&doctor);
        print_heading(&doctor.page,
                      doctor.problems.count ? "Problems, and their fixes" : "No problems");
        for (size_t i = 0; i < doctor.problems.count; i++)
            print_wrapped(&doctor.page, 0, 2, "- %s", doctor.problems.items[i]);
    }
    strings_clear(&doctor.problems);
    target_close(&doctor.target);
    free(doctor.processor);
    return ok ? STATUS_DONE : complain(STATUS_FAILED, "%s", error.text);
}
