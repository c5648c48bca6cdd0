/* instcc, instcxx and instfort: run the MPI compiler with the user's arguments untouched, plus
 * what it takes to link libinst. */
#include "support/locate.h"
#include "support/names.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct language {
    const char *command, *variable, *compiler;
};

static const struct language languages[] = {{"instcc", "INST_CC", "mpicc"},
                                            {"instcxx", "INST_CXX", "mpicxx"},
                                            {"instfort", "INST_FC", "mpifort"}};

struct invocation {
    bool has_input, stops_before_link, is_static, is_query, is_disabled;
    bool has_more_than_headers, language_is_header, uses_lto;
    bool functions, show;
    struct strings filters; /* +PATTERN or -PATTERN */
};

enum { MAX_RESPONSE_NESTING = 16 };

static void add_formatted(struct strings *command, char *word)
{
    strings_add(command, word);
    free(word);
}

static void inspect(struct invocation *call, char *const *words, size_t nesting);

/* At white space, with quotes and backslashes as GCC reads them. */
static void split_words(struct strings *words, const char *text)
{
    static const char spaces[] = " \t\r\n\f\v";
    while (*(text += strspn(text, spaces))) {
        struct text word = {0};
        for (char quote = 0; *text && (quote || !strchr(spaces, *text)); text++) {
            if (*text == '\\' && text[1])
                text_add_bytes(&word, ++text, 1);
            else if (*text == quote)
                quote = 0;
            else if (!quote && strchr("'\"", *text))
                quote = *text;
            else
                text_add_bytes(&word, text, 1);
        }
        add_formatted(words, text_take(&word));
    }
}

/* Only to learn what is being asked for; the compiler reads the file itself. */
static void inspect_response_file(struct invocation *call, const char *path, size_t nesting)
{
    FILE *file = nesting < MAX_RESPONSE_NESTING ? fopen(path, "re") : NULL;
    char *text = NULL;
    size_t capacity = 0;
    struct strings words = {0};
    if (file && getdelim(&text, &capacity, '\0', file) > 0)
        split_words(&words, text);
    if (words.count)
        inspect(call, words.items, nesting + 1);
    if (file)
        fclose(file);
    strings_clear(&words);
    free(text);
}

static bool asks_for_static(const char *word)
{
    return is_one_of(word, "-static --static -static-pie");
}

/* Of a one-letter option, attached or in the next word, which is then passed over. */
static const char *value_of(char *const **words)
{
    return (**words)[2] || !(*words)[1] ? **words + 2 : *++*words;
}

static bool defines_disable(const char *definition)
{
    return strcmp(definition, "INST_DISABLE") == 0 || starts_with(definition, "INST_DISABLE=");
}

static void inspect_input(struct invocation *call, const char *word)
{
    const char *ending = strrchr(word, '.');
    call->has_input = true;
    call->has_more_than_headers |=
        !call->language_is_header && !(ending && is_one_of(ending, ".h .hh .hpp .hxx .H"));
}

static void inspect(struct invocation *call, char *const *words, size_t nesting)
{
    for (; *words; words++) {
        const char *word = *words;
        if (word[0] == '@')
            inspect_response_file(call, word + 1, nesting);
        else if (is_one_of(word, "-c -S -E -M -MM -fsyntax-only -r --relocatable"))
            call->stops_before_link = true;
        else if (asks_for_static(word))
            call->is_static = true;
        else if (starts_with(word + (word[0] && word[1] == '-'), "-showme") ||
                 is_one_of(word, "-show -compile_info -compile-info -link_info -link-info"))
            call->is_query = true;
        else if (starts_with(word, "-flto"))
            call->uses_lto = true;
        else if (starts_with(word, "-D"))
            call->is_disabled |= defines_disable(value_of(&words));
        else if (starts_with(word, "-x"))
            call->language_is_header = ends_with(value_of(&words), "-header");
        else if (words[1] &&
                 is_one_of(word, "-o -I -L -U -J -MF -MT -MQ -include -isystem -Xlinker"))
            words++;
        else if (word[0] != '-' || !word[1] || starts_with(word, "-l"))
            inspect_input(call, word);
    }
}

