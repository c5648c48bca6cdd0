/* inst run --target: prepare a folder on the host, run there, and fetch the merged result. */
#include "support/launch.h"
#include "support/locate.h"
#include "tools/commands/run/run.h"
#include "tools/definitions/files.h"
#include "tools/store/store.h"
#include "tools/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A login script may print before the result does. */
#define RESULT_MARK "inst-result-follows"

enum { NOTHING_MEASURED = 99 };

struct remote {
    const struct options *options;
    char *folder; /* on the host, quoted */
    char *find_inst;
    struct strings defs;
};

/* The script goes to sh as one word, whatever the user's login shell is. */
static void ssh_command(const struct remote *remote, char *script, struct strings *words)
{
    const char *ssh = getenv("INST_SSH");
    char *line = shell_command((char *[]){"sh", "-c", script, NULL});
    strings_split(words, ssh && *ssh ? ssh : "ssh", " ");
    strings_add(words, remote->options->target);
    strings_add(words, line);
    free(line);
    free(script);
}

static int run_script(const struct remote *remote, char *script, int input, int output)
{
    struct strings words = {0};
    ssh_command(remote, script, &words);
    const int status = run_program(words.items, input, output);
    strings_clear(&words);
    return status;
}

static bool prepare(struct remote *remote, const char *definitions)
{
    FILE *input = tmpfile();
    if (!input)
        return false;
    fputs(definitions, input);
    fseek(input, 0, SEEK_SET);
    struct strings words = {0};
    ssh_command(remote,
                must_format("%s; command -v \"$inst\" >/dev/null && d=$(mktemp -d "
                            "\"$HOME/.inst-XXXXXX\" 2>/dev/null || mktemp -d) && "
                            "cat >\"$d/definitions\" && printf '\\n%%s' \"$d\"",
                            remote->find_inst),
                &words);
    char *printed = program_output(words.items, fileno(input));
    /* A login script may have printed something first. */
    const char *last = printed ? strrchr(printed, '\n') : NULL;
    if (last && last[1] == '/')
        remote->folder = shell_quote(last + 1);
    free(printed);
    strings_clear(&words);
    fclose(input);
    return remote->folder != NULL;
}

/* The variables that stand for options, as a prefix for a shell command. */
static char *settings_prefix(void)
{
    static const char *const names[] = {"INST_ANALYSIS", "INST_METRICS", "INST_EVENTS",
                                        "INST_SET",      "INST_SAMPLE",  "INST_EXACT",
                                        "INST_OVERHEAD", "INST_ARCH",    "INST_LABEL"};
    char *prefix = must_strdup("");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        if (!value)
            continue;
        char *quoted = shell_quote(value),
             *longer = must_format("%s%s=%s ", prefix, names[i], quoted);
        free(quoted);
        free(prefix);
        prefix = longer;
    }
    return prefix;
}

static int measure(const struct remote *remote)
{
    const struct options *options = remote->options;
    struct strings words = {0};
    add_measuring_options(options, &words);
    strings_add(&words, "--");
    for (size_t i = 0; i < options->operands.count; i++)
        strings_add(&words, options->operands.items[i]);
    char *here = getcwd(NULL, 0), *quoted_here = shell_quote(here ? here : "."),
         *rest = shell_command(words.items), *settings = settings_prefix();
    char *defs =
        remote->defs.count ? must_format("--defs %s/definitions", remote->folder) : must_strdup("");
    const int status = run_script(
        remote,
        must_format("%s; cd %s 2>/dev/null; %s\"$inst\" run -o %s/run %s %s; exit $?",
                    remote->find_inst, quoted_here, settings, remote->folder, defs, rest),
        -1, -1);
    free(settings);
    free(defs);
    free(rest);
    free(quoted_here);
    free(here);
    strings_clear(&words);
    return status;
}

