/* The subcommands, with their help. */
#include "support/names.h"
#include "tools/commands/cli.h"
#include "tools/definitions/files.h"
#include "tools/store/recover.h"

#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WHAT "analysis metric event defs set "
#define WHAT_HELP                                                                                  \
    "  -a, --analysis NAME    an analysis; the default is overview (inst list analyses)\n"         \
    "  -m, --metric NAME      a metric (inst list metrics)\n"                                      \
    "  -e, --event NAME       an event, in PAPI's, libpfm's, perf's or Intel's spelling\n"         \
    "      --defs FILE        your own definitions, a LIKWID group or perfmon metrics\n"           \
    "      --set NAME=VALUE   a formula's constant, such as peak_bandwidth=204.8e9\n"

static enum status seal_command(const struct options *options)
{
    struct error error;
    struct strings problems = {0};
    const bool ok = journal_seal(options->operands.items[0], &problems, &error);
    for (size_t i = 0; i < problems.count; i++)
        complain(STATUS_DONE, "%s", problems.items[i]);
    strings_clear(&problems);
    return ok ? STATUS_DONE : complain(STATUS_FAILED, "%s", error.text);
}

static enum status translate_command(const struct options *options)
{
    struct error error;
    char *text = NULL;
    struct definitions *definitions =
        definitions_from_files(NULL, &options->operands, &text, &error);
    fputs(definitions ? text : error.text, stdout);
    const enum status status = definitions ? STATUS_DONE : STATUS_FAILED;
    definitions_destroy(definitions);
    free(text);
    return status;
}

static const struct command commands[] = {
    {"run", run_command, WHAT "output exact overhead sample target arch label", 1, SIZE_MAX,
     "measure a program, rebuilt or not",
     "Usage: inst run [OPTION]... -- COMMAND...\n\n" WHAT_HELP
     "  -o, --output RUN       the folder for results; by default inst-PROGRAM-LAUNCH\n"
     "      --label TEXT       the run's name in inst compare\n"
     "      --overhead PERCENT what measuring aims to cost; by default 1\n"
     "      --exact            time and count every call, whatever it costs\n"
     "      --sample EVENT[:sa=N]  also sample, after every N events\n"
     "      --arch NAME        treat the processor as this model\n"
     "      --target HOST      run on HOST through ssh, and bring the result back\n\n"
     "Example: mpirun -np 64 inst run -a memory -o run -- ./app input.dat\n"},
    {"merge", merge_command, "output join", 1, SIZE_MAX,
     "gather a job into one file and print its summary",
     "Usage: inst merge RUN... [--join] [-o FILE.h5]\n\n"
     "  -o, --output FILE.h5   by default RUN.h5, or inst-merged.h5 for several inputs\n"
     "      --join             the launches are passes over the same work\n\n"
     "Under mpirun, the ranks share the work. The pieces into which inst 1.0.0 split\n"
     "an srun step become one launch again; name all their folders.\n\nExample: inst merge run\n"},
    {"report", report_command,
     WHAT "output by format source asm no-source sort top region expand launch", 1, SIZE_MAX,
     "show results as text, CSV, JSON or a web page",
     "Usage: inst report RUN|FILE.h5 [OPTION]...\n\n" WHAT_HELP
     "      --by LEVEL         region, node, rank, thread, stack, function, file,\n"
     "                         interval, site, size or peer; for samples module, line\n"
     "      --format FORMAT    text, csv, json, html or folded; by default as -o ends\n"
     "  -o, --output FILE      instead of standard output\n"
     "      --region PATTERN   only these regions and what is in them\n"
     "      --sort NAME        order text by time, self, calls, name, a metric or event\n"
     "      --top N            only the first N regions in text\n"
     "      --expand           also show metrics under collapsed ones\n"
     "      --source FUNCTION  a sampled function's source; with --asm, its instructions\n"
     "      --no-source        leave source text out of the page\n"
     "      --launch ID        only this launch\n\n"
     "Example: inst report run --by rank -m cpi --format csv\n"},
    {"diff", diff_command, WHAT "fail-above region top", 2, 2, "compare two runs",
     "Usage: inst diff OLD NEW [OPTION]...\n\n" WHAT_HELP
     "      --fail-above METRIC=PERCENT  exit with 3 if time, a metric or an event of\n"
     "                         the whole program grew by more than this\n"
     "      --region PATTERN   compare and check these regions instead\n"
     "      --top N            show N changes of each kind; by default 15\n\n"
     "Example: inst diff before after --fail-above time=5\n"},
    {"compare", compare_command, WHAT "output format weak fail-above region top", 1, SIZE_MAX,
     "show how many runs scale, or how they changed",
     "Usage: inst compare RUN RUN... [OPTION]...\n\n"
     "Runs that differ in ranks or threads are a scaling study, and others a history.\n\n"
     "      --weak             the problem grows with the threads, instead of staying\n"
     "      --fail-above METRIC=PERCENT  exit with 3 if the last run's time, metric or\n"
     "                         event is this far above the earlier runs' mean, and\n"
     "                         beyond their spread\n"
     "      --region PATTERN   compare and check these regions, not the whole program\n"
     "      --top N            show the N longest regions in text and on the page\n"
     "      --format FORMAT    text, csv, json or html; by default as -o ends\n"
     "  -o, --output FILE      instead of standard output\n\n"
     "For CSV, JSON and --fail-above:\n" WHAT_HELP
     "\nExample: inst compare nightly/* --fail-above time=5 -o history.html\n"},
    {"list", list_command, "arch defs set", 1, 2, "list analyses, metrics or events",
     "Usage: inst list analyses|metrics|events [PATTERN] [OPTION]...\n\n"
     "      --arch NAME        for this processor model instead of this machine\n"
     "      --defs FILE        include your own definitions\n"
     "      --set NAME=VALUE   a formula's constant\n\n"
     "A pattern that names one metric or analysis shows it in full.\n\nExample: inst list metrics "
     "cpi --arch skx\n"},
    {"plan", plan_command, WHAT "arch", 0, 0, "show the events and groups that a run would count",
     "Usage: inst plan [OPTION]...\n\n" WHAT_HELP
     "      --arch NAME        for this processor model instead of this machine\n\n"
     "Example: inst plan -m bus-utilization --arch core2\n"},
    {"import", import_command, "arch output", 1, 1, "turn counts made elsewhere into a result file",
     "Usage: inst import FILE [--arch NAME] -o FILE.h5\n\n"
     "FILE is the output of perf stat or likwid-perfctr, a CSV with the columns event\n"
     "and count (and perhaps region, rank and thread), or lines of EVENT COUNT;\n"
     "- is standard input.\n\n"
     "      --arch NAME        the processor model that was counted on\n"
     "  -o, --output FILE.h5   the file to write\n\n"
     "Example: inst import counts.txt --arch corei7 -o counts.h5\n"},
    {"doctor", doctor_command, "calibrate verify analysis metric defs arch", 0, 0,
     "check what this machine can count",
     "Usage: inst doctor [--calibrate | --verify] [OPTION]...\n\n"
     "      --calibrate        measure and remember this processor's memory bandwidth\n"
     "      --verify           check the metrics on kernels whose behaviour is known,\n"
     "                         remember those that fail, and then exit with 3\n"
     "  -a, --analysis NAME    verify only this analysis\n"
     "  -m, --metric NAME      or this metric\n"
     "      --defs FILE        include your own definitions\n"
     "      --arch NAME        treat the processor as this model\n\n"
     "Example: srun -N 1 --exclusive inst doctor --calibrate\n"},
    {"seal", seal_command, "", 1, 1, NULL, NULL},
    {"translate", translate_command, "", 1, SIZE_MAX, NULL, NULL},
};

