#include "tools/commands/import/bare_list.h"

#include "tools/commands/import/cells.h"
#include "tools/commands/import/numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool bare_list_read(struct listing *listing, const char *text, struct error *error)
{
    text += strspn(text, "\"|,; \t");
    char *event = must_strndup(text, strcspn(text, " \t,;|\""));
    const char *rest = text + strlen(event);
    const bool is_comma_separated = rest[strspn(rest, "\"")] == ',';
    if (ends_with(event, ":") || ends_with(event, "="))
        event[strlen(event) - 1] = '\0';
    rest += strspn(rest, " \t,;:=|\"");
    const size_t length = count_length(rest);
    /* Its thousands separator is also what stands between the columns. */
    const bool runs_together =
        (is_comma_separated && rest[-1] != '"' && memchr(rest, ',', length)) ||
        (memchr(rest, ' ', length) && rest[length] == ' ' &&
         isdigit((unsigned char)rest[length + 1]));
    const bool has_count = length && (!rest[length] || strchr(" \t;|\"", rest[length]) ||
                                      (is_comma_separated && rest[length] == ','));
    const bool is_event = listing_may_be_event(listing, event);
    const char *after = rest + length + strspn(rest + length, " ");
    bool ok = true;
    if (has_count && is_event && *after &&
        is_one_of(after, "k K M G m million billion thousand %")) {
        ok = fail(error, "write the count of %s in full, without '%s'", event, after);
    } else if (has_count && is_event && runs_together) {
        ok = fail(error,
                  "'%.60s' could be one count or several; write the count without separators, or "
                  "add a header",
                  rest);
    } else if (has_count && is_event) {
        char *count = must_strndup(rest, length);
        listing_add(listing, event, count, is_one_of(after, "msec ns") ? after : "");
        free(count);
    } else if (is_event && listing->count &&
               (isdigit((unsigned char)*rest) || !strchr(rest, ' ')) && !strstr(event, "://")) {
        ok = fail(error, "expected a count after %.60s, not '%.60s'", event, rest);
    } else if ((has_count && listing->count && !is_totals_label(event)) ||
               (is_count(event) && text[strlen(event)] && strchr(",;|", text[strlen(event)]))) {
        strings_add(&listing->skipped, text);
    }
    free(event);
    return ok;
}
