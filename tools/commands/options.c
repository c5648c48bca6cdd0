#include "support/names.h"
#include "tools/commands/cli.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPTION_DEFS = 256,
    OPTION_SET,
    OPTION_EXACT,
    OPTION_OVERHEAD,
    OPTION_SAMPLE,
    OPTION_TARGET,
    OPTION_LABEL,
    OPTION_JOIN,
    OPTION_BY,
    OPTION_FORMAT,
    OPTION_SOURCE,
    OPTION_ASM,
    OPTION_NO_SOURCE,
    OPTION_SORT,
    OPTION_TOP,
    OPTION_REGION,
    OPTION_EXPAND,
    OPTION_LAUNCH,
    OPTION_FAIL_ABOVE,
    OPTION_WEAK,
    OPTION_ARCH,
    OPTION_CALIBRATE,
    OPTION_VERIFY,
    OPTION_VERSION,
};

static const struct option all_options[] = {
    {"analysis", required_argument, NULL, 'a'},
    {"metric", required_argument, NULL, 'm'},
    {"event", required_argument, NULL, 'e'},
    {"output", required_argument, NULL, 'o'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {"defs", required_argument, NULL, OPTION_DEFS},
    {"set", required_argument, NULL, OPTION_SET},
    {"exact", no_argument, NULL, OPTION_EXACT},
    {"overhead", required_argument, NULL, OPTION_OVERHEAD},
    {"sample", required_argument, NULL, OPTION_SAMPLE},
    {"target", required_argument, NULL, OPTION_TARGET},
    {"label", required_argument, NULL, OPTION_LABEL},
    {"join", no_argument, NULL, OPTION_JOIN},
    {"by", required_argument, NULL, OPTION_BY},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"source", required_argument, NULL, OPTION_SOURCE},
    {"asm", no_argument, NULL, OPTION_ASM},
    {"no-source", no_argument, NULL, OPTION_NO_SOURCE},
    {"sort", required_argument, NULL, OPTION_SORT},
    {"top", required_argument, NULL, OPTION_TOP},
    {"region", required_argument, NULL, OPTION_REGION},
    {"expand", no_argument, NULL, OPTION_EXPAND},
    {"launch", required_argument, NULL, OPTION_LAUNCH},
    {"fail-above", required_argument, NULL, OPTION_FAIL_ABOVE},
    {"weak", no_argument, NULL, OPTION_WEAK},
    {"arch", required_argument, NULL, OPTION_ARCH},
    {"calibrate", no_argument, NULL, OPTION_CALIBRATE},
    {"verify", no_argument, NULL, OPTION_VERIFY},
};

static bool take_top(struct options *options, const char *value, struct error *error)
{
    char *end;
    const long top = strtol(value, &end, 10);
    options->top = (size_t)top;
    return (top > 0 && !*end) ||
           fail(error, "--top takes a whole number from 1 up, not '%s'", value);
}

static bool take(struct options *options, int option, const char *value, struct error *error)
{
    struct request *request = &options->request;
    switch (option) {
    case 'a':
        strings_split(&request->analyses, value, ",");
        break;
    case 'm':
        strings_split(&request->metrics, value, ",");
        break;
    case 'e':
        strings_split_events(&request->events, value);
        break;
    case 'o':
        options->output = value;
        break;
    case OPTION_DEFS:
        strings_add(&options->defs, value);
        break;
    case OPTION_SET:
        strings_split(&request->constants, value, ",");
        break;
    case OPTION_EXACT:
        options->exact = true;
        break;
    case OPTION_OVERHEAD:
        options->overhead = value;
        break;
    case OPTION_SAMPLE:
        strings_split_events(&request->samples, value);
        break;
    case OPTION_TARGET:
        options->target = value;
        break;
    case OPTION_LABEL:
        options->label = value;
        break;
    case OPTION_JOIN:
        options->join = true;
        break;
    case OPTION_BY:
        options->by = value;
        break;
    case OPTION_FORMAT:
        options->format = value;
        break;
    case OPTION_SOURCE:
        options->source = value;
        break;
    case OPTION_ASM:
        options->assembly = true;
        break;
    case OPTION_NO_SOURCE:
        options->no_source = true;
        break;
    case OPTION_SORT:
        options->sort = value;
        break;
    case OPTION_TOP:
        return take_top(options, value, error);
    case OPTION_REGION:
        options->region = value;
        break;
    case OPTION_EXPAND:
        options->expand = true;
        break;
    case OPTION_LAUNCH:
        options->launch = value;
        break;
    case OPTION_FAIL_ABOVE:
        strings_split(&options->limits, value, ",");
        break;
    case OPTION_WEAK:
        options->weak = true;
        break;
    case OPTION_ARCH:
        options->arch = value;
        break;
    case OPTION_VERIFY:
        options->verify = true;
        break;
    default:
        options->calibrate = true;
        break;
    }
    return !value || *value || fail(error, "an option has an empty value");
}

