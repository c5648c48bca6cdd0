#include "tools/store/schema.h"

#include "tools/store/summary.h"

#define FIELD(owner, field, type)                                                                  \
    {                                                                                              \
#field, offsetof(struct owner, field), FIELD_##type, NULL                                  \
    }
#define NAMED(owner, name, field, type, values)                                                    \
    {                                                                                              \
        name, offsetof(struct owner, field), FIELD_##type, values                                  \
    }
#define DATASET(symbol, name, owner, ...)                                                          \
    static const struct member_field symbol##_fields[] = {__VA_ARGS__};                            \
    const struct dataset symbol = {name, sizeof(struct owner), symbol##_fields,                    \
                                   COUNT_OF(symbol##_fields)}

const char *const kind_names[KIND_COUNT + 1] = {"program",  "user",   "omp",  "mpi",
                                                "function", "module", "line", NULL};
static const char *const scope_names[] = {"thread", "software", "node", "sampled", NULL};
static const char *const ending_names[] = {"unknown",     "exit", "signal", "abort",
                                           "unfinalized", "exec", NULL};

static const char *const combination_names[] = {"sum", "max", "min", NULL};
static const char *const column_scope_names[] = {"thread", "process", "node", NULL};

/* A field of a structure within the row's. A member's name cannot be put in parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define INNER(owner, inner, field, type)                                                           \
    {                                                                                              \
#field, offsetof(struct owner, inner.field), FIELD_##type, NULL                            \
    }
#define RANK_RECORD(owner, record)                                                                 \
    INNER(owner, record, process, U64), INNER(owner, record, sequence, U64),                       \
        INNER(owner, record, rank, I32), INNER(owner, record, size, I32),                          \
        INNER(owner, record, pid, I32), NAMED(owner, "ending", record.ending, ENUM, ending_names), \
        INNER(owner, record, code, I32), INNER(owner, record, uses_mpi, I32),                      \
        INNER(owner, record, threads, I32), INNER(owner, record, cpus, I32),                       \
        INNER(owner, record, node_cpus, I32), INNER(owner, record, cpu_set, I32),                  \
        INNER(owner, record, started, F64), INNER(owner, record, updated, F64)
/* NOLINTEND(bugprone-macro-parentheses) */
#define USAGE(name, position) NAMED(stored_process, name, usage[position], F64, NULL)

DATASET(event_dataset, "events", event, FIELD(event, name, TEXT), FIELD(event, unit, TEXT),
        FIELD(event, cause, TEXT), NAMED(event, "scope", scope, ENUM, scope_names));
DATASET(sampled_dataset, "sampled_events", event, FIELD(event, name, TEXT),
        FIELD(event, unit, TEXT), FIELD(event, cause, TEXT), FIELD(event, period, U64));
DATASET(region_dataset, "regions", region, FIELD(region, parent, I32),
        NAMED(region, "kind", kind, ENUM, kind_names), FIELD(region, name, TEXT),
        FIELD(region, source, TEXT));
DATASET(frame_dataset, "frames", region, FIELD(region, parent, I32),
        NAMED(region, "kind", kind, ENUM, kind_names), FIELD(region, name, TEXT),
        FIELD(region, source, TEXT));
DATASET(process_dataset, "processes", stored_process, RANK_RECORD(stored_process, process.record),
        USAGE("cpu_time", 0), USAGE("system_time", 1), USAGE("queued_time", 2),
        USAGE("unwatched_time", 3), USAGE("page_faults", 4), USAGE("migrations", 5),
        INNER(stored_process, process.record, setup_time, F64),
        INNER(stored_process, process, first_row, U64),
        INNER(stored_process, process, row_count, U64),
        INNER(stored_process, process, notes, TEXT));
DATASET(row_dataset, "rows", stored_row, INNER(stored_row, row, rank, I32),
        INNER(stored_row, row, thread, U32), INNER(stored_row, row, region, U32),
        INNER(stored_row, row, flags, U32), INNER(stored_row, row, calls, U64),
        INNER(stored_row, row, time, F64), INNER(stored_row, row, wait_time, F64),
        INNER(stored_row, row, overhead_time, F64), FIELD(stored_row, bytes, F64));
DATASET(declared_column_dataset, "columns", part_column, FIELD(part_column, name, TEXT),
        FIELD(part_column, unit, TEXT), FIELD(part_column, absence, TEXT),
        FIELD(part_column, doubt, TEXT),
        NAMED(part_column, "combine", combine, ENUM, combination_names),
        NAMED(part_column, "scope", scope, ENUM, column_scope_names),
        FIELD(part_column, inclusive, U32), FIELD(part_column, listed, U32));
DATASET(label_dataset, "labels", label, FIELD(label, process, U32), FIELD(label, dimension, U32),
        FIELD(label, key, U32), FIELD(label, name, TEXT));
DATASET(site_dataset, "sites", site, FIELD(site, module, TEXT), FIELD(site, build_id, TEXT),
        FIELD(site, function, TEXT), FIELD(site, inlined, TEXT), FIELD(site, file, TEXT),
        FIELD(site, line, U32), FIELD(site, offset, U64));
DATASET(sample_dataset, "samples", sample, FIELD(sample, process, U32), FIELD(sample, thread, U32),
        FIELD(sample, region, U32), FIELD(sample, event, U32), FIELD(sample, site, U32),
        FIELD(sample, samples, U64), FIELD(sample, events, U64));
DATASET(sample_total_dataset, "sample_totals", sample_total, FIELD(sample_total, process, U32),
        FIELD(sample_total, event, U32), FIELD(sample_total, exact_count, U64),
        FIELD(sample_total, lost, U64), FIELD(sample_total, throttles, U64),
        FIELD(sample_total, counted_time, U64), FIELD(sample_total, missed_time, U64),
        FIELD(sample_total, skid, U32));

DATASET(model_dataset, "models", processor_model, FIELD(processor_model, arch, TEXT),
        FIELD(processor_model, processor, TEXT), FIELD(processor_model, constants, TEXT),
        FIELD(processor_model, presence, U32));
DATASET(column_dataset, "count_columns", count_column,
        NAMED(count_column, "name", event.name, TEXT, NULL),
        NAMED(count_column, "unit", event.unit, TEXT, NULL),
        NAMED(count_column, "cause", event.cause, TEXT, NULL),
        NAMED(count_column, "scope", event.scope, ENUM, scope_names),
        FIELD(count_column, model, U32));
DATASET(member_dataset, "members", member, RANK_RECORD(member, record),
        INNER(member, record, setup_time, F64), FIELD(member, node, U32),
        FIELD(member, busy_time, F64), FIELD(member, caused_time, F64));
DATASET(site_sum_dataset, "sites", site_sum, FIELD(site_sum, call, TEXT),
        FIELD(site_sum, name, TEXT), FIELD(site_sum, region, U32), FIELD(site_sum, is_lock, U32),
        FIELD(site_sum, calls, F64), FIELD(site_sum, time, F64), FIELD(site_sum, wait, F64),
        FIELD(site_sum, wait_error, F64), FIELD(site_sum, caused, F64),
        FIELD(site_sum, late_rank, I32), FIELD(site_sum, late_region, U32),
        FIELD(site_sum, late_time, F64));
DATASET(note_dataset, "notes", note, FIELD(note, text, TEXT), FIELD(note, first_rank, I32),
        FIELD(note, ranks, U32));
DATASET(mark_dataset, "marks", marks, FIELD(marks, flags, U32), FIELD(marks, slowest_rank, I32),
        FIELD(marks, busiest_rank, I32), FIELD(marks, open_threads, U32),
        FIELD(marks, open_rank, I32), FIELD(marks, open_thread, U32));

static const struct member_field node_fields[] = {{"name", 0, FIELD_TEXT, NULL}};
const struct dataset node_dataset = {"nodes", sizeof(char *), node_fields, 1};
