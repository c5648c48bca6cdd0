#include "support/text.h"

#include <ctype.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void reserve(struct text *text, size_t extra)
{
    if (text->data && text->length + extra < text->capacity)
        return;
    text->capacity = 2 * (text->length + extra) + 32;
    text->data = must_realloc(text->data, text->capacity, 1);
}

void text_add_bytes(struct text *text, const char *bytes, size_t length)
{
    reserve(text, length);
    memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_addf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    reserve(text, length);
    va_start(arguments, format);
    vsnprintf(text->data + text->length, length + 1, format, arguments);
    va_end(arguments);
    text->length += length;
}

char *text_take(struct text *text)
{
    char *string = text->data ? text->data : must_strdup("");
    *text = (struct text){0};
    return string;
}

void strings_add(struct strings *list, const char *string)
{
    size_t slots = list->count + 1;
    if (!list->items)
        list->items = must_alloc(1, sizeof(char *));
    *APPEND(list->items, slots) = NULL;
    list->items[list->count++] = must_strdup(string);
}

size_t strings_find(const struct strings *list, const char *string)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], string) == 0)
            return i;
    return NO_INDEX;
}

size_t strings_add_once(struct strings *list, const char *string)
{
    const size_t found = strings_find(list, string);
    if (found != NO_INDEX)
        return found;
    strings_add(list, string);
    return list->count - 1;
}

static void add_piece(struct strings *list, const char *start, size_t length)
{
    char *piece = must_strndup(start, length);
    if (*trim(piece))
        strings_add(list, piece);
    free(piece);
}

void strings_split(struct strings *list, const char *text, const char *separators)
{
    while (text && *text) {
        const size_t length = strcspn(text, separators);
        add_piece(list, text, length);
        text += length + (text[length] != '\0');
    }
}

void strings_split_events(struct strings *list, const char *text)
{
    while (text && *text) {
        size_t length = 0;
        for (bool inside = false; text[length] && (inside || text[length] != ','); length++)
            inside ^= text[length] == '/';
        add_piece(list, text, length);
        text += length + (text[length] != '\0');
    }
}

char *strings_join(const struct strings *list, const char *separator)
{
    struct text joined = {0};
    for (size_t i = 0; i < list->count; i++)
        text_addf(&joined, "%s%s", i ? separator : "", list->items[i]);
    return text_take(&joined);
}

void strings_clear(struct strings *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strings){0};
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool is_one_of(const char *word, const char *words)
{
    while (*words) {
        const size_t length = strcspn(words, " ");
        if (length == strlen(word) && strncmp(word, words, length) == 0)
            return true;
        words += length + (words[length] != '\0');
    }
    return false;
}

char *trim(char *text)
{
    const char *start = text;
    while (isspace((unsigned char)*start))
        start++;
    size_t length = strlen(start);
    while (length && isspace((unsigned char)start[length - 1]))
        length--;
    memmove(text, start, length);
    text[length] = '\0';
    return text;
}

double strtod_plain(const char *text, char **end)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return strtod(text, end);
    const double number = strtod_l(text, end, plain);
    freelocale(plain);
    return number;
}

const char *path_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *shell_quote(const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    if (*word && word[strspn(word, plain)] == '\0')
        return must_strdup(word);
    struct text quoted = {0};
    text_add(&quoted, "'");
    for (; *word; word++) {
        if (*word == '\'')
            text_add(&quoted, "'\\''");
        else
            text_add_bytes(&quoted, word, 1);
    }
    text_add(&quoted, "'");
    return text_take(&quoted);
}

char *shell_command(char *const *words)
{
    struct text line = {0};
    for (size_t i = 0; words && words[i]; i++) {
        char *quoted = shell_quote(words[i]);
        text_addf(&line, "%s%s", i ? " " : "", quoted);
        free(quoted);
    }
    return text_take(&line);
}

static char *read_line_starting(const char *path, const char *prefix)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *line = NULL;
    size_t capacity = 0;
    bool found = false;
    while (!found && getline(&line, &capacity, file) >= 0)
        found = starts_with(line, prefix);
    fclose(file);
    if (found)
        return trim(line);
    free(line);
    return NULL;
}

char *read_first_line(const char *path)
{
    return read_line_starting(path, "");
}

char *read_labelled_line(const char *path, const char *label)
{
    char *line = read_line_starting(path, label);
    const char *colon = line ? strchr(line, ':') : NULL;
    char *value = colon ? trim(must_strdup(colon + 1)) : NULL;
    free(line);
    return value;
}
