/* From the INST_ variables to a plan. Bad settings are reported and skipped: the job goes on. */
#include "counters/machine.h"
#include "counters/meter.h"
#include "planning/planning.h"
#include "runtime/helper.h"
#include "runtime/messages.h"
#include "runtime/session.h"
#include "support/locate.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#define DEFAULT_BUDGET 0.01

static void add_fact(const char *key, const char *value)
{
    strings_add(&session.facts, key);
    strings_add(&session.facts, value);
}

static void add_made_fact(const char *key, char *value)
{
    add_fact(key, value);
    free(value);
}

static void complain(const char *text)
{
    message_print("%s", text);
    session_note(must_strdup(text));
}

/* The helper reads the user's files, which keeps their parsers' libraries out of the program. */
static char *fetch_definitions(void)
{
    struct strings arguments = {0};
    struct text output = {0};
    strings_add(&arguments, session.inst_command);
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
    session.definitions = fetch_definitions();
    struct definitions *definitions = definitions_create(&error);
    if (definitions &&
        definitions_load_stored(definitions, "INST_DEFS", session.definitions, &error) &&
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
    session.exact = exact && *exact && strcmp(exact, "0") != 0;
    session.budget = DEFAULT_BUDGET;
    if (percent && *percent && !overhead_parse(percent, &session.budget, &error))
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

static void prepare_sampling(const struct definitions *definitions, const struct strings *specs)
{
    for (size_t i = 0; i < specs->count && i < MAX_SAMPLED_EVENTS; i++) {
        struct sampled_event *event = &session.sampled[session.sampled_count++];
        sampled_event_prepare(event, definitions, session.plan->arch, specs->items[i]);
        if (event->cause)
            message_print("cannot sample %s: %s", event->name, event->cause);
        else if (event->remark)
            complain(event->remark);
        session.samples |= !event->cause;
    }
    if (specs->count > MAX_SAMPLED_EVENTS)
        complain("only the first 8 events are sampled");
}

static void open_node_counters(const struct plan *plan)
{
    session.node_counters = must_alloc(plan->event_count, sizeof(struct node_counter *));
    for (size_t i = 0; i < plan->event_count && launch_leads_node(&session.launch); i++)
        if (plan->events[i].countable == COUNTABLE_NODE_WIDE)
            session.node_counters[i] =
                node_counter_open(plan->events[i].respelled, &plan->events[i].code);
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

static void describe(const struct request *request)
{
    const char *program = path_basename(session.arguments[0]), *output = getenv("INST_OUTPUT");
    struct utsname system;
    uname(&system);
    session.folder = launch_folder(&session.launch, output, program);
    session.folder_is_default = !output || !*output || getenv("INST_RUN_ANNOUNCE");
    session.journal_path =
        must_format("%s/%s.%s" JOURNAL_SUFFIX, session.folder, system.nodename, session.launch.id);
    add_fact("launch", session.launch.id);
    add_fact("node", system.nodename);
    add_fact("program", program);
    add_made_fact("command", shell_command(session.arguments));
    add_fact("job", session.launch.job);
    /* Under mpirun the step is that of its daemons, and PMIx is asked after MPI_Init instead. */
    const char *hosts = getenv("OMPI_COMM_WORLD_RANK") ? NULL : getenv("SLURM_STEP_NODELIST");
    session.hosts = hosts ? must_strdup(hosts) : NULL;
    add_made_fact("processor", machine_processor());
    add_fact("arch", session.plan->arch);
    add_fact("origin", "measured");
    add_made_fact(
        "method",
        must_format("inst " PACKAGE_VERSION ", counters through %s in %zu group%s, %s",
                    backend_names(session.plan), session.plan->group_count,
                    session.plan->group_count == 1 ? "" : "s",
                    session.exact ? "read at every entry" : "read within the overhead budget"));
    add_made_fact("analyses", strings_join(&request->analyses, ","));
    add_made_fact("metrics", strings_join(&request->metrics, ","));
    add_made_fact("events", strings_join(&request->events, ","));
    add_made_fact("constants", strings_join(&request->constants, ","));
}

void configure(void)
{
    session.inst_command = locate_file(FOLDER_BIN, "inst");
    struct definitions *definitions = load_definitions();
    if (!definitions)
        return;
    struct request request = {0};
    struct view view;
    struct error error;
    read_request(&request);
    read_budget();
    const bool is_asked_for = !request_is_empty(&request);
    if (!view_build(&view, definitions, &request, plan_arch(definitions), &error) ||
        !view_fits(&view, definitions, plan_arch(definitions), &error))
        complain(error.text);
    struct plan *plan = session.plan = plan_create(definitions, &request, &view);
    session.counts = plan->group_count || plan->beside.count;
    session.rotates = plan->group_count > 1;
    session.width = session.counts ? meter_width(plan) : 0;
    /* The report says what the default analysis lacks; nobody asked for it by name. */
    if (is_asked_for)
        report_uncountable(plan);
    sample_specs_complete(&request.samples, definitions, plan);
    prepare_sampling(definitions, &request.samples);
    open_node_counters(plan);
    describe(&request);
    view_clear(&view);
    request_clear(&request);
    definitions_destroy(definitions);
}
