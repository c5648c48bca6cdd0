#include "tools/views/html/html.h"

#include "support/embed.h"
#include "tools/views/html/axis_data.h"
#include "tools/views/html/figure_data.h"
#include "tools/views/html/list_data.h"
#include "tools/views/html/rank_data.h"
#include "tools/views/html/region_data.h"
#include "tools/views/html/source_data.h"
#include "tools/views/html/stack_data.h"

#include <string.h>

EMBED_FILE(page_html, "tools/views/html/page.html");
EMBED_FILE(page_css, "tools/views/html/page.css");
EMBED_FILE(figure_js, "tools/views/html/scripts/figure.js");
EMBED_FILE(elements_js, "tools/views/html/scripts/elements.js");
EMBED_FILE(model_js, "tools/views/html/scripts/model.js");
EMBED_FILE(state_js, "tools/views/html/scripts/state.js");
EMBED_FILE(values_js, "tools/views/html/scripts/values.js");
EMBED_FILE(table_js, "tools/views/html/scripts/table.js");
EMBED_FILE(matrix_js, "tools/views/html/scripts/matrix.js");
EMBED_FILE(timeline_js, "tools/views/html/scripts/timeline.js");
EMBED_FILE(split_js, "tools/views/html/scripts/split.js");
EMBED_FILE(findings_js, "tools/views/html/scripts/findings.js");
EMBED_FILE(regions_js, "tools/views/html/scripts/regions.js");
EMBED_FILE(metrics_js, "tools/views/html/scripts/metrics.js");
EMBED_FILE(roofline_js, "tools/views/html/scripts/roofline.js");
EMBED_FILE(ranks_js, "tools/views/html/scripts/ranks.js");
EMBED_FILE(stacks_js, "tools/views/html/scripts/stacks.js");
EMBED_FILE(source_js, "tools/views/html/scripts/source.js");
EMBED_FILE(mpi_js, "tools/views/html/scripts/mpi.js");
EMBED_FILE(files_js, "tools/views/html/scripts/files.js");
EMBED_FILE(about_js, "tools/views/html/scripts/about.js");
EMBED_FILE(page_js, "tools/views/html/scripts/page.js");

/* Each may use those before it. */
static const char *const scripts[] = {figure_js,  elements_js, model_js,    state_js, values_js,
                                      table_js,   matrix_js,   timeline_js, split_js, findings_js,
                                      regions_js, metrics_js,  roofline_js, ranks_js, stacks_js,
                                      source_js,  mpi_js,      files_js,    about_js, page_js};

/* Values by rank get what the rest leaves of the first, and at least the second. */
enum { DATA_BYTES = 4000000, LEAST_RANK_BYTES = 300000 };
enum { DUMP_FLAGS = JSON_COMPACT | JSON_REAL_PRECISION(8) };

static json_t *gather(struct query *query, const char *sort, bool with_source)
{
    struct sheet sheet;
    json_t *data = json_object();
    sheet_open(&sheet, query);
    add_region_data(&sheet, data);
    json_object_set_new(data, "axis", axis_to_json(&sheet));
    json_object_set_new(data, "stacks", stacks_to_json(&sheet));
    json_object_set_new(data, "source", source_to_json(&sheet, sort, with_source));
    add_list_data(&sheet, data);
    json_object_set(data, "notes", sheet.notes);
    json_object_set_new(data, "figures", figures_to_json(data));
    const size_t used = json_dumpb(data, NULL, 0, DUMP_FLAGS);
    add_rank_data(&sheet, data,
                  used + LEAST_RANK_BYTES < DATA_BYTES ? DATA_BYTES - used : LEAST_RANK_BYTES);
    sheet_clear(&sheet);
    return data;
}

/* No `<` is left, so a name cannot end the script element. */
static int write_escaped(const char *json, size_t size, void *stream)
{
    for (size_t i = 0; i < size; i++) {
        if (json[i] == '<')
            fputs("\\u003c", stream);
        else
            fputc(json[i], stream);
    }
    return 0;
}

void write_html(const struct page *page, struct query *query, bool with_source)
{
    FILE *stream = page->stream;
    json_t *data = gather(query, page->listing.sort, with_source);
    const char *at = page_html;
    for (const char *slot; (slot = strstr(at, "/*{")); at = strstr(slot, "}*/") + strlen("}*/")) {
        fwrite(at, 1, (size_t)(slot - at), stream);
        if (starts_with(slot, "/*{data}"))
            json_dump_callback(data, write_escaped, stream, DUMP_FLAGS);
        else if (starts_with(slot, "/*{style}"))
            fputs(page_css, stream);
        else
            for (size_t i = 0; i < COUNT_OF(scripts); i++)
                fputs(scripts[i], stream);
    }
    fputs(at, stream);
    json_decref(data);
}
