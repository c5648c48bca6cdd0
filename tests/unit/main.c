#include "tests/unit/suites.h"

int main(void)
{
    CU_initialize_registry();
    add_accounting_tests();
    add_cause_tests();
    add_comparison_tests();
    add_estimator_tests();
    add_journal_tests();
    add_language_tests();
    add_pace_tests();
    add_planner_tests();
    add_waiting_tests();
    CU_basic_run_tests();
    const unsigned failed = CU_get_number_of_tests_failed();
    printf("\n%u of %u tests: %u failed\n", CU_get_number_of_tests_run(),
           CU_get_registry()->uiNumberOfTests, failed);
    CU_cleanup_registry();
    return failed > 0;
}
