#include "tools/query/call_table.h"

#include "format/calls.h"
#include "tools/query/keys.h"
#include "tools/query/untimed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PAIRS = 4000000 };

enum { BYTES, WAIT, WAIT_ERROR, CAUSED, CAUSED_ERROR, LOCK_WAIT, TIME_ERROR, DECLARED_COUNT };
static const char *const declared_names[DECLARED_COUNT] = {"bytes",
                                                           "mpi_wait_time",
                                                           "mpi_wait_time_error",
                                                           "caused_wait_time",
                                                           "caused_wait_time_error",
                                                           "lock_wait_time",
                                                           "time_error"};

/* One thread's figures, or their sum. NaN where there are none. */
struct figures {
    double calls, time, declared[DECLARED_COUNT];
};

struct call_sums {
    const size_t *measures; /* the summary's, for each of the declared ones */
    struct figures figures;
    double longest;
    /* Rows come thread by thread, and several of one thread may have the same key. */
    uint64_t last_thread;
    double last_time;
    struct call_place place;
};

struct calls {
    const struct summary *summary;
    struct regions keys;
    struct call_sums *sums;
    size_t sum_count, measures[DECLARED_COUNT];
    bool *regions_wanted, is_recorded;
    const struct launch_part *part;
    struct breakdown *breakdown;
};

static struct figures figures_of(double calls, double time, double bytes)
{
    return (struct figures){calls, time, {bytes, NAN, NAN, NAN, NAN, NAN, NAN}};
}

static void add_number(double *sum, double more)
{
    if (!isnan(more))
        *sum = isnan(*sum) ? more : *sum + more;
}

static void add_figures(struct call_sums *sums, uint64_t thread, const struct figures *more)
{
    sums->last_time = (sums->last_thread == thread ? sums->last_time : 0) + more->time;
    sums->last_thread = thread;
    sums->longest = fmax(sums->longest, sums->last_time);
    add_number(&sums->figures.calls, more->calls);
    add_number(&sums->figures.time, more->time);
    for (size_t i = 0; i < DECLARED_COUNT; i++)
        add_number(&sums->figures.declared[i], more->declared[i]);
}

/* Takes the name over. The place of a new key is for the caller to fill in. */
static struct call_sums *sums_named(struct calls *calls, char *name, bool *is_new)
{
    const size_t key = regions_add(&calls->keys, calls->sum_count ? 0 : -1,
                                   calls->sum_count ? KIND_USER : KIND_PROGRAM, name, "");
    free(name);
    if ((*is_new = key == calls->sum_count))
        *APPEND(calls->sums, calls->sum_count) =
            (struct call_sums){.measures = calls->measures,
                               .figures = figures_of(NAN, NAN, NAN),
                               .longest = NAN,
                               .place = {.size = NAN, .rank = NAN, .peer = NAN}};
    return &calls->sums[key];
}

static void add_row(struct calls *calls, struct call_sums *sums, size_t process, uint32_t thread,
                    const struct figures *figures)
{
    const uint64_t id = (uint64_t)calls->part->part->processes[process].record.rank << 32 | thread;
    add_figures(sums, id, figures);
    add_figures(&calls->sums[0], id, figures);
}

static void break_down(const struct calls *calls, const struct call_sums *sums, size_t process,
                       size_t region, const struct figures *figures)
{
    const struct origin origin = {(size_t)(sums - calls->sums), calls->part->regions[region],
                                  calls->part->part->processes[process].record.rank};
    breakdown_add(calls->breakdown, origin, "calls", figures->calls);
    breakdown_add(calls->breakdown, origin, "thread_time", figures->time);
    for (size_t i = 0; i < DECLARED_COUNT; i++)
        breakdown_add(calls->breakdown, origin, declared_names[i], figures->declared[i]);
}

static bool wants(const struct calls *calls, size_t region)
{
    const size_t position = calls->part->regions[region];
    return position != NO_INDEX && calls->regions_wanted[position];
}

