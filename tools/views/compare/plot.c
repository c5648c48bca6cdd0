#include "tools/views/compare/plot.h"

#include "tools/views/format.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 520, WIDE = 1080, HEIGHT = 270, LEFT = 62, RIGHT = 24, TOP = 12, BOTTOM = 44 };
enum { INSET = 14, TICKS = 5, LETTER = 7, LONGEST_PLACE = 16, MANY_PLACES = 40 };
enum { SMALL_WIDTH = 160, SMALL_HEIGHT = 22, SMALL_INSET = 3 };
#define LEAST_SMALL_SPAN 0.3 /* of the largest value, so that noise does not look like much */

void write_tagged(FILE *stream, const char *opening, const char *text, const char *closing)
{
    char *safe = printable(text);
    fputs(opening, stream);
    for (const char *at = safe; *at; at++)
        if (strchr("&<>\"'", *at))
            fprintf(stream, "&#%d;", *at);
        else
            fputc(*at, stream);
    fputs(closing, stream);
    free(safe);
}

/* Heights are values, or their binary logarithms. */
struct canvas {
    FILE *stream;
    const struct plot *plot;
    double width, low, high, tick;
};

static double height_of(const struct plot *plot, double number)
{
    return plot->is_logarithmic ? log2(number) : number;
}

static bool has_values(const struct plot *plot, const struct plot_line *line)
{
    for (size_t place = 0; place < plot->places->count; place++)
        if (isfinite(height_of(plot, line->readings[place].number)))
            return true;
    return false;
}

/* False if there is nothing to draw. A linear axis starts from 0. */
static bool fit_axis(struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    double least = INFINITY, most = -INFINITY;
    bool has_points = false;
    for (const struct plot_line *line = plot->lines; line < plot->lines + plot->line_count; line++)
        for (size_t place = 0; place < plot->places->count; place++) {
            const double height = height_of(plot, line->readings[place].number);
            least = isfinite(height) ? fmin(least, height) : least;
            most = isfinite(height) ? fmax(most, height) : most;
            has_points |= isfinite(height) && !line->is_guide;
        }
    if (!has_points || (!plot->is_logarithmic && most <= 0))
        return false;
    if (plot->is_logarithmic) {
        canvas->tick = fmax(1, ceil((most - least) / TICKS));
    } else {
        const double power = pow(10, floor(log10(most / TICKS))), digit = most / TICKS / power;
        canvas->tick = power * (digit <= 1.2 ? 1 : digit <= 2.4 ? 2 : digit <= 6 ? 5 : 10);
        least = 0;
    }
    canvas->low = canvas->tick * floor(least / canvas->tick + 1e-9);
    canvas->high =
        fmax(canvas->low + canvas->tick, canvas->tick * ceil(most / canvas->tick - 1e-9));
    return true;
}

static double x_of(const struct canvas *canvas, size_t place)
{
    const double *positions = canvas->plot->positions;
    const size_t last = canvas->plot->places->count - 1;
    const double share = positions
                             ? (positions[place] - positions[0]) / (positions[last] - positions[0])
                             : (double)place / (double)last;
    return LEFT + INSET + share * (canvas->width - LEFT - RIGHT - 2 * INSET);
}

static double y_of(const struct canvas *canvas, double height)
{
    return TOP + (HEIGHT - TOP - BOTTOM) * (canvas->high - height) / (canvas->high - canvas->low);
}

static void write_heights(const struct canvas *canvas)
{
    for (long i = 0; i <= lrint((canvas->high - canvas->low) / canvas->tick); i++) {
        const double height = canvas->low + (double)i * canvas->tick, y = y_of(canvas, height);
        fprintf(canvas->stream,
                "<path class=\"rule\" d=\"M%d %.1fH%.0f\"/>"
                "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>",
                LEFT, y, canvas->width - RIGHT, LEFT - 8, y + 4,
                figure_of(canvas->plot->is_logarithmic ? exp2(height) : height, canvas->plot->unit)
                    .text);
    }
}

/* A name that would run into the one before is left out; its points still give it. */
static void write_places(const struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    double free_from = 0;
    for (size_t place = 0; place < plot->places->count; place++) {
        char *name = fitted_text(plot->places->items[place], LONGEST_PLACE);
        const double x = x_of(canvas, place), half = (double)display_width(name) * LETTER / 2,
                     middle = fmin(x, canvas->width - half);
        if (plot->is_marked && plot->is_marked[place])
            fprintf(canvas->stream, "<path class=\"marked\" d=\"M%.1f %dV%d\"/>", x, TOP,
                    HEIGHT - BOTTOM);
        if (middle - half >= free_from) {
            fprintf(canvas->stream,
                    "<path class=\"rule\" d=\"M%.1f %dv5\"/><text x=\"%.1f\" y=\"%d\"", x,
                    HEIGHT - BOTTOM, middle, HEIGHT - BOTTOM + 18);
            write_tagged(canvas->stream, " text-anchor=\"middle\">", name, "</text>");
            free_from = middle + half + LETTER;
        }
        free(name);
    }
    fprintf(canvas->stream, "<text x=\"%.0f\" y=\"%d\"", (canvas->width + LEFT - RIGHT) / 2,
            HEIGHT - 6);
    write_tagged(canvas->stream, " text-anchor=\"middle\">", plot->axis, "</text>");
}

