#include "tools/views/compare/study_page.h"

#include "support/embed.h"
#include "tools/views/compare/plot.h"
#include "tools/views/compare/sheets.h"
#include "tools/views/compare/study_plots.h"

EMBED_FILE(study_style, "tools/views/compare/study_page.css");

enum { DEFAULT_REGIONS = 30 };

static void write_row(FILE *stream, const struct study *study, const struct sheet *sheet,
                      const struct sheet_row *row)
{
    fprintf(stream, "<tr%s><th scope=\"row\" style=\"--depth:%zu\"",
            row->is_named ? " class=\"named\"" : "", row->depth);
    write_tagged(stream, " title=\"", row->name, "\">");
    write_tagged(stream, "", row->name, "</th>");
    for (size_t i = 0; i < row->cells.count; i++)
        write_tagged(stream, "<td>", row->cells.items[i], "</td>");
    if (sheet->has_trends) {
        fputs("<td>", stream);
        write_trend_plot(stream, study->history, row->region);
        fputs("</td>", stream);
    }
    fputs("</tr>\n", stream);
}

static void write_sheet(FILE *stream, const struct study *study, const struct sheet *sheet)
{
    write_tagged(stream, "<section class=\"wide\"><h2>", sheet->title, "</h2>");
    write_tagged(stream, "<p class=\"hint\">", sheet->explanation, "</p>");
    fputs("<div class=\"scroll\"><table><thead><tr>", stream);
    for (size_t i = 0; i < sheet->headings.count; i++)
        write_tagged(stream, "<th scope=\"col\">", sheet->headings.items[i], "</th>");
    fprintf(stream, "%s</tr></thead><tbody>\n",
            sheet->has_trends ? "<th scope=\"col\">trend</th>" : "");
    for (size_t i = 0; i < sheet->row_count; i++)
        write_row(stream, study, sheet, &sheet->rows[i]);
    fputs("</tbody></table></div>", stream);
    if (sheet->left_out)
        fprintf(stream, "<p class=\"hint\">and %zu more; see --top</p>", sheet->left_out);
    fputs("</section>\n", stream);
}

static void write_findings(FILE *stream, const struct study *study)
{
    for (size_t i = 0; i < study->gate.count; i++) {
        const struct verdict *verdict = &study->gate.verdicts[i];
        write_tagged(stream,
                     verdict->outcome == OUTCOME_PASSED ? "<section class=\"wide verdict\">"
                                                        : "<section class=\"wide verdict failed\">",
                     verdict->text, "</section>\n");
    }
    fputs("<section class=\"wide\"><h2>Findings</h2><ul class=\"findings\">", stream);
    for (size_t i = 0; i < study->conclusions.count; i++)
        write_tagged(stream, "<li>", study->conclusions.items[i], "</li>\n");
    fputs("</ul></section>\n", stream);
}

void write_study_page(const struct page *page, const struct study *study)
{
    FILE *stream = page->stream;
    fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          stream);
    write_tagged(stream, "<title>", study->title, "</title>\n");
    fprintf(stream, "<style>\n%s</style></head>\n<body><p class=\"brand\">inst compare</p>",
            study_style);
    write_tagged(stream, "<h1>", study->title, "</h1>\n");
    write_tagged(stream, "<p class=\"method\">", study->method, "</p>\n");
    for (size_t i = 0; i < study->comparison->notes.count; i++)
        write_tagged(stream, "<p class=\"note\">", study->comparison->notes.items[i], "</p>\n");
    fputs("<main>\n", stream);
    write_findings(stream, study);
    write_study_plots(stream, study);
    struct sheets sheets = sheets_of(study, page->listing.top, DEFAULT_REGIONS);
    for (size_t i = 0; i < sheets.count; i++)
        write_sheet(stream, study, &sheets.items[i]);
    write_tagged(stream, "</main><p class=\"hint\">", sheets.legend, "</p>\n");
    fputs("<p class=\"hint\">Point at a dot for its value. A hollow dot is a partial, estimated or "
          "doubtful one.</p></body></html>\n",
          stream);
    sheets_clear(&sheets);
}
