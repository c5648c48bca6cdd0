/* Seeded property tests of the definition language. */
#include "metrics/evaluator.h"
#include "tests/unit/suites.h"

#include <CUnit/CUnit.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 2000, DEEPEST = 4 };

static const char preamble[] = "A = architecture(\"any\"); M = metric(\"X\"); M.formula = ";
static unsigned seed;

static size_t pick(size_t count)
{
    return (size_t)rand_r(&seed) % count;
}

static bool every_model(void *context, const void *row, size_t model)
{
    (void)context, (void)row, (void)model;
    return true;
}

static struct value seven(void *context, const void *row, size_t model, size_t event)
{
    (void)context, (void)row, (void)model, (void)event;
    return value_exact(7);
}

/* Without the shipped files, which would take most of the time. NULL if the text is refused. */
static struct definitions *load(const char *formula, struct error *error)
{
    struct definitions *definitions = must_alloc(1, sizeof *definitions);
    char *text = must_format("%s%s", preamble, formula);
    const bool ok =
        definitions_load(definitions, "test", text, error) && definitions_link(definitions, error);
    free(text);
    if (ok)
        return definitions;
    definitions_destroy(definitions);
    return NULL;
}

/* NaN stands for unavailable. */
static double evaluate(const struct definitions *definitions)
{
    const struct strings constants = {0};
    const struct model model = {.arch = ANY_ARCH, .constants = &constants};
    const struct row_source source = {.has_model = every_model, .event = seven};
    struct evaluator *evaluator = evaluator_create(definitions, &model, 1, &source, &model);
    evaluator_set_row(evaluator, &model);
    const struct value value = evaluator_metric(evaluator, &definitions->metrics[0]);
    CU_ASSERT(value.quality == QUALITY_UNAVAILABLE ? value.note != NULL : isfinite(value.number));
    evaluator_destroy(evaluator);
    return value.quality == QUALITY_UNAVAILABLE ? NAN : value.number;
}

/* Writes a fully bracketed formula, and works out its value without the code under test. */
static double generate(struct text *out, size_t depth)
{
    static const char *const shapes[] = {
        "(%s + %s)",   "(%s - %s)",   "(%s * %s)",         "(%s / %s)",       "(%s < %s)",
        "(%s == %s)",  "min(%s, %s)", "max(%s, %s)",       "((-%s) * %s)",    "((not %s) + %s)",
        "(%s and %s)", "(%s or %s)",  "(%s if %s else 3)", "first_of(%s, %s)"};
    if (depth == 0 || pick(5) == 0) {
        const double number = (double)pick(8);
        text_addf(out, number == 7 ? "event(\"e%g\")" : "%g", number);
        return number;
    }
    struct text left = {0}, right = {0};
    const double a = generate(&left, depth - 1), b = generate(&right, depth - 1);
    const size_t shape = pick(COUNT_OF(shapes));
    text_addf(out, shapes[shape], left.data, right.data);
    free(left.data);
    free(right.data);
    const double strict[] = {a + b,      a - b,      a * b,  b != 0 ? a / b : NAN, a < b, a == b,
                             fmin(a, b), fmax(a, b), -a * b, (a == 0) + b};
    if (shape < COUNT_OF(strict))
        return isnan(a) || isnan(b) ? NAN : strict[shape];
    const double truth = isnan(a) || isnan(b) ? NAN : (double)(b != 0);
    const double lazy[] = {a == 0 ? 0 : truth, !isnan(a) && a != 0 ? 1 : truth,
                           isnan(b) ? NAN
                           : b != 0 ? a
                                    : 3,
                           isnan(a) ? b : a};
    return lazy[shape - COUNT_OF(strict)];
}

/* Checks the formula's value, and returns it as printed. */
static char *check(const char *formula, double expected)
{
    struct error error;
    struct text printed = {0};
    struct definitions *definitions = load(formula, &error);
    const double value = definitions ? evaluate(definitions) : INFINITY;
    if (value != expected && !(isnan(value) && isnan(expected))) {
        fprintf(stderr, "%s gave %g, not %g\n", formula, value, expected);
        CU_FAIL("wrong value");
    }
    if (definitions)
        expr_print(arch_table_at(&definitions->metrics[0].formula, ANY_ARCH), &printed);
    definitions_destroy(definitions);
    return text_take(&printed);
}