static bool keep_result(FILE *received, const char *path)
{
    char block[4096];
    rewind(received);
    while (fgets(block, sizeof block, received) && strcmp(block, RESULT_MARK "\n") != 0)
        continue;
    struct output output;
    struct error error;
    if (feof(received) || !output_open(&output, path, &error))
        return false;
    bool ok = true;
    for (size_t length; ok && (length = fread(block, 1, sizeof block, received));)
        ok = fwrite(block, 1, length, output.stream) == length;
    return output_close(&output, ok && !ferror(received), &error) && ok && store_recognize(path);
}

/* Returns 0, NOTHING_MEASURED, or another status if the results are still on the host. */
static int fetch(const struct remote *remote, const char *folder, const char *id)
{
    FILE *received = tmpfile();
    if (!received)
        return STATUS_FAILED;
    char *path = must_format("%s/%s.%s.h5", folder, path_basename(remote->options->target), id);
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    int status = run_script(remote,
                            must_format("%s; cd %s || exit; [ -d run ] || exit %d; "
                                        "\"$inst\" merge run -o all.h5 >/dev/null && "
                                        "printf '\\n" RESULT_MARK "\\n' && cat all.h5",
                                        remote->find_inst, remote->folder, NOTHING_MEASURED),
                            nothing, fileno(received));
    if (status == 0 && !keep_result(received, path))
        status = STATUS_FAILED;
    if (status == 0 || status == NOTHING_MEASURED)
        run_script(remote, must_format("rm -r %s", remote->folder), nothing, fileno(received));
    close(nothing);
    fclose(received);
    free(path);
    return status;
}

static int measure_and_fetch(const struct remote *remote, const char *folder, const char *id,
                             bool announce)
{
    const char *host = remote->options->target;
    const int status = measure(remote), fetched = fetch(remote, folder, id);
    if (fetched == NOTHING_MEASURED)
        complain(STATUS_FAILED, "nothing was measured on %s", host);
    else if (fetched)
        complain(STATUS_FAILED, "the results stay on %s, in %s", host, remote->folder);
    else if (announce)
        complain(STATUS_DONE, "results are in %s; see them with inst merge", folder);
    return fetched && !status ? STATUS_FAILED : status;
}

int run_on_target(const struct options *options)
{
    if (options->target[0] == '-')
        return (int)complain(STATUS_USAGE, "'%s' is not a host name", options->target);
    struct launch launch;
    struct error error;
    launch_identify(&launch);
    const char *chosen = options->output ? options->output : getenv("INST_OUTPUT");
    char *folder = launch_folder(&launch, chosen, command_program(options->operands.items));
    char *own = locate_file(FOLDER_BIN, "inst"), *quoted = shell_quote(own), *definitions = NULL;
    struct remote remote = {.options = options,
                            .find_inst =
                                must_format("inst=%s; [ -x \"$inst\" ] || inst=inst", quoted)};
    for (size_t i = 0; i < options->defs.count; i++)
        strings_add(&remote.defs, options->defs.items[i]);
    if (!remote.defs.count && getenv("INST_DEFS"))
        strings_split(&remote.defs, getenv("INST_DEFS"), ",");
    struct definitions *parsed = definitions_from_files(NULL, &remote.defs, &definitions, &error);
    int status = STATUS_FAILED;
    const bool is_new = access(folder, F_OK) != 0;
    make_folders(folder);
    if (!parsed)
        status = (int)complain(STATUS_USAGE, "%s", error.text);
    else if (access(folder, W_OK) != 0)
        complain(STATUS_FAILED, "cannot write to %s: %s", folder, strerror(errno));
    else if (!prepare(&remote, definitions ? definitions : ""))
        complain(STATUS_FAILED, "cannot start inst on %s; check that ssh %s inst --version works",
                 options->target, options->target);
    else
        status = measure_and_fetch(&remote, folder, launch.id, !chosen || !*chosen);
    /* This only succeeds if nothing came back. */
    if (is_new)
        rmdir(folder);
    definitions_destroy(parsed);
    strings_clear(&remote.defs);
    free(remote.folder);
    free(remote.find_inst);
    free(definitions);
    free(quoted);
    free(own);
    free(folder);
    return status;
}
