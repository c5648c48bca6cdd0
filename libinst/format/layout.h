/* The journal's format; docs/file-format.md describes it. Numbers are little-endian.
 *
 * A journal is a run of blocks that the node's processes append. Each process keeps two and
 * overwrites them in turn with whole snapshots, so a torn write leaves the one before. */
#ifndef INST_FORMAT_LAYOUT_H
#define INST_FORMAT_LAYOUT_H

#include "support/base.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "the journal is written as it lies in memory");

#define JOURNAL_MAGIC "INSTJRNL"
#define JOURNAL_SUFFIX ".journal"
enum { OLDEST_JOURNAL_VERSION = 1, JOURNAL_VERSION = 2 };

enum block_state {
    BLOCK_RUNNING = 1,
    BLOCK_ENDED,
    BLOCK_DEFINITIONS, /* the text of the user's definitions, written once */
};

struct block_header {
    char magic[8];
    uint32_t version, state;
    uint64_t capacity; /* of the block, with this header */
    uint64_t size;     /* of the items that follow */
    uint64_t process;  /* a random id */
    uint64_t sequence;
    int32_t rank, pid;
    uint64_t checksum; /* of the items, then the fields above */
};

/* An item is this header, a fixed part and NUL-terminated strings. Items come in any order,
 * except that events, modules, paths and frames are numbered as they come. */
struct item_header {
    uint16_t tag, fixed_size;
    uint32_t size; /* of the fixed part and the strings */
};

enum item_tag {
    ITEM_FACT = 1, /* strings: key, value */
    ITEM_RANK,     /* rank_record */
    ITEM_NOTE,     /* strings: text */
    ITEM_EVENT,    /* event_record; strings: name, unit, cause */
    ITEM_MODULE,   /* strings: path, build id in hex */
    ITEM_PATH,     /* path_record; strings: name */
    ITEM_ROW,      /* row_record */
    ITEM_SAMPLE,   /* sample_record */
    ITEM_COUNTS,   /* counts_record, then a count_record for each counted event */
    ITEM_TABLE,    /* table_record; strings: name */
    ITEM_COLUMN,   /* column_record; strings: name, unit, absence, doubt */
    ITEM_VALUES,   /* the table's number and the keys as uint32_t, then a double for each column */
    ITEM_LABEL,    /* label_record; strings: name */
    ITEM_FRAME,    /* frame_record */
};

enum ending {
    ENDING_UNKNOWN,
    ENDING_EXIT,
    ENDING_SIGNAL,
    ENDING_ABORT,
    ENDING_UNFINALIZED,
    ENDING_EXEC
};
enum region_kind {
    KIND_PROGRAM,
    KIND_USER,
    KIND_OMP,
    KIND_MPI,
    KIND_FUNCTION,
    KIND_MODULE,
    KIND_LINE,
    KIND_COUNT
};
enum event_scope { SCOPE_THREAD, SCOPE_SOFTWARE, SCOPE_NODE, SCOPE_SAMPLED };

enum row_flag {
    ROW_OPEN = 1,      /* the thread had not left the region */
    ROW_INNERMOST = 2, /* and was in none of its children */
    ROW_NO_DESCRIPTORS = 4,
    ROW_UNSCHEDULED = 8,
    ROW_WRONG_CORE = 16,
    ROW_SUBSET = 32,       /* counters were read on some of the entries only */
    ROW_EXTRAPOLATED = 64, /* format 1: some group had no turn in over a tenth of the work */
    ROW_CLOSED = 128,      /* the program closed the counters */
    /* These two are on a thread's row for the program. */
    ROW_PLAIN_THREAD = 256,       /* it is neither the main thread nor an OpenMP team's */
    ROW_IDLE_THREAD = 512,        /* it hardly ever did anything, and is left out of sums of time */
    ROW_COMPONENTS_BEHIND = 1024, /* events of PAPI's components were not read to the row's end */
};

enum mpi_use {
    MPI_USE_NONE, /* inst did not see MPI start */
    MPI_USE_SEEN,
    MPI_USE_SEEN_IN_PART,
};

struct rank_record {
    uint64_t process, sequence;
    int32_t rank, size, pid;
    int32_t ending, code;  /* an exit status, signal or MPI_Abort code */
    int32_t uses_mpi;      /* enum mpi_use */
    int32_t threads, cpus; /* the largest team, and the CPUs that it may use */
    int32_t node_cpus;
    int32_t cpu_set;         /* equal for ranks that may use the same CPUs */
    double started, updated; /* seconds since 1970 */
    double setup_time;       /* that inst took to start */
};

/* How far a sample may lie past its cause. From SKID_ANY on, these are the kernel's precise_ip. */
enum skid { SKID_UNSTATED, SKID_ANY, SKID_CONSTANT, SKID_NONE_ASKED, SKID_NONE, SKID_COUNT };

struct event_record {
    uint32_t scope;
    /* For a sampled event. */
    uint32_t skid;
    uint64_t period, exact_count, lost, throttles;
    uint64_t counted_time, missed_time; /* nanoseconds with a counter, and without */
};

/* Of a sampler's time. A thousandth is far below the error of any samples. */
static inline double counted_share(uint64_t counted_time, uint64_t missed_time)
{
    return missed_time > counted_time / 1000
               ? (double)counted_time / (double)(counted_time + missed_time)
               : 1;
}

#define WHY_NO_COUNTER                                                                             \
    "other events held the counters, or the threads ran on another kind of core; sample fewer "    \
    "events, or pin the threads"
#define NEVER_SAMPLED "never scheduled: " WHY_NO_COUNTER

#define NO_MODULE UINT32_MAX

/* A region with an address is named when the journal is sealed. */
struct path_record {
    uint32_t parent, kind, module;
    uint32_t is_return_address;
    uint64_t offset;
};

struct row_record {
    uint32_t thread, region, flags, reserved;
    uint64_t calls;
    double time, wait_time, overhead_time;
};

/* A row that has none of these has missing counts. */
struct counts_record {
    uint32_t thread, region;
    uint32_t flags; /* added to the row's */
    uint32_t reserved;
};

struct count_record {
    double count;   /* NaN if never counted */
    float coverage; /* below 1, `count` is scaled up */
    float error;
};

struct sample_record {
    uint32_t thread, region, event, module;
    uint64_t offset, samples, weight;
};

/* These two store what format/tables.h describes. */
struct table_record {
    uint32_t number; /* within the snapshot */
    uint32_t dimensions, column_count, reserved;
};

struct column_record {
    uint32_t table, position;
    uint32_t combine, scope, inclusive, listed;
};

/* What a key stands for. Without a name, the code at the address gives one when it is sealed. A
 * parallel region has one for each of its first entry's callers, the nearest first. */
struct label_record {
    uint32_t dimension, key, module, reserved;
    uint64_t offset;
};

enum frame_kind {
    FRAME_ROOT,
    FRAME_CODE,
    FRAME_TRUNCATED, /* callers that could not be found */
    FRAME_OTHERS,    /* callees past the limit */
    FRAME_KERNEL,
    FRAME_UNSAMPLED,
};
#define NO_CALLER UINT32_MAX

/* A key of the dimension "stack". It comes after its caller. */
struct frame_record {
    uint32_t caller, kind, module;
    uint32_t is_sampled; /* a row of some table has it */
    uint64_t offset;     /* of a root, the path that its samples fell in */
};

uint64_t block_checksum(const struct block_header *header, const void *items);

#endif
