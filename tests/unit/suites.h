#ifndef INST_TESTS_UNIT_SUITES_H
#define INST_TESTS_UNIT_SUITES_H

#include <CUnit/Basic.h>

void add_accounting_tests(void);
void add_cause_tests(void);
void add_comparison_tests(void);
void add_estimator_tests(void);
void add_journal_tests(void);
void add_language_tests(void);
void add_pace_tests(void);
void add_planner_tests(void);
void add_waiting_tests(void);

#endif
