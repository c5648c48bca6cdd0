/* inst run */
#ifndef INST_TOOLS_COMMANDS_RUN_RUN_H
#define INST_TOOLS_COMMANDS_RUN_RUN_H

#include "tools/commands/cli.h"

/* The word of the command that names the program, behind any launcher or prefix. */
const char *command_program(char *const *words);
bool command_has_launcher(char *const *words);
/* Copies the command, adding what makes its launcher pass inst's variables to other nodes. */
void command_forwarding(char **words, struct strings *command);
/* For a command that starts with ssh: the inst command that was meant. Otherwise NULL. */
char *command_instead_of_ssh(const struct options *options);

/* Adds the options that say what to measure and how, other than --defs. */
void add_measuring_options(const struct options *options, struct strings *words);
/* Returns the remote command's exit status. */
int run_on_target(const struct options *options);

#endif
