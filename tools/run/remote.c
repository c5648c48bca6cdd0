/* inst run --target: prepare a folder on the host, run there, and fetch the merged result. */
#include "profile/store.h"
#include "support/launch.h"
#include "support/locate.h"
#include "tools/definitions/files.h"
#include "tools/files.h"
#include "tools/run/run.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct remote {
    const struct options *options;
    char *folder; /* on the host, quoted */
    char *find_inst;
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

static int measure(const struct remote *remote)
{
    const struct options *options = remote->options;
    struct strings words = {0};
    add_measuring_options(options, &words);
    strings_add(&words, "--");
    for (size_t i = 0; i < options->operands.count; i++)
        strings_add(&words, options->operands.items[i]);
    char *here = getcwd(NULL, 0), *quoted_here = shell_quote(here ? here : "."),
         *rest = shell_command(words.items);
    char *defs = options->defs.count ? must_format("--defs %s/definitions", remote->folder)
                                     : must_strdup("");
    const int status =
        run_script(remote,
                   must_format("%s; cd %s 2>/dev/null; \"$inst\" run -o %s/run %s %s; exit $?",
                               remote->find_inst, quoted_here, remote->folder, defs, rest),
                   -1, -1);
    free(defs);
    free(rest);
    free(quoted_here);
    free(here);
    strings_clear(&words);
    return status;
}

static bool fetch(const struct remote *remote, const char *folder, const char *id)
{
    char *path = must_format("%s/%s.%s.h5", folder, path_basename(remote->options->target), id);
    struct output output;
    struct error error;
    bool ok = output_open(&output, path, &error);
    if (ok) {
        const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
        ok = run_script(
                 remote,
                 must_format("%s; cd %s && \"$inst\" merge run -o all.h5 >/dev/null && cat all.h5",
                             remote->find_inst, remote->folder),
                 nothing, fileno(output.stream)) == 0;
        ok = output_close(&output, ok, &error) && ok && store_recognize(path);
        if (ok)
            run_script(remote, must_format("rm -r %s", remote->folder), nothing, -1);
        close(nothing);
    }
    free(path);
    return ok;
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
    struct remote remote = {options, NULL,
                            must_format("inst=%s; [ -x \"$inst\" ] || inst=inst", quoted)};
    definitions_destroy(definitions_from_files(NULL, &options->defs, &definitions, &error));
    int status = STATUS_FAILED;
    make_folders(folder);
    if (access(folder, W_OK) != 0) {
        complain(STATUS_FAILED, "cannot write to %s: %s", folder, strerror(errno));
    } else if (!prepare(&remote, definitions ? definitions : "")) {
        complain(STATUS_FAILED, "cannot start inst on %s; check that ssh %s inst --version works",
                 options->target, options->target);
        rmdir(folder);
    } else {
        status = measure(&remote);
        if (!fetch(&remote, folder, launch.id))
            status = (int)complain(status ? (enum status)status : STATUS_FAILED,
                                   "the results stay on %s, in %s", options->target, remote.folder);
        else if (!chosen)
            complain(STATUS_DONE, "results are in %s; see them with inst merge", folder);
    }
    free(remote.folder);
    free(remote.find_inst);
    free(definitions);
    free(quoted);
    free(own);
    free(folder);
    return status;
}
