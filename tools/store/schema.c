#include "tools/store/schema.h"

#include "tools/store/summary.h"

#define FIELD(owner, field, type)                                                                  \
    {                                                                                              \
#field, offsetof(struct owner, field), COLUMN_##type, NULL                                 \
    }
#define NAMED(owner, name, field, type, values)                                                    \
    {                                                                                              \
        name, offsetof(struct owner, field), COLUMN_##type, values                                 \
    }
#define TABLE(symbol, name, owner, ...)                                                            \
    static const struct member_field symbol##_columns[] = {__VA_ARGS__};                           \
    const struct dataset symbol = {name, sizeof(struct owner), symbol##_columns,                   \
                                   COUNT_OF(symbol##_columns)}

static const char *const scope_names[] = {"thread", "software", "node", "sampled", NULL};
static const char *const ending_names[] = {"unknown",     "exit", "signal", "abort",
                                           "unfinalized", "exec", NULL};

#define RECORD(owner, field, type) NAMED(owner, #field, record.field, type, NULL)
#define RANK_RECORD(owner)                                                                         \
    RECORD(owner, process, U64), RECORD(owner, sequence, U64), RECORD(owner, rank, I32),           \
        RECORD(owner, size, I32), RECORD(owner, pid, I32),                                         \
        NAMED(owner, "ending", record.ending, ENUM, ending_names), RECORD(owner, code, I32),       \
        RECORD(owner, uses_mpi, I32), RECORD(owner, threads, I32), RECORD(owner, cpus, I32),       \
        RECORD(owner, node_cpus, I32), RECORD(owner, cpu_set, I32), RECORD(owner, started, F64),   \
        RECORD(owner, updated, F64), RECORD(owner, cpu_time, F64),                                 \
        RECORD(owner, system_time, F64), RECORD(owner, queued_time, F64),                          \
        RECORD(owner, unwatched_time, F64), RECORD(owner, page_faults, F64),                       \
        RECORD(owner, migrations, F64), RECORD(owner, setup_time, F64)

TABLE(event_table, "events", event, FIELD(event, name, TEXT), FIELD(event, unit, TEXT),
      FIELD(event, cause, TEXT), NAMED(event, "scope", scope, ENUM, scope_names));
TABLE(sampled_table, "sampled_events", event, FIELD(event, name, TEXT), FIELD(event, unit, TEXT),
      FIELD(event, cause, TEXT), FIELD(event, period, U64));
TABLE(region_table, "regions", region, FIELD(region, parent, I32),
      NAMED(region, "kind", kind, ENUM, kind_names), FIELD(region, name, TEXT),
      FIELD(region, source, TEXT));
TABLE(process_table, "processes", process, RANK_RECORD(process), FIELD(process, first_row, U64),
      FIELD(process, row_count, U64), FIELD(process, notes, TEXT));
TABLE(row_table, "rows", row, FIELD(row, rank, I32), FIELD(row, thread, U32),
      FIELD(row, region, U32), FIELD(row, flags, U32), FIELD(row, calls, U64),
      FIELD(row, time, F64), FIELD(row, wait_time, F64), FIELD(row, overhead_time, F64),
      FIELD(row, bytes, F64));
TABLE(site_table, "sites", site, FIELD(site, module, TEXT), FIELD(site, build_id, TEXT),
      FIELD(site, function, TEXT), FIELD(site, inlined, TEXT), FIELD(site, file, TEXT),
      FIELD(site, line, U32), FIELD(site, offset, U64));
TABLE(sample_table, "samples", sample, FIELD(sample, process, U32), FIELD(sample, thread, U32),
      FIELD(sample, region, U32), FIELD(sample, event, U32), FIELD(sample, site, U32),
      FIELD(sample, samples, U64), FIELD(sample, events, U64));
TABLE(sample_total_table, "sample_totals", sample_total, FIELD(sample_total, process, U32),
      FIELD(sample_total, event, U32), FIELD(sample_total, exact_count, U64),
      FIELD(sample_total, lost, U64), FIELD(sample_total, throttles, U64));

TABLE(model_table, "models", processor_model, FIELD(processor_model, arch, TEXT),
      FIELD(processor_model, processor, TEXT), FIELD(processor_model, constants, TEXT),
      FIELD(processor_model, presence, U32));
TABLE(column_table, "columns", count_column, NAMED(count_column, "name", event.name, TEXT, NULL),
      NAMED(count_column, "unit", event.unit, TEXT, NULL),
      NAMED(count_column, "cause", event.cause, TEXT, NULL),
      NAMED(count_column, "scope", event.scope, ENUM, scope_names),
      FIELD(count_column, model, U32));
TABLE(member_table, "members", member, RANK_RECORD(member), FIELD(member, node, U32),
      FIELD(member, busy_time, F64));
TABLE(note_table, "notes", note, FIELD(note, text, TEXT), FIELD(note, first_rank, I32),
      FIELD(note, ranks, U32));
TABLE(mark_table, "marks", marks, FIELD(marks, flags, U32), FIELD(marks, slowest_rank, I32),
      FIELD(marks, busiest_rank, I32), FIELD(marks, open_threads, U32),
      FIELD(marks, open_rank, I32), FIELD(marks, open_thread, U32));

static const struct member_field node_columns[] = {{"name", 0, COLUMN_TEXT, NULL}};
const struct dataset node_table = {"nodes", sizeof(char *), node_columns, 1};