static void add_site(void *context, const struct site_row *row)
{
    struct calls *calls = context;
    bool is_new;
    if (!wants(calls, row->region))
        return;
    struct call_sums *sums = sums_named(calls, site_label(row->call, row->name), &is_new);
    if (is_new) {
        sums->place.call = must_strdup(row->call);
        sums->place.kind = row->is_lock ? KIND_OMP : KIND_MPI;
        sums->place.function = site_function(row->name);
        sums->place.source = must_strdup(site_source(row->name));
    }
    struct figures figures = figures_of(row->calls, row->time, row->bytes);
    figures.declared[row->is_lock ? LOCK_WAIT : WAIT] = row->wait;
    figures.declared[WAIT_ERROR] = row->wait_error;
    figures.declared[TIME_ERROR] = row->time_error;
    figures.declared[CAUSED] = row->caused;
    figures.declared[CAUSED_ERROR] = row->caused_error;
    add_row(calls, sums, row->process, row->thread, &figures);
    break_down(calls, sums, row->process, row->region, &figures);
}

static void collect_sites(void *context, const struct launch_part *part)
{
    struct calls *calls = context;
    calls->part = part;
    calls->is_recorded |= part_visit_sites(part->part, part->included, add_site, calls);
}

static void collect_sizes(void *context, const struct launch_part *part)
{
    enum { THREAD = 1, REGION, CLASS };
    struct calls *calls = context;
    const struct part_table *table = part_known_table(part->part, &mpi_sizes);
    calls->part = part;
    calls->is_recorded |= table || part_known_table(part->part, &lock_sites);
    for (size_t row = 0; table && row < table->row_count; row++) {
        const uint32_t *keys = part_table_keys(table, row);
        const double *values = part_table_values(table, row);
        const char *call = part->part->regions.items[keys[REGION]].name;
        bool is_new;
        if (!part->included[keys[0]] || !wants(calls, keys[REGION]) || keys[CLASS] >= SIZE_CLASSES)
            continue;
        /* So that names sort by size. */
        struct call_sums *sums =
            sums_named(calls, must_format("%s %02u", call, keys[CLASS]), &is_new);
        if (is_new) {
            sums->place.call = must_strdup(call);
            sums->place.kind = KIND_MPI;
            sums->place.size = floor(ldexp(0.5, (int)keys[CLASS]));
        }
        struct figures figures =
            figures_of(values[SIZE_CALLS], values[SIZE_TIME], values[SIZE_BYTES]);
        const double share = time_error_share(calls->summary, part->regions[keys[REGION]]);
        figures.declared[TIME_ERROR] = share > 0 ? share * values[SIZE_TIME] : NAN;
        add_row(calls, sums, keys[0], keys[THREAD], &figures);
        break_down(calls, sums, keys[0], keys[REGION], &figures);
    }
}

static void add_pair(struct calls *calls, uint32_t from, uint32_t to, double messages, double bytes)
{
    bool is_new;
    if (!(messages > 0) || calls->sum_count > MOST_PAIRS)
        return;
    struct call_sums *sums = sums_named(calls, must_format("%010u %010u", from, to), &is_new);
    const struct figures figures = figures_of(messages, NAN, bytes);
    sums->place.rank = from == OTHER_PEERS ? NAN : (double)from;
    sums->place.peer = to == OTHER_PEERS ? NAN : (double)to;
    add_row(calls, sums, 0, 0, &figures);
}

/* What a rank fetches from a window goes from the window's owner to it. */
static void collect_peers(void *context, const struct launch_part *part)
{
    struct calls *calls = context;
    const struct part_table *table = part_known_table(part->part, &mpi_peers);
    calls->part = part;
    calls->is_recorded |= table || part_known_table(part->part, &lock_sites);
    for (size_t row = 0; table && row < table->row_count; row++) {
        const uint32_t *keys = part_table_keys(table, row),
                       rank = (uint32_t)part->part->processes[keys[0]].record.rank;
        const double *values = part_table_values(table, row);
        if (!part->included[keys[0]])
            continue;
        add_pair(calls, rank, keys[1], values[PEER_CALLS], values[PEER_BYTES]);
        add_pair(calls, keys[1], rank, values[PEER_FETCHES], values[PEER_FETCHED_BYTES]);
    }
}

