/* Trends, names and unwind tables, on made-up input. */
#include "support/linkage.h"
#include "support/unwind_table.h"
#include "tests/unit/suites.h"
#include "tools/store/trend.h"
#include "tools/support/function_names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { INTERVALS = 100 };

static struct slowdown slowdown_of(double (*cost)(int interval))
{
    double calls[INTERVALS], times[INTERVALS];
    for (int i = 0; i < INTERVALS; i++) {
        times[i] = 1;
        calls[i] = 12 / cost(i);
    }
    return trend_slowdown(calls, times, INTERVALS);
}

static double tripling(int interval)
{
    return interval < 40 ? 1 : 3;
}

static double passing(int interval)
{
    return interval > 30 && interval < 60 ? 6 : 1;
}

static double periodic(int interval)
{
    return interval % 10 >= 4 ? 60 : 1;
}

static double quickening(int interval)
{
    return interval < 50 ? 4 : 1;
}

static void a_slowdown_must_last(void)
{
    const struct slowdown found = slowdown_of(tripling);
    CU_ASSERT_EQUAL(found.start, 40);
    CU_ASSERT_DOUBLE_EQUAL(found.factor, 3, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(found.lost, 40, 1e-9);
    CU_ASSERT_EQUAL(slowdown_of(passing).lost, 0);
    CU_ASSERT_EQUAL(slowdown_of(periodic).lost, 0);
    CU_ASSERT_EQUAL(slowdown_of(quickening).lost, 0);
}

static void growth_must_reach_the_end(void)
{
    double leak[INTERVALS], late[INTERVALS], set_up[INTERVALS], jump[INTERVALS], moving[INTERVALS];
    for (int i = 0; i < INTERVALS; i++) {
        leak[i] = 10 + i;
        moving[i] = i == 60 ? 140 : 10 + i;
        late[i] = 10 + fmax(0, i - 49);
        set_up[i] = 10 + fmin(i, 70);
        jump[i] = i < 90 ? 10 : 500;
    }
    CU_ASSERT_DOUBLE_EQUAL(trend_growth(leak, INTERVALS), 99, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(trend_growth(late, INTERVALS), 50, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(trend_growth(moving, INTERVALS), 99, 1e-9);
    CU_ASSERT_EQUAL(trend_growth(set_up, INTERVALS), 0);
    CU_ASSERT_EQUAL(trend_growth(jump, INTERVALS), 0);
}

static void check_name(char *found, const char *expected)
{
    if (expected ? !found || strcmp(found, expected) != 0 : found != NULL) {
        printf("\n'%s' is not '%s'\n", found, expected);
        CU_FAIL("a wrong name");
    }
    free(found);
}

static void short_names_keep_the_functions_own(void)
{
    static const char *const cases[][2] = {
        {"waiting in OpenMP", "waiting in OpenMP"},
        {"libm.so.6+0x12", "libm.so.6+0x12"},
        {"std::vector<int, std::allocator<int> > grid::cut<float>(int) const", "grid::cut"},
        {"unsigned long* a_long_namespace::Mesh<3>::refine(double&)@m.cc:7", "Mesh::refine@m.cc:7"},
        {"(anonymous namespace)::sweep(int)._omp_fn.0", "sweep._omp_fn.0"},
        {"bool Key::operator< <int>(Key const&)", "Key::operator<"},
        {"Mesh::operator()(int)", "Mesh::operator()"},
        {"operator new(unsigned long)", "operator new"},
        {"step(int)::{lambda(int)#2}::operator()(int) const", "step::lambda#2"},
        {"void each<Range, step(int)::{lambda(int)#2}&>(Range)", "each<step::lambda#2>"},
        {"void each<step(int)::$_0>(int)@each.h:5", "step::$_0@each.h:5"},
        {"Solver<linear_operator>::apply(int)@s.cpp:12", "Solver::apply@s.cpp:12"},
        {"std::enable_if<(3)>(2), void>::type go<3>(int)", "go"},
        {"void call<void (*)(int)>(int)", "call"},
        {"void run<f()::{lambda()#1}>()", "run<f::lambda#1>"},
        {"void take<void ()>(int)@t.cpp:3", "take@t.cpp:3"},
        {"broken<(", "broken"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_name(short_name(cases[i][0]), cases[i][1]);
}

static void names_that_look_alike_are_told_apart(void)
{
    const char *const names[] = {"void f<float, 2>()",
                                 "void f<float, 3>()",
                                 "void f<double, 3>()",
                                 NULL,
                                 "g(int)",
                                 "g(int)",
                                 "h(int)",
                                 "h(int*)"};
    const char *const expected[] = {"f[float,2]", "f[float,3]", "f[double]", NULL,
                                    "g",          "g",          "h",         "h[*]"};
    char **labels = short_names(names, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        check_name(labels[i], expected[i]);
    free(labels);
}

static void fortran_symbols_lose_their_decoration(void)
{
    static const char *const cases[][2] = {{"__grid_MOD_solve._omp_fn.1", "grid::solve._omp_fn.1"},
                                           {"grid_mp_solve_", "grid::solve"},
                                           {"_QMgridPsolve", "grid::solve"},
                                           {"dgemm_", "dgemm"},
                                           {"MAIN__", "MAIN"},
                                           {"solve", NULL},
                                           {"_start", NULL},
                                           {"Value_", NULL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_name(fortran_name(cases[i][0]), cases[i][1]);
}

struct memory {
    struct linkage module;
    unsigned short seed[3];
    double damage;
};

__attribute__((no_sanitize_address)) static bool read_damaged(void *context, uintptr_t address,
                                                              void *bytes, size_t size)
{
    struct memory *memory = context;
    for (size_t i = 0; i < size; i++) {
        if (!linkage_holds(&memory->module, (const void *)(address + i)))
            return false;
        ((uint8_t *)bytes)[i] = erand48(memory->seed) < memory->damage
                                    ? (uint8_t)nrand48(memory->seed)
                                    : *(const volatile uint8_t *)(address + i);
    }
    return true;
}

static struct unwind_table table_of(struct memory *memory, uintptr_t function)
{
    struct unwind_table table = {0, read_damaged, memory};
    CU_ASSERT_FATAL(linkage_of(&memory->module, (const void *)function));
    for (size_t i = 0; i < memory->module.segment_count; i++)
        if (memory->module.segments[i].p_type == PT_GNU_EH_FRAME)
            table.index = memory->module.bias + memory->module.segments[i].p_vaddr;
    return table;
}

static bool is_same_rule(const struct frame_rule *one, const struct frame_rule *other)
{
    for (size_t i = 0; i < COUNT_OF(one->recipes); i++)
        if (one->recipes[i].kind != other->recipes[i].kind ||
            one->recipes[i].base != other->recipes[i].base ||
            one->recipes[i].offset != other->recipes[i].offset)
            return false;
    return one->function == other->function;
}

/* The program's code begins with the PLT, whose rule depends on the address. */
static void a_rule_holds_all_through_its_range(void)
{
    extern const char _init[]; /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
    struct memory memory = {0};
    const struct unwind_table table = table_of(&memory, (uintptr_t)table_of);
    struct frame_rule kept = {0}, rule;
    int wrong = 0, shared = 0;
    for (uintptr_t address = (uintptr_t)_init; address < (uintptr_t)_init + 20000; address++) {
        const bool has_rule = unwind_table_rule(&table, address, &rule);
        if (address < kept.to) {
            wrong += !has_rule || !is_same_rule(&rule, &kept) || rule.from != kept.from;
            shared++;
        } else if (has_rule) {
            wrong += rule.from != address || rule.to <= address;
            kept = rule;
        }
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(shared > 10000);
}

static void a_damaged_unwind_table_gives_a_sound_rule_or_none(void)
{
    const uintptr_t function = (uintptr_t)names_that_look_alike_are_told_apart;
    struct memory memory = {.seed = {1, 2, 3}};
    const struct unwind_table table = table_of(&memory, function);
    struct frame_rule rule;
    CU_ASSERT_FATAL(unwind_table_rule(&table, function + 1, &rule));
    CU_ASSERT_EQUAL(rule.function, function);
    CU_ASSERT_EQUAL(rule.recipes[FRAME_ADDRESS].base, STACK_POINTER);
    memory.damage = 0.02;
    int unsound = 0;
    for (int round = 0; round < 20000; round++) {
        if (!unwind_table_rule(&table, function + (uintptr_t)round % 100, &rule))
            continue;
        unsound += rule.return_register >= REGISTER_COUNT;
        for (size_t i = 0; i < COUNT_OF(rule.recipes); i++)
            unsound += rule.recipes[i].base > FRAME_ADDRESS;
    }
    CU_ASSERT_EQUAL(unsound, 0);
}

void add_cause_tests(void)
{
    CU_pSuite suite = CU_add_suite("causes", NULL, NULL);
    CU_add_test(suite, "a slowdown must last", a_slowdown_must_last);
    CU_add_test(suite, "growth must reach the end", growth_must_reach_the_end);
    CU_add_test(suite, "short names keep the function's own", short_names_keep_the_functions_own);
    CU_add_test(suite, "names that look alike are told apart",
                names_that_look_alike_are_told_apart);
    CU_add_test(suite, "Fortran's symbols lose their decoration",
                fortran_symbols_lose_their_decoration);
    CU_add_test(suite, "a rule holds all through its range", a_rule_holds_all_through_its_range);
    CU_add_test(suite, "a damaged unwind table gives a sound rule or none",
                a_damaged_unwind_table_gives_a_sound_rule_or_none);
}