static void values_survive_printing(void)
{
    seed = 1;
    for (size_t round = 0; round < ROUNDS; round++) {
        struct text formula = {0};
        const double expected = generate(&formula, DEEPEST);
        char *once = check(formula.data, expected), *twice = check(once, expected);
        CU_ASSERT_STRING_EQUAL(once, twice);
        free(twice);
        free(once);
        free(formula.data);
    }
}

static void damaged_text_loads_or_gives_its_place(void)
{
    static const char noise[] = "()[]{},.=+-*/\"'\\#;\n\t e1\xe2\x80";
    seed = 2;
    for (size_t round = 0; round < ROUNDS; round++) {
        struct text formula = {0};
        struct error error;
        generate(&formula, DEEPEST);
        /* The last of `noise` is the 0 that cuts the text short. */
        for (size_t hits = 1 + pick(3); hits; hits--)
            formula.data[pick(formula.length)] = noise[pick(sizeof noise)];
        struct definitions *definitions = load(formula.data, &error);
        if (definitions) {
            evaluate(definitions);
        } else {
            char *end = error.text + strlen("test");
            CU_ASSERT(starts_with(error.text, "test:") && strtoul(end + 1, &end, 10) > 0 &&
                      *end == ':' && strtoul(end + 1, &end, 10) > 0 && *end == ':');
        }
        definitions_destroy(definitions);
        free(formula.data);
    }
}

/* Every event is 100, with the standard error that the context points to. */
static struct value hundred(void *context, const void *row, size_t model, size_t event)
{
    (void)row, (void)model, (void)event;
    return (struct value){.number = 100,
                          .error = *(const double *)context,
                          .coverage = 0.5,
                          .quality = QUALITY_ESTIMATED};
}

static double error_of(const char *formula, double event_error)
{
    struct error error;
    struct definitions *definitions = load(formula, &error);
    if (!definitions)
        return INFINITY;
    const struct strings constants = {0};
    const struct model model = {.arch = ANY_ARCH, .constants = &constants};
    const struct row_source source = {
        .context = &event_error, .has_model = every_model, .event = hundred};
    struct evaluator *evaluator = evaluator_create(definitions, &model, 1, &source, &model);
    const struct value value = evaluator_metric(evaluator, &definitions->metrics[0]);
    evaluator_destroy(evaluator);
    definitions_destroy(definitions);
    return value.error;
}

#define A "event(\"a\")"
#define B "event(\"b\")"

static void errors_pass_through_formulas(void)
{
    const struct {
        const char *formula;
        double error;
    } cases[] = {
        {A " + " B, 10 * M_SQRT2},
        {A " - " B, 10 * M_SQRT2},
        {A " * " B, 1000 * M_SQRT2},
        {A " / " B, 10 * M_SQRT2 / 80},
        {"1 / (" A " - 110)", 1},
        {"mean(" A ", " B ")", 5 * M_SQRT2},
        {"min(" A ", 100)", 10},
        {"max(" A ", 500)", 0},
        {"abs(" A " - 105)", 10},
        {"sqrt(" A ")", 10 - sqrt(90)},
        {"sqrt(104 - " A ")", sqrt(14) - 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CU_ASSERT_DOUBLE_EQUAL(error_of(cases[i].formula, 10), cases[i].error, 1e-9);
        CU_ASSERT(error_of(cases[i].formula, 0) == 0);
        CU_ASSERT(isnan(error_of(cases[i].formula, NAN)));
    }
}

/* Linking skips this check unless a user's file is there, so an empty one is added. */
static void shipped_files_have_no_cycle(void)
{
    struct error error;
    struct definitions *definitions = definitions_create(&error);
    CU_ASSERT(definitions && definitions_load(definitions, "empty", "", &error) &&
              definitions_link(definitions, &error));
    definitions_destroy(definitions);
}

void add_language_tests(void)
{
    CU_pSuite suite = CU_add_suite("language", NULL, NULL);
    CU_ADD_TEST(suite, values_survive_printing);
    CU_ADD_TEST(suite, damaged_text_loads_or_gives_its_place);
    CU_ADD_TEST(suite, errors_pass_through_formulas);
    CU_ADD_TEST(suite, shipped_files_have_no_cycle);
}
