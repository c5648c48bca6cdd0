#include "tools/support/figure.h"

#include "support/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

bool unit_is_share(const char *unit)
{
    return is_one_of(unit, "fraction relative cycles/cycle");
}

static int decimals_for(double number)
{
    return fabs(number) >= 99.95 ? 0 : fabs(number) >= 9.995 ? 1 : 2;
}

static struct figure duration(double seconds)
{
    static const struct {
        double from, length;
        const char *name;
    } units[] = {{36000, 3600, "h"},      {1000, 60, "min"},       {0.9995, 1, "s"},
                 {0.9995e-3, 1e-3, "ms"}, {0.9995e-6, 1e-6, "us"}, {0, 1e-9, "ns"}};
    struct figure figure = {"0 s"};
    size_t i = 0;
    while (fabs(seconds) < units[i].from)
        i++;
    if (seconds != 0)
        snprintf(figure.text, sizeof figure.text, "%.*f %s",
                 decimals_for(seconds / units[i].length), seconds / units[i].length, units[i].name);
    return figure;
}

struct figure figure_of(double number, const char *unit)
{
    struct figure figure = {"n/a"};
    unit = unit ? unit : "";
    if (!isfinite(number))
        return figure;
    if (is_one_of(unit, "s ns"))
        return duration(unit[0] == 'n' ? number * 1e-9 : number);
    if (unit_is_share(unit) && fabs(number) < 1000) {
        snprintf(figure.text, sizeof figure.text, "%.1f%%", fabs(number) < 5e-4 ? 0 : 100 * number);
        return figure;
    }
    const char *suffix = strcmp(unit, "bytes") == 0     ? "B"
                         : strcmp(unit, "bytes/s") == 0 ? "B/s"
                         : strcmp(unit, "flop/s") == 0  ? "F/s"
                         : strcmp(unit, "1/s") == 0     ? "/s"
                         : is_one_of(unit, "J W")       ? unit
                                                        : "";
    const char *prefix = "kMGTPE";
    if (fabs(number) < (*suffix ? 999.5 : 99999.5) || fabs(number) >= 1e21) {
        const bool is_whole = fabs(number) < 1e6 &&
                              (number == rint(number) || fabs(number) >= 1000) &&
                              (*unit || fabs(number) >= 100);
        snprintf(figure.text, sizeof figure.text, is_whole ? "%.0f%s%s" : "%#.3g%s%s", number,
                 *suffix ? " " : "", suffix);
        char *bare_point = strstr(figure.text, *suffix ? ". " : ".");
        if (bare_point && (!bare_point[1] || bare_point[1] == ' '))
            memmove(bare_point, bare_point + 1, strlen(bare_point));
        return figure;
    }
    for (number /= 1000; fabs(number) >= 999.5 && prefix[1]; prefix++)
        number /= 1000;
    snprintf(figure.text, sizeof figure.text, "%.*f %c%s", decimals_for(number), number, *prefix,
             suffix);
    return figure;
}