static void print_overview(FILE *stream)
{
    fputs("Usage: inst COMMAND [OPTION]...\n\n", stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].summary)
            fprintf(stream, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fputs("\ninst COMMAND --help describes each.\n\n"
          "Example: mpirun -np 4 inst run -o run -- ./app && inst merge run\n",
          stream);
}

static enum status unknown_command(const char *name)
{
    struct error error;
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].summary)
            strings_add(&names, commands[i].name);
    fail(&error, "unknown command '%s'", name);
    suggest_names(&error, name, &names);
    strings_clear(&names);
    return complain(STATUS_USAGE, "%s", error.text);
}

static enum status dispatch(int count, char **words)
{
    if (count < 2 || is_one_of(words[1], "--help -h help")) {
        print_overview(count < 2 ? stderr : stdout);
        return count < 2 ? STATUS_USAGE : STATUS_DONE;
    }
    if (strcmp(words[1], "--version") == 0) {
        puts("inst " PACKAGE_VERSION);
        return STATUS_DONE;
    }
    for (const struct command *command = commands; command < commands + COUNT_OF(commands);
         command++) {
        if (strcmp(command->name, words[1]) != 0)
            continue;
        /* A file-size limit is then an error to report; a measured program would inherit this. */
        if (command->run != run_command)
            signal(SIGXFSZ, SIG_IGN);
        struct options options;
        enum status status;
        if (options_parse(&options, command, count, words, &status))
            status = command->run(&options);
        options_clear(&options);
        return status;
    }
    return unknown_command(words[1]);
}

int cli_main(int count, char **words)
{
    enum { KEPT_BYTES = 32 << 20 };
    /* Names are UTF-8 and numbers have a decimal point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* Each node's results take the same large blocks, which are better kept than paged in again. */
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES / 2);
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    const enum status status = dispatch(count, words);
    if (fflush(stdout) != 0 || ferror(stdout))
        return (int)complain(STATUS_FAILED, "cannot write the output: %s", strerror(errno));
    return (int)status;
}