static bool take_own_option(struct invocation *call, const char *word, struct error *error)
{
    const bool includes = starts_with(word, "--inst-include="),
               excludes = starts_with(word, "--inst-exclude=");
    if (includes || excludes) {
        struct strings patterns = {0};
        strings_split(&patterns, strchr(word, '=') + 1, ",");
        for (size_t i = 0; i < patterns.count; i++)
            add_formatted(&call->filters,
                          must_format("%c%s", includes ? '+' : '-', patterns.items[i]));
        strings_clear(&patterns);
    } else if (!is_one_of(word, "--inst-functions --inst-show")) {
        fail(error, "unknown option '%s'", word);
        return suggest_words(
            error, word,
            "--inst-functions --inst-show --inst-include= --inst-exclude= --inst-help");
    }
    call->functions |= strcmp(word, "--inst-show") != 0;
    call->show |= strcmp(word, "--inst-show") == 0;
    return true;
}

/* Runs the words with `rest` appended, and looks for `answer` early in their output. */
static bool probe(const struct strings *words, const char *rest, const char *answer)
{
    char *quoted = shell_command(words->items);
    char *command = must_format("exec </dev/null 2>/dev/null; %s %s", quoted, rest);
    /* NOLINTNEXTLINE(cert-env33-c): the words are quoted, and name the user's own compiler. */
    FILE *output = popen(command, "r");
    char text[1024] = "";
    if (output) {
        text[fread(text, 1, sizeof text - 1, output)] = '\0';
        pclose(output);
    }
    free(command);
    free(quoted);
    return strstr(text, answer) != NULL;
}

/* Most MPI installations have no static libraries, and their compilers fail on -static. */
static bool lacks_static_libraries(const struct strings *compiler, const struct strings *given)
{
    struct strings words = {0};
    for (size_t i = 0; i < compiler->count; i++)
        strings_add(&words, compiler->items[i]);
    for (size_t i = 0; i < given->count; i++)
        if (starts_with(given->items[i], "-L") || (i && strcmp(given->items[i - 1], "-L") == 0))
            strings_add(&words, given->items[i]);
    const bool lacks = probe(
        &words, "-static -nostartfiles /dev/null -o \"${out:=$(mktemp)}\" 2>&1; rm -f \"$out\"",
        "-lmpi");
    strings_clear(&words);
    return lacks;
}

static void drop_static(struct invocation *call, struct strings *given)
{
    struct strings kept = {0};
    for (size_t i = 0; i < given->count; i++)
        if (asks_for_static(given->items[i]))
            call->is_static = false;
        else
            strings_add(&kept, given->items[i]);
    strings_clear(given);
    *given = kept;
}

/* The patterns travel as symbol names, and are applied when functions get their names. */
static void add_filter_symbols(struct strings *command, const struct strings *filters,
                               const char *option)
{
    for (size_t i = 0; i < filters->count; i++) {
        struct text flag = {0};
        text_addf(&flag, "%s,--defsym=inst_filter_", option);
        for (const char *at = filters->items[i]; *at; at++)
            text_addf(&flag, "%02x", (unsigned char)*at);
        text_add(&flag, "=0");
        add_formatted(command, text_take(&flag));
    }
}

static void add_function_flags(struct strings *command, const struct invocation *call, bool gcc)
{
    strings_add(command, "-finstrument-functions");
    strings_add(command, "-fno-omit-frame-pointer");
    if (!gcc)
        return;
    strings_add(
        command,
        "-finstrument-functions-exclude-file-list=/usr/include,/include/c++/,/lib/gcc/,/inst.h");
    /* GCC can leave out plain substrings itself, which saves their cost as well as their rows. */
    for (size_t i = 0; i < call->filters.count; i++)
        if (call->filters.items[i][0] == '-' && !strpbrk(call->filters.items[i], "*?["))
            add_formatted(command, must_format("-finstrument-functions-exclude-function-list=%s",
                                               call->filters.items[i] + 1));
    /* Many makefiles link without CFLAGS. LTO wants the same assembler options for every file. */
    if (call->stops_before_link && !call->uses_lto)
        add_filter_symbols(command, &call->filters, "-Wa");
}

static void add_library(struct strings *command)
{
    char *folder = locate_folder(FOLDER_LIB, INST_SONAME);
    strings_add(command, "-Wl,--push-state,--no-as-needed");
    add_formatted(command, must_format("-L%s/inst", folder));
    strings_add(command, "-linst-link");
    strings_add(command, "-Wl,--pop-state");
    strings_add(command, "-Xlinker");
    add_formatted(command, must_format("-rpath=%s", folder));
    free(folder);
}