static bool open_with(struct query_table *table, const struct query_request *request,
                      part_visitor collect, struct error *error)
{
    const struct summary *summary = results_summary(table->results);
    struct calls *calls = table->state = must_alloc(1, sizeof *calls);
    bool is_new;
    for (size_t i = 0; i < DECLARED_COUNT; i++)
        calls->measures[i] = summary_find_measure(summary, declared_names[i]);
    calls->summary = summary;
    calls->breakdown = request->breakdown;
    calls->regions_wanted = keys_matching(&summary->regions, request->region);
    sums_named(calls, must_strdup("all"), &is_new);
    results_visit_parts(table->results, collect, calls);
    dict_clear(&calls->keys.index);
    table->keys = &calls->keys;
    table->job_sums = calls->sums;
    table->wanted = keys_matching(table->keys, NULL);
    table->wanted[0] = false;
    table->asked_events = "";
    table->absence = "is only counted by region";
    if (calls->sum_count > MOST_PAIRS)
        return fail(error,
                    "more than %d pairs of ranks exchanged messages; report on fewer nodes' files",
                    MOST_PAIRS);
    return calls->is_recorded || fail(error, "this run has no record of sites, sizes or peers: it "
                                             "was imported, or made by an older inst");
}

static bool open_sites(struct query_table *table, const struct query_request *request,
                       struct error *error)
{
    return open_with(table, request, collect_sites, error);
}

static bool open_sizes(struct query_table *table, const struct query_request *request,
                       struct error *error)
{
    return open_with(table, request, collect_sizes, error);
}

static bool open_peers(struct query_table *table, const struct query_request *request,
                       struct error *error)
{
    return request->region
               ? fail(error, "peers are only known for the whole program; leave out --region")
               : open_with(table, request, collect_peers, error);
}

static void close_calls(struct query_table *table)
{
    struct calls *calls = table->state;
    for (size_t key = 0; key < calls->sum_count; key++) {
        free(calls->sums[key].place.call);
        free(calls->sums[key].place.function);
        free(calls->sums[key].place.source);
    }
    regions_clear(&calls->keys);
    free(calls->regions_wanted);
    free(calls->sums);
    free(calls);
}

static double measure_of(const void *sums, enum measure measure)
{
    const struct call_sums *call = sums;
    return measure == MEASURE_CALLS         ? call->figures.calls
           : measure == MEASURE_TIME        ? call->longest
           : measure == MEASURE_THREAD_TIME ? call->figures.time
                                            : NAN;
}

static double declared_of(const void *sums, size_t measure, bool *is_whole)
{
    const struct call_sums *call = sums;
    double number = NAN;
    for (size_t i = 0; i < DECLARED_COUNT; i++)
        if (call->measures[i] == measure)
            number = call->figures.declared[i];
    *is_whole = !isnan(number);
    return number;
}

static struct key_place place_of(const struct query_table *table, size_t key)
{
    return (struct key_place){NO_INDEX, NULL, NAN, NAN,
                              &((const struct calls *)table->state)->sums[key].place};
}

#define TABLE_OPENED_BY(function)                                                                  \
    {                                                                                              \
        .sums_size = sizeof(struct call_sums), .open = (function), .close = close_calls,           \
        .measure = measure_of, .declared = declared_of, .place = place_of                          \
    }

const struct table_type table_of_sites = TABLE_OPENED_BY(open_sites),
                        table_of_sizes = TABLE_OPENED_BY(open_sizes),
                        table_of_peers = TABLE_OPENED_BY(open_peers);
