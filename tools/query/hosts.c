#include "tools/query/hosts.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_HOSTS = 200000 };

static void expand_one(const char *name, struct strings *hosts)
{
    const char *open = strchr(name, '['), *close = open ? strchr(open, ']') : NULL;
    if (!close) {
        strings_add(hosts, name);
        return;
    }
    for (char *at = (char *)open; at < close && (*at == '[' || *at == ',');) {
        const char *start = at + 1;
        const long first = strtol(start, &at, 10);
        const int digits = (int)(at - start);
        const long last = *at == '-' ? strtol(at + 1, &at, 10) : first;
        for (long number = first; number <= last && hosts->count < MOST_HOSTS; number++) {
            char *one =
                must_format("%.*s%0*ld%s", (int)(open - name), name, digits, number, close + 1);
            expand_one(one, hosts);
            free(one);
        }
    }
}

void hosts_expand(const char *list, struct strings *hosts)
{
    while (*list) {
        size_t length = 0;
        for (bool inside = false; list[length] && (inside || list[length] != ','); length++)
            inside = list[length] == '[' || (inside && list[length] != ']');
        char *name = must_strndup(list, length);
        expand_one(name, hosts);
        free(name);
        list += length + (list[length] != '\0');
    }
}

bool summary_has_host(const struct summary *summary, const char *host)
{
    const size_t length = strcspn(host, ".");
    if (dict_find_text(&summary->node_index, host) != NO_INDEX)
        return true;
    for (size_t i = 0; i < summary->nodes.count; i++)
        if (strcspn(summary->nodes.items[i], ".") == length &&
            strncmp(summary->nodes.items[i], host, length) == 0)
            return true;
    return false;
}