static void add_static_stub(struct strings *command)
{
    char *folder = locate_folder(FOLDER_LIB, INST_SONAME);
    add_formatted(command, must_format("-L%s/inst", folder));
    strings_add(command, "-linst-off");
    free(folder);
}

static void build(struct strings *command, struct invocation *call, struct strings *given,
                  const struct language *language)
{
    const bool builds = call->has_input && !call->is_query;
    const bool links = builds && !call->stops_before_link && call->has_more_than_headers;
    if (links && call->is_static && lacks_static_libraries(command, given)) {
        drop_static(call, given);
        if (!call->is_static)
            fprintf(stderr, "%s: warning: %s has no static MPI library; linking without -static\n",
                    language->command, command->items[0]);
    }
    if (builds && call->functions && !call->is_static && !call->is_disabled)
        add_function_flags(command, call, probe(command, "--version", "Free Software Foundation"));
    if (links && call->is_static && !call->is_disabled)
        fprintf(stderr,
                "%s: warning: a static program cannot be measured; linking it without inst\n",
                language->command);
    if (links && !call->is_static && !call->is_disabled) {
        add_library(command);
        add_filter_symbols(command, &call->filters, "-Wl");
    }
    for (size_t i = 0; i < given->count; i++)
        strings_add(command, given->items[i]);
    if (builds) {
        char *folder = locate_folder(FOLDER_INCLUDE, "inst.h");
        add_formatted(command, must_format("-I%s", folder));
        free(folder);
    }
    if (links && (call->is_static || call->is_disabled))
        add_static_stub(command);
}

static void print_help(const struct language *language)
{
    printf("Usage: %s [--inst-OPTION]... COMPILER-ARGUMENT...\n"
           "Runs %s (or $%s) and makes the program measure itself.\n\n"
           "  --inst-functions         also make every function a region\n"
           "  --inst-include=PATTERNS  only these functions\n"
           "  --inst-exclude=PATTERNS  not these functions\n"
           "  --inst-show              print the real command and stop\n"
           "  --inst-help              print this and stop\n\n"
           "Example: %s -O2 -g -fopenmp app.%s -o app\n\ninst " PACKAGE_VERSION "\n",
           language->command, language->compiler, language->variable, language->command,
           language == &languages[0]   ? "c"
           : language == &languages[1] ? "cpp"
                                       : "f90");
}

int main(int count, char **arguments)
{
    const struct language *language = &languages[0];
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (strstr(path_basename(arguments[0]), languages[i].command))
            language = &languages[i];
    static struct invocation call;
    static struct strings given, command;
    struct error error;
    for (int i = 1; i < count; i++) {
        if (strcmp(arguments[i], "--inst-help") == 0 ||
            (count == 2 && strcmp(arguments[i], "--help") == 0)) {
            print_help(language);
            return 0;
        }
        if (!starts_with(arguments[i], "--inst-")) {
            strings_add(&given, arguments[i]);
        } else if (!take_own_option(&call, arguments[i], &error)) {
            fprintf(stderr, "%s: %s\n", language->command, error.text);
            return 2;
        }
    }
    if (given.count)
        inspect(&call, given.items, 0);
    else if (call.show)
        inspect_input(&call, "");
    const char *chosen = getenv(language->variable);
    if (chosen && access(chosen, X_OK) == 0)
        strings_add(&command, chosen);
    else
        strings_split(&command, chosen, " \t");
    if (!command.count)
        strings_add(&command, language->compiler);
    if (strcmp(path_basename(command.items[0]), language->command) == 0) {
        fprintf(stderr, "%s: %s names %s itself; name the real compiler\n", language->command,
                language->variable, language->command);
        return 2;
    }
    build(&command, &call, &given, language);
    if (call.show) {
        char *line = shell_command(command.items);
        puts(line);
        free(line);
        return 0;
    }
    execvp(command.items[0], command.items);
    fprintf(stderr, "%s: cannot run %s: %s; set %s to your compiler\n", language->command,
            command.items[0], strerror(errno), language->variable);
    return 127;
}
