check_PROGRAMS = tests/unit/unit tests/bench/synthetic_job tests/rigs/unknown_tables

tests_unit_unit_SOURCES = tests/unit/main.c tests/unit/suites.h tests/unit/accounting.c \
  libinst/sources/usage/split.c tests/unit/causes.c tools/store/trend.c \
  tools/support/function_names.c tests/unit/comparison.c tools/query/compare/statistics.c \
  tests/unit/estimator.c \
  tests/unit/journal.c tests/unit/language.c tests/unit/pace.c tests/unit/planner.c tests/unit/simulation.c \
  tests/unit/simulation.h tests/unit/waiting.c tools/store/wait_estimate.c
tests_unit_unit_CFLAGS = $(AM_CFLAGS)
tests_unit_unit_LDADD = libinst/libcore.a $(CUNIT_LIBS) -lm -ldl

tests_bench_synthetic_job_SOURCES = tests/bench/synthetic_job.c \
  tests/bench/synthetic_mpi.c tests/bench/synthetic_mpi.h
tests_bench_synthetic_job_LDADD = $(tool_libraries)
tests_bench_synthetic_job_DEPENDENCIES = $(tool_archives)

tests_rigs_unknown_tables_SOURCES = tests/rigs/unknown_tables.c
tests_rigs_unknown_tables_LDADD = libinst/libcore.a -lm -ldl

test_environment = INST_BUILD="$(abs_builddir)" PYTHONDONTWRITEBYTECODE=1
pytest = $(test_environment) $(PYTHON) -m pytest $(PYTEST_FLAGS)

# One after the other: `all` runs a make of its own on the same archives.
test-programs: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)

check-local: $(check_PROGRAMS)
	$(pytest) $(srcdir)/tests

check-bench check-cluster check-install check-manual check-pmu: check-%: test-programs
	$(pytest) $(srcdir)/tests/$*/test_*.py

check-browser: test-programs
	$(test_environment) $(srcdir)/tests/browser/run.sh browser $(PYTHON) -m pytest \
	  -n 2 --dist loadgroup $(PYTEST_FLAGS) $(srcdir)/tests/browser/test_*.py

ENDURANCE_RUNS = 10000
check-endurance: test-programs
	ENDURANCE_RUNS=$(ENDURANCE_RUNS) $(pytest) -s $(srcdir)/tests/endurance/test_*.py

# GLIBC_TESTS may name any other tests, and give pytest's options.
GLIBC_TESTS = $(srcdir)/tests/glibc/test_*.py $(srcdir)/tests/harm -n 2
check-glibc:
	PYTHONDONTWRITEBYTECODE=1 $(srcdir)/tests/glibc/run.sh glibc $(PYTHON) -m pytest $(GLIBC_TESTS)

check-mpi: test-programs
	$(test_environment) $(srcdir)/tests/mpi/run.sh mpis $(PYTHON) -m pytest -n 2 $(srcdir)/tests/test_mpi*.py

bench: test-programs
	$(test_environment) PYTHONPATH="$(abs_srcdir)/tests" $(PYTHON) $(srcdir)/tests/bench/bench.py $(BENCH)

.PHONY: test-programs bench check-bench check-browser check-cluster check-endurance \
  check-glibc check-install check-manual check-mpi check-pmu

EXTRA_DIST += tests
dist-hook:
	cd $(distdir) && chmod -R u+w tests && rm -f tests/unit/unit tests/bench/synthetic_job \
	  tests/rigs/unknown_tables && \
	  find tests \( -name '*.o' -o -name .deps -o -name .dirstamp -o -name __pycache__ \) -prune -exec rm -rf {} +
