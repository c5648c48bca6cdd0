#include "wrappers/mpi/functions.h"

#include <string.h>

struct mpi_function mpi_functions[FUNCTION_COUNT] = {
#define CALL(Name, lower, arguments, its_role, its_pattern, its_rule)                              \
    {.name = "MPI_" #Name,                                                                         \
     .letters = (arguments),                                                                       \
     .role = ROLE_##its_role,                                                                      \
     .pattern = PATTERN_##its_pattern,                                                             \
     .rule = RULE_##its_rule},
#include "wrappers/mpi/calls.def"
};

void functions_prepare(void)
{
    static const char letters[] = ARGUMENT_LETTERS;
    _Static_assert(sizeof letters == ARGUMENT_COUNT + 1, "each argument has a letter");
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        struct mpi_function *function = &mpi_functions[i];
        for (; function->letters[function->words]; function->words++) {
            const char *known = strchr(letters, function->letters[function->words]);
            if (function->letters[function->words] == '$')
                function->strings++;
            if (!known)
                continue;
            function->positions[known - letters] = function->words;
            function->present |= UINT32_C(1) << (known - letters);
        }
    }
}
