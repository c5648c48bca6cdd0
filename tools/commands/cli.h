/* The inst command: its options and subcommands. */
#ifndef INST_TOOLS_COMMANDS_CLI_H
#define INST_TOOLS_COMMANDS_CLI_H

#include "metrics/request.h"

enum status { STATUS_DONE, STATUS_FAILED, STATUS_USAGE, STATUS_REGRESSION };

/* Strings point into the command line. */
struct options {
    struct request request;
    bool weak;
    struct strings defs, limits, operands;
    const char *output, *overhead, *target, *by, *format, *arch, *source, *sort, *region, *launch;
    const char *label;
    size_t top;
    bool exact, join, assembly, expand, calibrate, verify, no_source;
    char **words; /* the whole command line */
};

struct command {
    const char *name;
    enum status (*run)(const struct options *options);
    const char *options;        /* the long names that it takes */
    size_t least, most;         /* operands */
    const char *summary, *help; /* NULL for those that only inst itself calls */
};

/* False, after printing the help or a complaint, with the status to exit with. */
bool options_parse(struct options *options, const struct command *command, int count, char **words,
                   enum status *status);
void options_clear(struct options *options);
/* Of --fail-above's METRIC=PERCENT, the name, which the caller frees; or NULL. */
char *limit_parse(const char *limit, double *percent, struct error *error);
/* Prints "inst: ..." on stderr and returns `status`. */
enum status complain(enum status status, const char *format, ...) PRINTF_LIKE(2, 3);
int cli_main(int count, char **words);

enum status run_command(const struct options *options);
enum status merge_command(const struct options *options);
enum status report_command(const struct options *options);
enum status diff_command(const struct options *options);
enum status compare_command(const struct options *options);
enum status list_command(const struct options *options);
enum status plan_command(const struct options *options);
enum status import_command(const struct options *options);
enum status doctor_command(const struct options *options);

#endif
