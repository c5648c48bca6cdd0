#include "core/settings.h"

#include "core/helper.h"
#include "core/messages.h"
#include "core/notes.h"
#include "core/process.h"
#include "core/rank.h"
#include "counters/kernel.h"
#include "counters/machine.h"
#include "planning/planning.h"
#include "support/locate.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static struct settings settings;

static void add_made_fact(const char *key, char *value)
{
    rank_add_fact(key, value);
    free(value);
}

static void complain(const char *text)
{
    message_print("%s", text);
    note_add(must_strdup(text));
}

/* The helper reads the user's files, which keeps their parsers' libraries out of the program. */
static char *fetch_definitions(void)
{
    struct strings arguments = {0};
    struct text output = {0};
    strings_add(&arguments, process.inst_command);
    strings_add(&arguments, "translate");
    strings_split(&arguments, getenv("INST_DEFS"), ",");
    const bool wanted = arguments.count > 2;
    const bool ok = wanted && helper_run(arguments.items, &output);
    strings_clear(&arguments);
    char *text = text_take(&output);
    if (ok)
        return text;
    if (wanted) {
        char *message = must_format("INST_DEFS is ignored: %s",
                                    *text ? trim(text) : "the inst command did not run");
        complain(message);
        free(message);
    }
    free(text);
    return NULL;
}

static struct definitions *load_definitions(void)
{
    struct error error;
    process.definitions = fetch_definitions();
    struct definitions *definitions = definitions_create(&error);
    if (definitions &&
        definitions_load_stored(definitions, "INST_DEFS", process.definitions, &error) &&
        definitions_link(definitions, &error))
        return definitions;
    message_print("%s; the program runs on unmeasured", error.text);
    definitions_destroy(definitions);
    return NULL;
}

static void read_request(struct request *request)
{
    strings_split(&request->analyses, getenv("INST_ANALYSIS"), ",");
    strings_split(&request->metrics, getenv("INST_METRICS"), ",");
    strings_split_events(&request->events, getenv("INST_EVENTS"));
    strings_split_events(&request->samples, getenv("INST_SAMPLE"));
    machine_constants(&request->constants);
    const size_t own = request->constants.count;
    strings_split(&request->constants, getenv("INST_SET"), ",");
    struct error error;
    for (size_t i = own; i < request->constants.count; i++)
        if (!constant_is_valid(request->constants.items[i], &error))
            complain(error.text);
}

static void read_budget(void)
{
    const char *exact = getenv("INST_EXACT"), *percent = getenv("INST_OVERHEAD");
    struct error error;
    settings.is_exact = exact && *exact && strcmp(exact, "0") != 0;
    settings.budget = DEFAULT_BUDGET;
    if (percent && *percent && !overhead_parse(percent, &settings.budget, &error))
        complain(error.text);
}

/* One line for each cause, naming its events. */
static void report_uncountable(const struct plan *plan)
{
    struct strings causes = {0};
    for (size_t i = 0; i < plan->event_count; i++)
        if (plan->events[i].cause)
            strings_add_once(&causes, plan->events[i].cause);
    for (size_t c = 0; c < causes.count; c++) {
        struct text names = {0};
        for (size_t i = 0; i < plan->event_count; i++)
            if (plan->events[i].cause && strcmp(plan->events[i].cause, causes.items[c]) == 0)
                text_addf(&names, "%s%s", names.length ? ", " : "", plan->events[i].name);
        message_print("cannot count %.3000s: %s", names.data, causes.items[c]);
        free(names.data);
    }
    strings_clear(&causes);
}

static void report_sampling(const struct sampled_events *sampling)
{
    for (size_t i = 0; i < sampling->count; i++) {
        const struct sampled_event *event = &sampling->events[i];
        if (event->cause)
            message_print("cannot sample %s: %s", event->name, event->cause);
        else if (event->remark)
            complain(event->remark);
    }
    if (sampling->is_cut)
        complain("only the first 8 events are sampled");
}

static const char *backend_names(const struct plan *plan)
{
    const struct backend *first =
        plan->group_count ? plan->groups[0].backend : probe_main_backend();
    for (size_t g = 1; g < plan->group_count; g++)
        if (plan->groups[g].backend != first)
            return "PAPI and kernel";
    return first->name;
}

static void name_journal(const char *node)
{
    char *stem = must_format("%s/%s.%s", process.folder, node, process.launch.id);
    process.journal_is_shared = folder_appends_atomically(process.folder);
    process.journal_path = process.journal_is_shared
                               ? must_format("%s" JOURNAL_SUFFIX, stem)
                               : must_format("%s.%d" JOURNAL_SUFFIX, stem, (int)getpid());
    free(stem);
}

static void describe(const struct request *request)
{
    const char *program = path_basename(process.arguments[0]), *output = getenv("INST_OUTPUT");
    struct utsname system;
    uname(&system);
    process.folder = launch_folder(&process.launch, output, program);
    process.folder_is_default = !output || !*output || getenv("INST_RUN_ANNOUNCE");
    name_journal(system.nodename);
    rank_add_fact("launch", process.launch.id);
    rank_add_fact("node", system.nodename);
    rank_add_fact("program", program);
    add_made_fact("command", shell_command(process.arguments));
    rank_add_fact("job", process.launch.job);
    const char *label = getenv("INST_LABEL");
    if (label && *label)
        rank_add_fact("label", label);
    /* Under mpirun the step is that of its daemons, and PMIx is asked after MPI_Init instead. */
    const char *hosts = getenv("OMPI_COMM_WORLD_RANK") ? NULL : getenv("SLURM_STEP_NODELIST");
    rank_set_hosts(hosts ? must_strdup(hosts) : NULL);
    add_made_fact("processor", machine_processor());
    rank_add_fact("arch", settings.plan->arch);
    rank_add_fact("origin", "measured");
    add_made_fact(
        "method",
        must_format("inst " PACKAGE_VERSION ", counters through %s in %zu group%s, %s",
                    backend_names(settings.plan), settings.plan->group_count,
                    settings.plan->group_count == 1 ? "" : "s",
                    settings.is_exact ? "read at every entry" : "read within the overhead budget"));
    add_made_fact("analyses", strings_join(&request->analyses, ","));
    add_made_fact("metrics", strings_join(&request->metrics, ","));
    add_made_fact("events", strings_join(&request->events, ","));
    add_made_fact("constants", strings_join(&request->constants, ","));
}

const struct settings *settings_read(void)
{
    process.inst_command = locate_file(FOLDER_BIN, "inst");
    struct definitions *definitions = load_definitions();
    if (!definitions)
        return NULL;
    struct request request = {0};
    struct view view;
    struct error error;
    read_request(&request);
    read_budget();
    const bool is_asked_for = !request_is_empty(&request);
    plan_want_components(definitions, &request);
    if (!plan_check_arch(definitions, &error))
        complain(error.text);
    const char *arch = plan_arch(definitions), *doubt = plan_doubt_arch(definitions, arch);
    if (doubt)
        note_add(doubt);
    if (!view_build(&view, definitions, &request, arch, &error) ||
        !view_fits(&view, definitions, arch, &error))
        complain(error.text);
    struct plan *plan = plan_with_sampling(definitions, &request, &view, &settings.sampling);
    plan->is_timed = plan_counts_in_hardware(plan) && kernel_times_groups();
    settings.plan = plan;
    /* The report says what the default analysis lacks; nobody asked for it by name. */
    if (is_asked_for)
        report_uncountable(plan);
    report_sampling(&settings.sampling);
    describe(&request);
    view_clear(&view);
    request_clear(&request);
    definitions_destroy(definitions);
    return &settings;
}
