#include "format/calls.h"

#define SUM(column, in)                                                                            \
    {                                                                                              \
        .name = (column), .unit = (in)                                                             \
    }
#define MOST(column, in)                                                                           \
    {                                                                                              \
        .name = (column), .unit = (in), .combine = COMBINE_MAX                                     \
    }

#define BY_CALLER (BY(THREAD) | BY(REGION) | BY(SITE))

DEFINE_TABLE(mpi_sites, BY_CALLER, SUM("calls", "calls"), SUM("time", "s"), SUM("messages", ""),
             SUM("bytes", "bytes"), SUM("fruitless_time", "s"));
DEFINE_TABLE(mpi_untimed, BY_CALLER, SUM("calls", "calls"), SUM("error", "s"));
DEFINE_TABLE(mpi_sizes, BY(THREAD) | BY(REGION) | BY(SIZE), SUM("calls", "calls"), SUM("time", "s"),
             SUM("bytes", "bytes"));
DEFINE_TABLE(mpi_peers, BY(PEER), SUM("calls", "calls"), SUM("bytes", "bytes"),
             SUM("fetches", "calls"), SUM("fetched_bytes", "bytes"));
DEFINE_TABLE(mpi_episodes, BY_CALLER | BY(SIZE), SUM("own_time", "s"), SUM("two_way_time", "s"),
             SUM("whole_time", "s"), SUM("messages", ""), SUM("quick_own_time", "s"),
             SUM("quick_whole_time", "s"), SUM("quick_messages", ""), SUM("quick_bytes", "bytes"));
DEFINE_TABLE(mpi_matches, BY_CALLER | BY(CALL), MOST("time", "s"), MOST("gap", "s"),
             MOST("chance", ""), MOST("members", ""));
DEFINE_TABLE(mpi_approaches, BY(REGION) | BY(CALL), SUM("time", "s"));
DEFINE_TABLE(lock_sites, BY_CALLER, SUM("calls", "calls"), SUM("time", "s"), MOST("construct", ""));
