/* Making sense of the command that is to be measured. */
#include "support/launch.h"
#include "tools/commands/run/run.h"
#include "tools/support/files.h"

#include <stdlib.h>
#include <string.h>

const char *command_program(char *const *words)
{
    for (size_t i = 0; words[i]; i++) {
        const char *name = path_basename(words[i]);
        char *path = is_launcher(name) || is_shell_or_prefix(name) ? NULL : find_program(words[i]);
        const bool is_program = path != NULL;
        free(path);
        if (is_program)
            return words[i];
    }
    return words[0];
}

static char *const *launcher_in(char *const *words)
{
    for (const char *program = command_program(words); *words; words++) {
        if (is_launcher(path_basename(*words)))
            return words;
        if (*words == program && !is_shell_or_prefix(path_basename(program)))
            break;
    }
    return NULL;
}

bool command_has_launcher(char *const *words)
{
    return launcher_in(words) != NULL;
}

static bool is_open_mpi(char *launcher)
{
    char *path = starts_with(path_basename(launcher), "mpi") || ends_with(launcher, "terun")
                     ? find_program(launcher)
                     : NULL;
    bool found = path && ends_with(path, "terun");
    if (path && !found && !strstr(path, "hydra")) {
        char *version = program_output((char *[]){launcher, "--version", NULL}, -1);
        found = version && (strstr(version, "Open MPI") || strstr(version, "OpenRTE"));
        free(version);
    }
    free(path);
    return found;
}

static void add_each(struct strings *words, const char *option, const struct strings *values)
{
    for (size_t i = 0; i < values->count; i++) {
        strings_add(words, option);
        strings_add(words, values->items[i]);
    }
}

void command_forwarding(char **words, struct strings *command)
{
    char *const *launcher = launcher_in(words);
    struct strings variables = {0};
    if (launcher && is_open_mpi(*launcher) && !launch_extend_list(words))
        launch_variables(&variables);
    for (char *const *word = words; *word; word++) {
        strings_add(command, *word);
        if (launcher && (word == launcher || (word > launcher && strcmp(*word, ":") == 0)))
            add_each(command, "-x", &variables);
    }
    strings_clear(&variables);
}

void add_measuring_options(const struct options *options, struct strings *words)
{
    add_each(words, "-a", &options->request.analyses);
    add_each(words, "-m", &options->request.metrics);
    add_each(words, "-e", &options->request.events);
    add_each(words, "--sample", &options->request.samples);
    add_each(words, "--set", &options->request.constants);
    add_each(words, "--overhead",
             &(struct strings){(char **)&options->overhead, options->overhead != NULL});
    add_each(words, "--arch", &(struct strings){(char **)&options->arch, options->arch != NULL});
    add_each(words, "--label", &(struct strings){(char **)&options->label, options->label != NULL});
    if (options->exact)
        strings_add(words, "--exact");
}

char *command_instead_of_ssh(const struct options *options)
{
    char *const *word = options->operands.items;
    if (!is_one_of(path_basename(*word), "ssh rsh"))
        return NULL;
    for (word++; *word && (*word)[0] == '-'; word++)
        if (word[1] && strlen(*word) == 2 && strchr("BbcDEeFIiJLlmOopQRSWw", (*word)[1]))
            word++;
    struct strings meant = {0}, remote = {0};
    strings_split(&meant, "inst run", " ");
    add_measuring_options(options, &meant);
    add_each(&meant, "--defs", &options->defs);
    add_each(&meant, "-o", &(struct strings){(char **)&options->output, options->output != NULL});
    strings_add(&meant, "--target");
    strings_add(&meant, *word ? *word++ : "HOST");
    strings_add(&meant, "--");
    for (; *word; word++)
        strings_add(&remote, *word);
    /* ssh hands its words to a shell. */
    char *script = strings_join(&remote, " ");
    if (strpbrk(script, ";&|<>$*`\"'=")) {
        strings_split(&meant, "sh -c", " ");
        strings_add(&meant, script);
    } else {
        strings_split(&meant, *script ? script : "COMMAND", " ");
    }
    char *line = shell_command(meant.items);
    free(script);
    strings_clear(&remote);
    strings_clear(&meant);
    return line;
}
