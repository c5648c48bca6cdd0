#include "tools/support/function_names.h"

#include "support/text.h"

#include <string.h>

char *without_parameters(const char *name)
{
    struct text out = {0};
    for (size_t depth = 0; *name; name++) {
        if (depth == 0 && starts_with(name, "(anonymous namespace)::"))
            name += strlen("(anonymous namespace)::") - 1;
        else if (*name == '(')
            depth++;
        else if (*name == ')' && depth)
            depth--;
        else if (depth == 0)
            text_add_bytes(&out, name, 1);
    }
    return text_take(&out);
}
