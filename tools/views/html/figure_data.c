#include "tools/views/html/figure_data.h"

#include "tools/support/figure.h"

static void add_scale(json_t *scales, const char *unit)
{
    if (json_object_get(scales, unit))
        return;
    const struct figure_scale scale = figure_scale_of(unit);
    json_t *steps = json_array();
    for (const struct figure_step *step = scale.steps; step < scale.steps + scale.step_count;
         step++)
        json_array_append_new(steps, json_pack("{sf sf si si sb sb ss}", "from", step->from, "size",
                                               step->size, "leastDecimals", step->least_decimals,
                                               "mostDecimals", step->most_decimals, "keepsWhole",
                                               step->keeps_whole, "hasExponent", step->has_exponent,
                                               "symbol", step->symbol));
    json_object_set_new(scales, unit,
                        json_pack("{sf sb so}", "factor", scale.factor, "isShare",
                                  unit_is_share(unit), "steps", steps));
}

static void add_scales_within(json_t *scales, json_t *json)
{
    const char *unit = json_string_value(json_object_get(json, "unit"));
    if (unit)
        add_scale(scales, unit);
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        add_scales_within(scales, json_object_iter_value(at));
    for (size_t i = 0; i < json_array_size(json); i++)
        add_scales_within(scales, json_array_get(json, i));
}

json_t *figures_to_json(json_t *data)
{
    static const char *const units[] = {"",      "s",       "ns",     "fraction", "calls",
                                        "bytes", "bytes/s", "flop/s", "1/s"};
    json_t *scales = json_object(), *decimals = json_array();
    for (size_t i = 0; i < COUNT_OF(units); i++)
        add_scale(scales, units[i]);
    add_scales_within(scales, data);
    for (size_t i = 0; i < FIGURE_DECIMALS; i++)
        json_array_append_new(decimals, json_real(figure_decimals_from[i]));
    return json_pack("{so so}", "scales", scales, "decimalsFrom", decimals);
}
