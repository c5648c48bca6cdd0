#include "wrappers/mpi/functions.h"

struct mpi_function mpi_functions[FUNCTION_COUNT] = {
#define CALL(Name, lower, arguments, its_role, its_pattern, its_rule)                              \
    {.name = "MPI_" #Name,                                                                         \
     .number = FUNCTION_##Name,                                                                    \
     .role = ROLE_##its_role,                                                                      \
     .pattern = PATTERN_##its_pattern,                                                             \
     .rule = RULE_##its_rule},
#include "wrappers/mpi/calls.def"
#undef CALL
};

void functions_prepare(void)
{
    static const char *const letters[FUNCTION_COUNT] = {
#define CALL(Name, lower, arguments, role, pattern, rule) arguments,
#include "wrappers/mpi/calls.def"
    };
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        mpi_functions[i] = function_with(mpi_functions[i], letters[i]);
        for (const char *letter = letters[i]; *letter; letter++)
            if (*letter == '$')
                mpi_functions[i].strings++;
    }
}
