#include "tools/commands/run/run.h"

#include "counters/catalog.h"
#include "planning/planning.h"
#include "support/launch.h"
#include "support/locate.h"
#include "support/preload.h"
#include "tools/commands/target.h"
#include "tools/definitions/files.h"
#include "tools/support/files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* On a login node, or with a processor that libpfm does not know, a name can only be called a slip
 * if it is near a known one. */
static bool check_events(const struct options *options, const struct definitions *definitions,
                         struct error *error)
{
    const struct request *request = &options->request;
    if (!request->events.count && !request->samples.count)
        return true;
    const char *arch = plan_arch(definitions);
    const bool cannot_know = options->target || command_has_launcher(options->operands.items) ||
                             !catalog_arch() || catalog_is_model_wrong();
    bool ok = request->samples.count <= MAX_SAMPLED_EVENTS ||
              fail(error, "at most %d events can be sampled", MAX_SAMPLED_EVENTS);
    for (size_t i = 0; ok && i < request->events.count; i++)
        ok = check_event_name(definitions, arch, request->events.items[i], cannot_know, error);
    for (size_t i = 0; ok && i < request->samples.count; i++) {
        uint64_t period;
        char *name = sample_spec_parse(request->samples.items[i], &period, error);
        ok = name && check_event_name(definitions, arch, name, cannot_know, error);
        free(name);
    }
    return ok;
}

static bool check_request(const struct options *options, struct error *error)
{
    double budget;
    if (options->exact && options->overhead)
        return fail(error, "--exact and --overhead exclude each other");
    if (options->overhead && !overhead_parse(options->overhead, &budget, error))
        return false;
    struct definitions *definitions = definitions_from_files(NULL, &options->defs, NULL, error);
    struct view view = {0};
    if (options->arch)
        setenv("INST_ARCH", options->arch, 1);
    const bool ok = definitions && plan_check_arch(definitions, error) &&
                    view_build(&view, definitions, &options->request, ANY_ARCH, error) &&
                    check_events(options, definitions, error);
    view_clear(&view);
    definitions_destroy(definitions);
    return ok;
}

static void set_list(const char *variable, const struct strings *list, const char *separator)
{
    char *joined = strings_join(list, separator);
    setenv(variable, joined, 1);
    free(joined);
}

static bool export_definitions(const struct strings *paths, struct error *error)
{
    struct strings absolute = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++) {
        char *path = realpath(paths->items[i], NULL);
        ok = (path && !strchr(path, ',')) ||
             fail(error, "ranks cannot be given '%s': it must be a file, with no comma in its path",
                  paths->items[i]);
        if (ok)
            strings_add(&absolute, path);
        free(path);
    }
    if (absolute.count)
        set_list("INST_DEFS", &absolute, ",");
    strings_clear(&absolute);
    return ok;
}

static void append_to(const char *variable, const char *value)
{
    const char *old = getenv(variable);
    char *both = must_format("%s%s%s", old ? old : "", old && *old ? ":" : "", value);
    if (!old || !strstr(old, value))
        setenv(variable, both, 1);
    free(both);
}

static void export_preload(void)
{
    char *library = locate_file(FOLDER_LIB, INST_SONAME);
    /* The loader splits LD_PRELOAD at spaces. */
    const bool needs_search = strchr(library, ' ') != NULL;
    append_to("LD_PRELOAD", needs_search ? INST_SONAME : library);
    *strrchr(library, '/') = '\0';
    if (needs_search)
        append_to("LD_LIBRARY_PATH", library);
    free(library);
    /* AddressSanitizer would refuse to start behind the preload. */
    append_to("ASAN_OPTIONS", "verify_asan_link_order=0");
}

/* Options replace the INST_ variables; without them, the variables stand. */
static void export_request(const struct options *options, const struct launch *launch)
{
    const struct request *request = &options->request;
    if (!request_is_empty(request)) {
        set_list("INST_ANALYSIS", &request->analyses, ",");
        set_list("INST_METRICS", &request->metrics, ",");
        set_list("INST_EVENTS", &request->events, ",");
    }
    if (request->samples.count)
        set_list("INST_SAMPLE", &request->samples, ",");
    if (request->constants.count)
        set_list("INST_SET", &request->constants, ",");
    if (options->exact || options->overhead)
        setenv("INST_EXACT", options->exact ? "1" : "0", 1);
    if (options->overhead)
        setenv("INST_OVERHEAD", options->overhead, 1);
    if (options->label)
        setenv("INST_LABEL", options->label, 1);
    const char *chosen = options->output ? options->output : getenv("INST_OUTPUT");
    char *folder = launch_folder(launch, chosen, command_program(options->operands.items));
    if (!chosen || !*chosen)
        setenv("INST_RUN_ANNOUNCE", "1", 1);
    setenv("INST_OUTPUT", folder, 1);
    free(folder);
    char *pid = must_format("%d", (int)getpid());
    setenv("INST_RUN_PID", pid, 1);
    free(pid);
    struct strings names = {0};
    for (size_t i = 0; i < options->operands.count; i++)
        if (!strchr(path_basename(options->operands.items[i]), ' ') && names.count < 256)
            strings_add(&names, path_basename(options->operands.items[i]));
    set_list("INST_RUN_WORDS", &names, " ");
    strings_clear(&names);
}

/* Rank 0 says now what cannot be measured. Failing that it passes on the state of the folder, by
 * which the command's own process can tell at its end that nothing was. */
static void foresee_no_result(const struct options *options, const struct launch *launch)
{
    unsetenv("INST_RUN_STAMP");
    if (launch->rank != 0)
        return;
    const char *program = command_program(options->operands.items);
    char *path = find_program(program);
    const char *obstacle = path ? preload_obstacle(path) : NULL;
    char *stamp = must_format("%" PRIx64, launch_folder_stamp(getenv("INST_OUTPUT")));
    if (obstacle)
        complain(STATUS_DONE, "%s %s", program, obstacle);
    else
        setenv("INST_RUN_STAMP", stamp, 1);
    free(stamp);
    free(path);
}

static int execute(const struct options *options)
{
    struct strings command = {0};
    command_forwarding(options->operands.items, &command);
    execvp(command.items[0], command.items);
    const int cause = errno;
    complain(STATUS_FAILED, "cannot run %s: %s", command.items[0], strerror(cause));
    strings_clear(&command);
    return cause == ENOENT ? 127 : 126;
}

enum status run_command(const struct options *options)
{
    struct launch launch;
    struct error error;
    launch_identify(&launch);
    char *meant = options->target ? NULL : command_instead_of_ssh(options);
    if (meant)
        fail(&error, "this would measure ssh, not your program. Run: %s", meant);
    const bool ok = !meant && check_request(options, &error) &&
                    (options->target || export_definitions(&options->defs, &error));
    free(meant);
    if (!ok) {
        /* Rank 0 speaks for all; the launcher ends the others before they wake. */
        if (launch.rank > 0)
            sleep(3);
        return complain(STATUS_USAGE, "%s", error.text);
    }
    if (options->target)
        return (enum status)run_on_target(options);
    export_request(options, &launch);
    foresee_no_result(options, &launch);
    export_preload();
    return (enum status)execute(options);
}
