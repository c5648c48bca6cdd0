#include "tools/views/format.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

enum { NARROWEST = 80, WIDEST = 140 };

struct page page_for(FILE *stream)
{
    struct winsize size = {0};
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    /* Open MPI gives ranks a terminal of its own, even when the job's output is a file. */
    const bool is_terminal = isatty(fileno(stream)) && !getenv("OMPI_COMM_WORLD_RANK");
    if (is_terminal)
        ioctl(fileno(stream), TIOCGWINSZ, &size);
    return (struct page){stream,
                         size.ws_col < NARROWEST ? NARROWEST
                         : size.ws_col > WIDEST  ? WIDEST
                                                 : size.ws_col,
                         is_terminal && !(no_colour && *no_colour) &&
                             !(terminal && strcmp(terminal, "dumb") == 0),
                         {0}};
}

void page_style(const struct page *page, enum style style)
{
    static const char *const codes[] = {"\033[0m", "\033[1m", "\033[1;31m", "\033[2m"};
    if (page->has_colour)
        fputs(codes[style], page->stream);
}

void print_heading(const struct page *page, const char *heading)
{
    fputc('\n', page->stream);
    page_style(page, STYLE_BOLD);
    print_wrapped(page, 0, 2, "%s", heading);
    page_style(page, STYLE_PLAIN);
}

/* The length in bytes of the next character, or 0 if it is not valid UTF-8. */
static size_t decode(const char *text, wchar_t *character)
{
    const size_t length = mbrtowc(character, text, strnlen(text, 4), &(mbstate_t){0});
    return length <= 4 && *character <= 0x10ffff ? length : 0;
}

static bool is_control(wchar_t character)
{
    const bool reorders_text = (character >= 0x202a && character <= 0x202e) ||
                               (character >= 0x2066 && character <= 0x2069);
    return character < ' ' || (character >= 0x7f && character < 0xa0) || reorders_text;
}

static char *escaped(const char *text, bool controls_too)
{
    struct text out = {0};
    for (size_t length; *text; text += length) {
        wchar_t character = (unsigned char)*text;
        length = character < 0x80 ? 1 : decode(text, &character);
        if (length && !(controls_too && is_control(character))) {
            text_add_bytes(&out, text, length);
        } else {
            text_addf(&out, "\\x%02x", (unsigned char)*text);
            length = 1;
        }
    }
    return text_take(&out);
}

char *valid_utf8(const char *text)
{
    return escaped(text, false);
}

char *printable(const char *text)
{
    return escaped(text, true);
}

/* How many bytes of the text fit into `*columns`, which gets the columns that they take. */
static size_t fitting(const char *text, size_t *columns)
{
    size_t bytes = 0, used = 0;
    for (wchar_t character; text[bytes];) {
        const size_t length = decode(text + bytes, &character);
        const size_t width = length && wcwidth(character) >= 0 ? (size_t)wcwidth(character) : 1;
        if (used + width > *columns)
            break;
        used += width;
        bytes += length ? length : 1;
    }
    *columns = used;
    return bytes;
}

size_t display_width(const char *text)
{
    size_t columns = SIZE_MAX / 2;
    fitting(text, &columns);
    return columns;
}

void print_wrapped(const struct page *page, size_t first, size_t later, const char *format, ...)
{
    char *raw = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int written = vasprintf(&raw, format, arguments);
    va_end(arguments);
    char *text = printable(written < 0 ? "" : raw);
    size_t indent = first < page->width / 2 ? first : page->width / 2;
    for (const char *at = text; *at; indent = later < page->width / 2 ? later : page->width / 2) {
        size_t columns = page->width - indent, length = fitting(at, &columns), whole_words = length;
        while (at[length] && whole_words && at[whole_words] != ' ')
            whole_words--;
        length = whole_words ? whole_words : length;
        size_t visible = length;
        while (visible && at[visible - 1] == ' ')
            visible--;
        fprintf(page->stream, "%*s%.*s\n", (int)indent, "", (int)visible, at);
        at += length + strspn(at + length, " ");
    }
    free(text);
    free(written < 0 ? NULL : raw);
}

/* Of function@file:line, the file is the first to go. */
char *fitted_text(const char *text, size_t width)
{
    char *safe = printable(text), *file = strrchr(safe, '@'), *line = strrchr(safe, ':');
    size_t used = display_width(safe), tail_width = width / 2;
    if (used <= width)
        return safe;
    if (file && line > file && used - display_width(file) + 3 + display_width(line) <= width) {
        tail_width = display_width(line);
    } else if (file && line > file) {
        memmove(file, line, strlen(line) + 1);
        if ((used = display_width(safe)) <= width)
            return safe;
    }
    size_t head = width - 2 - tail_width, skipped = used - tail_width + (used != strlen(safe));
    const size_t head_bytes = fitting(safe, &head);
    char *fitted = must_format("%.*s..%s", (int)head_bytes, safe, safe + fitting(safe, &skipped));
    free(safe);
    return fitted;
}

void print_fitted(const struct page *page, const char *text, size_t width)
{
    char *fitted = fitted_text(text, width);
    const size_t used = display_width(fitted);
    fprintf(page->stream, "%s%*s", fitted, (int)(used < width ? width - used : 0), "");
    free(fitted);
}

void print_row_label(const struct page *page, const char *text, size_t width, bool wraps)
{
    char *safe = printable(text);
    const size_t needed = display_width(safe);
    free(safe);
    if (wraps && needed > width) {
        print_fitted(page, text, needed < page->width ? needed : page->width);
        fputc('\n', page->stream);
        text = "";
    }
    print_fitted(page, text, width);
}