static void write_point(const struct canvas *canvas, const struct plot_line *line, size_t place)
{
    const struct plot *plot = canvas->plot;
    const struct reading *reading = &line->readings[place];
    const bool is_exact = reading->quality == QUALITY_EXACT;
    char *tip = must_format("%s, %s: %s%s%s%s", line->name, plot->places->items[place],
                            figure_of(reading->number, plot->unit).text, is_exact ? "" : ", ",
                            is_exact ? "" : quality_name(reading->quality),
                            reading->is_doubtful ? ", doubtful" : "");
    fprintf(canvas->stream, "<circle%s cx=\"%.1f\" cy=\"%.1f\" r=\"%g\">",
            is_exact && !reading->is_doubtful ? "" : " class=\"hollow\"", x_of(canvas, place),
            y_of(canvas, height_of(plot, reading->number)),
            plot->places->count > MANY_PLACES ? 2.2 : 3.5);
    write_tagged(canvas->stream, "<title>", tip, "</title></circle>");
    free(tip);
}

static void write_class(FILE *stream, const char *tag, const struct plot *plot, size_t line)
{
    if (plot->lines[line].is_guide)
        fprintf(stream, "<%s class=\"guide\">", tag);
    else
        fprintf(stream, "<%s class=\"colour%zu\">", tag, line % PLOT_COLOURS);
}

static void write_line(const struct canvas *canvas, size_t index)
{
    const struct plot *plot = canvas->plot;
    const struct plot_line *line = &plot->lines[index];
    write_class(canvas->stream, "g", plot, index);
    fputs("<polyline points=\"", canvas->stream);
    for (size_t place = 0; place < plot->places->count; place++) {
        const double height = height_of(plot, line->readings[place].number);
        if (isfinite(height) && line->readings[place].quality < QUALITY_PARTIAL)
            fprintf(canvas->stream, "%.1f,%.1f ", x_of(canvas, place), y_of(canvas, height));
    }
    fputs("\"/>", canvas->stream);
    for (size_t place = 0; !line->is_guide && place < plot->places->count; place++)
        if (isfinite(height_of(plot, line->readings[place].number)))
            write_point(canvas, line, place);
    fputs("</g>\n", canvas->stream);
}

void write_plot(FILE *stream, const struct plot *plot)
{
    struct canvas canvas = {.stream = stream, .plot = plot, .width = plot->is_wide ? WIDE : WIDTH};
    fprintf(stream, "<section%s>", plot->is_wide ? " class=\"wide\"" : "");
    write_tagged(stream, "<h2>", plot->title, "</h2>");
    if (!fit_axis(&canvas)) {
        fputs("<p class=\"hint\">These runs have no times that can be compared.</p></section>\n",
              stream);
        return;
    }
    fprintf(stream,
            "<div class=\"scroll\"><svg class=\"plot\" viewBox=\"0 0 %.0f %d\" role=\"img\"",
            canvas.width, HEIGHT);
    write_tagged(stream, " aria-label=\"", plot->title, "\">\n");
    write_heights(&canvas);
    write_places(&canvas);
    for (size_t i = plot->line_count; i-- > 0;)
        write_line(&canvas, i);
    fputs("</svg></div><ul class=\"legend\">", stream);
    for (size_t i = 0; i < plot->line_count; i++) {
        if (!has_values(plot, &plot->lines[i]))
            continue;
        write_class(stream, "li", plot, i);
        write_tagged(stream, "<span>", plot->lines[i].name, "</span></li>");
    }
    fputs("</ul></section>\n", stream);
}

void write_small_plot(FILE *stream, const struct reading *readings, size_t count, size_t marked)
{
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = readings[i].quality < QUALITY_PARTIAL ? fmin(least, readings[i].number) : least;
        most = readings[i].quality < QUALITY_PARTIAL ? fmax(most, readings[i].number) : most;
    }
    const double step = (SMALL_WIDTH - 2.0 * SMALL_INSET) / (double)(count - 1),
                 scale =
                     (SMALL_HEIGHT - 2 * SMALL_INSET) / fmax(most - least, LEAST_SMALL_SPAN * most);
    fprintf(stream, "<svg class=\"colour0\" width=\"%d\" height=\"%d\" aria-hidden=\"true\">",
            SMALL_WIDTH, SMALL_HEIGHT);
    if (marked != NO_INDEX)
        fprintf(stream, "<path class=\"marked\" d=\"M%.1f 0v%d\"/>",
                SMALL_INSET + step * (double)marked, SMALL_HEIGHT);
    fputs("<polyline points=\"", stream);
    for (size_t i = 0; most > 0 && i < count; i++)
        if (readings[i].quality < QUALITY_PARTIAL)
            fprintf(stream, "%.1f,%.1f ", SMALL_INSET + step * (double)i,
                    SMALL_HEIGHT / 2.0 - scale * (readings[i].number - (least + most) / 2));
    fputs("\"/></svg>", stream);
}
