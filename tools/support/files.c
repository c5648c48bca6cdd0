#include "tools/support/files.h"

#include "tools/support/draft.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool read_all(FILE *file, struct text *text)
{
    char block[65536];
    for (size_t length; text->length <= (size_t)MAX_TEXT_MEGABYTES << 20 &&
                        (length = fread(block, 1, sizeof block, file));)
        text_add_bytes(text, block, length);
    return !ferror(file);
}

static void normalize(char *text)
{
    const char *at = text + (starts_with(text, "\xef\xbb\xbf") ? 3 : 0);
    for (; *at; at++)
        if (at[0] != '\r' || at[1] != '\n')
            *text++ = (char)(*at == '\r' || *at == '\f' ? '\n' : *at);
    *text = '\0';
}

char *read_text_file(const char *path, struct error *error)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    struct text content = {0};
    bool ok = (file && read_all(file, &content)) || fail(error, "%s: %s", path, strerror(errno));
    if (file && file != stdin)
        fclose(file);
    const size_t length = content.length;
    char *text = text_take(&content);
    if (ok && length > (size_t)MAX_TEXT_MEGABYTES << 20)
        ok = fail(error, "%s is larger than the limit of %d MB", path, MAX_TEXT_MEGABYTES);
    if (ok && strlen(text) != length)
        ok = fail(error,
                  "%s is not UTF-8 text; if it is UTF-16 or a workbook, save it as UTF-8 text",
                  path);
    if (!ok) {
        free(text);
        return NULL;
    }
    normalize(text);
    return text;
}

char *next_line(char **rest)
{
    return *rest && **rest ? strsep(rest, "\n") : NULL;
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    *output = (struct output){stdout, path, NULL};
    if (!path || strcmp(path, "-") == 0)
        return true;
    struct stat status;
    /* A device, pipe or link must be written through, not replaced. */
    if (lstat(path, &status) != 0 || S_ISREG(status.st_mode))
        output->temporary = draft_path(path);
    output->stream = fopen(output->temporary ? output->temporary : path, "we");
    if (output->stream)
        return true;
    free(output->temporary);
    return fail(error, "cannot write %s: %s", path, strerror(errno));
}

bool output_close(struct output *output, bool keep, struct error *error)
{
    if (output->stream == stdout)
        return true;
    bool ok = !ferror(output->stream);
    ok &= fclose(output->stream) == 0;
    if (ok && keep && output->temporary)
        ok = rename(output->temporary, output->path) == 0;
    if (!ok)
        fail(error, "cannot write %s: %s", output->path, strerror(errno));
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    return ok;
}

bool same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static char *if_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0
               ? realpath(path, NULL)
               : NULL;
}

char *find_program(const char *name)
{
    if (strchr(name, '/'))
        return if_program(name);
    struct strings folders = {0};
    char *found = NULL;
    strings_split(&folders, getenv("PATH"), ":");
    for (size_t i = 0; i < folders.count && !found; i++) {
        char *path = must_format("%s/%s", folders.items[i], name);
        found = if_program(path);
        free(path);
    }
    strings_clear(&folders);
    return found;
}

int run_program(char *const *words, int input, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input >= 0)
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (output >= 0)
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t pid;
    int status = 0;
    const bool ran = posix_spawnp(&pid, words[0], &actions, NULL, words, environ) == 0 &&
                     waitpid(pid, &status, 0) == pid;
    posix_spawn_file_actions_destroy(&actions);
    return !ran ? 127 : WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

char *program_output(char *const *words, int input)
{
    FILE *capture = tmpfile();
    struct text text = {0};
    const bool ok = capture && run_program(words, input, fileno(capture)) == 0 &&
                    fseek(capture, 0, SEEK_SET) == 0 && read_all(capture, &text);
    if (capture)
        fclose(capture);
    if (ok)
        return text_take(&text);
    free(text.data);
    return NULL;
}