static bool reject(const struct command *command, int result, const char *word, struct error *error)
{
    if (result == ':')
        return fail(error, "%s needs a value", word);
    fail(error, "inst %s has no option '%s'", command->name, word);
    char *name = must_strndup(word, strcspn(word, "="));
    if (starts_with(name, "--"))
        suggest_words(error, name, command->options);
    free(name);
    return false;
}

static bool check_values(const struct options *options, const struct command *command,
                         struct error *error)
{
    for (size_t i = 0; i < options->request.constants.count; i++)
        if (!constant_is_valid(options->request.constants.items[i], error))
            return false;
    if (options->operands.count > command->most)
        return fail(error, "unexpected argument '%s'", options->operands.items[command->most]);
    return options->operands.count >= command->least ||
           fail(error, "too few arguments. %.*s",
                (int)strcspn(command->help ? command->help : "", "\n"),
                command->help ? command->help : "");
}

bool options_parse(struct options *options, const struct command *command, int count, char **words,
                   enum status *status)
{
    *options = (struct options){.words = words};
    struct option taken[COUNT_OF(all_options) + 1] = {{0}};
    /* With +, what follows the command's name is the command's; with -, operands keep their order.
     */
    char letters[16] = {strcmp(command->name, "run") == 0 ? '+' : '-', ':'};
    for (size_t i = 0, kept = 0, length = 2; i < COUNT_OF(all_options); i++) {
        if (!is_one_of(all_options[i].name, command->options) &&
            !is_one_of(all_options[i].name, "help version"))
            continue;
        taken[kept++] = all_options[i];
        if (all_options[i].val < OPTION_DEFS)
            letters[length++] = (char)all_options[i].val;
        if (all_options[i].val < OPTION_DEFS && all_options[i].has_arg)
            letters[length++] = ':';
    }
    struct error error;
    bool ok = true;
    optind = 2;
    for (int option, at = optind;
         ok && (option = getopt_long(count, words, letters, taken, NULL)) != -1; at = optind) {
        if (option == 'h' || option == OPTION_VERSION) {
            fputs(option == 'h' && command->help ? command->help : "inst " PACKAGE_VERSION "\n",
                  stdout);
            *status = STATUS_DONE;
            return false;
        }
        if (option == 1)
            strings_add(&options->operands, optarg);
        else
            ok = option == '?' || option == ':' ? reject(command, option, words[at], &error)
                                                : take(options, option, optarg, &error);
    }
    for (int i = optind; i < count; i++)
        strings_add(&options->operands, words[i]);
    if (ok && check_values(options, command, &error))
        return true;
    *status = complain(STATUS_USAGE, "%s", error.text);
    return false;
}

char *limit_parse(const char *limit, double *percent, struct error *error)
{
    const char *equals = strrchr(limit, '=');
    char *end = NULL;
    *percent = equals ? strtod(equals + 1, &end) : 0;
    if (equals && end != equals + 1 && *percent >= 0 && (!*end || strcmp(end, "%") == 0))
        return must_strndup(limit, (size_t)(equals - limit));
    fail(error, "--fail-above takes METRIC=PERCENT, as in time=5, not '%s'", limit);
    return NULL;
}

void options_clear(struct options *options)
{
    request_clear(&options->request);
    strings_clear(&options->defs);
    strings_clear(&options->limits);
    strings_clear(&options->operands);
}
