#include "support/raw_event.h"

#include "support/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Fields of the event-select register, which Intel and AMD lay out alike. */
static const struct {
    const char *prefix;
    uint32_t shift;
    uint64_t most;
} fields[] = {{":c=", 24, 255}, {":e=", 18, 1}, {":i=", 23, 1}, {":t=", 21, 1}};

static bool set_field(struct raw_event *event, const char *modifier, uint64_t value)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (!starts_with(modifier, fields[i].prefix))
            continue;
        event->config &= ~(fields[i].most << fields[i].shift);
        event->config |= (value & fields[i].most) << fields[i].shift;
        return value <= fields[i].most;
    }
    return false;
}

bool raw_event_modify(struct raw_event *event, const char *modifiers)
{
    bool names_user = false;
    for (const char *at = modifiers; *at && *at != ' ';) {
        const char *equals = strchr(at, '=');
        char *end;
        if (!equals || !isdigit((unsigned char)equals[1]))
            return false;
        const uint64_t value = strtoull(equals + 1, &end, 0);
        if (starts_with(at, ":config1=")) {
            event->extra = value;
        } else if (starts_with(at, ":k=")) {
            event->counts_kernel = value;
        } else if (starts_with(at, ":u=")) {
            event->skips_user = !value;
            names_user = true;
        } else if (!set_field(event, at, value)) {
            return false;
        }
        at = end;
    }
    /* As in libpfm and perf, naming only the kernel's mode leaves the user's out. */
    event->skips_user |= event->counts_kernel && !names_user;
    return true;
}

bool raw_event_parse(const char *text, struct raw_event *event)
{
    *event = (struct raw_event){0};
    if (text[0] != 'r' || !isxdigit((unsigned char)text[1]))
        return false;
    char *end;
    event->config = strtoull(text + 1, &end, 16);
    if (!event->config || !raw_event_modify(event, end))
        return false;
    const char *space = strchr(end, ' ');
    event->name = space ? space + 1 : NULL;
    return true;
}

char *raw_event_write(const struct raw_event *event, const char *name)
{
    struct text out = {0};
    text_addf(&out, "r%04" PRIx64, event->config);
    if (event->extra)
        text_addf(&out, ":config1=%#" PRIx64, event->extra);
    if (event->counts_kernel || event->skips_user)
        text_addf(&out, ":k=%d:u=%d", event->counts_kernel, !event->skips_user);
    if (name)
        text_addf(&out, " %s", name);
    return text_take(&out);
}
