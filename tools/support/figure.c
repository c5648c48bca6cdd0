#include "tools/support/figure.h"

#include "support/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

const double figure_decimals_from[FIGURE_DECIMALS] = {99.95,    9.995,    0.9995,  9.995e-2,
                                                      9.995e-3, 9.995e-4, 9.995e-5};

static const struct figure_scale durations = {1,
                                              8,
                                              {{1e21, 1, 2, 2, false, true, " s"},
                                               {36000, 3600, 0, 2, false, false, " h"},
                                               {1000, 60, 0, 2, false, false, " min"},
                                               {0.9995, 1, 0, 2, false, false, " s"},
                                               {0.9995e-3, 1e-3, 0, 2, false, false, " ms"},
                                               {0.9995e-6, 1e-6, 0, 2, false, false, " us"},
                                               {DBL_MIN, 1e-9, 0, 2, false, false, " ns"},
                                               {0, 1, 0, 0, false, false, " s"}}};

bool unit_is_share(const char *unit)
{
    return is_one_of(unit, "fraction relative cycles/cycle");
}

static const char *symbol_of(const char *unit)
{
    return strcmp(unit, "bytes") == 0     ? "B"
           : strcmp(unit, "bytes/s") == 0 ? "B/s"
           : strcmp(unit, "flop/s") == 0  ? "F/s"
           : strcmp(unit, "1/s") == 0     ? "/s"
           : is_one_of(unit, "J W")       ? unit
                                          : "";
}

static void add_step(struct figure_scale *scale, struct figure_step step, const char *prefix,
                     const char *symbol)
{
    step.from *= scale->factor;
    step.size *= scale->factor;
    if (*prefix || *symbol)
        stpcpy(stpcpy(stpcpy(step.symbol, " "), prefix), symbol);
    scale->steps[scale->step_count++] = step;
}

struct figure_scale figure_scale_of(const char *unit)
{
    static const char *const prefixes[] = {"k", "M", "G", "T", "P", "E"};
    static const double sizes[] = {1e3, 1e6, 1e9, 1e12, 1e15, 1e18};
    struct figure_scale scale = durations;
    if (is_one_of(unit, "s ns")) {
        scale.factor = unit[0] == 'n' ? 1e-9 : 1;
        return scale;
    }
    const char *symbol = symbol_of(unit);
    const bool is_share = unit_is_share(unit), keeps_whole = unit[0];
    scale = (struct figure_scale){.factor = is_share ? 100 : 1};
    add_step(&scale, (struct figure_step){1e21, 1, 2, 2, false, true, ""}, "", symbol);
    for (size_t i = COUNT_OF(prefixes); i-- > 0;) {
        const double from = i || *symbol ? 0.9995 * sizes[i] : 99999.5;
        add_step(&scale, (struct figure_step){from, sizes[i], 0, 2, false, false, ""}, prefixes[i],
                 symbol);
    }
    const double least_plain = is_share ? 1000 : figure_decimals_from[FIGURE_DECIMALS - 1];
    add_step(&scale,
             (struct figure_step){least_plain, 1, 0, FIGURE_DECIMALS - 1, keeps_whole, false, ""},
             "", symbol);
    if (is_share) {
        scale.steps[scale.step_count++] = (struct figure_step){0, 1, 1, 1, false, false, "%"};
    } else {
        add_step(&scale, (struct figure_step){DBL_MIN, 1, 2, 2, false, true, ""}, "", symbol);
        add_step(&scale, (struct figure_step){0, 1, 2, 2, keeps_whole, false, ""}, "", symbol);
    }
    return scale;
}

struct figure figure_of(double number, const char *unit)
{
    struct figure figure = {"n/a"};
    const struct figure_scale scale = figure_scale_of(unit ? unit : "");
    const double magnitude = fabs(number) * scale.factor;
    if (!isfinite(magnitude))
        return figure;
    const struct figure_step *step = scale.steps;
    while (magnitude < step->from)
        step++;
    const double shown = magnitude / step->size;
    int32_t decimals = step->least_decimals;
    while (decimals < step->most_decimals && shown < figure_decimals_from[decimals])
        decimals++;
    char digits[32];
    snprintf(digits, sizeof digits, step->has_exponent ? "%.*e" : "%.*f",
             step->keeps_whole && shown == rint(shown) ? 0 : decimals, shown);
    snprintf(figure.text, sizeof figure.text, "%s%s%s",
             number < 0 && strpbrk(digits, "123456789") ? "-" : "", digits, step->symbol);
    return figure;
}
