#include "core/ending.h"

#include "core/checkers.h"
#include "core/helper.h"
#include "core/messages.h"
#include "core/notes.h"
#include "core/process.h"
#include "core/rank.h"
#include "core/region.h"
#include "core/snapshot.h"
#include "format/reader.h"
#include "support/clock.h"

#include <errno.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE (SIGNAL_PATIENCE_SECONDS * INT64_C(1000000000))
enum { NAP_NANOSECONDS = 1000000 };

static _Atomic pid_t dying_thread, exiting_thread;
static _Atomic int64_t overdue_at = INT64_MAX;
static atomic_bool has_aborted, is_past, needs_revising;
static _Atomic int exit_status, write_error;

struct last_words {
    enum ending ending;
    int32_t code;
    bool may_go_on;
};

static void write_last(void *argument)
{
    const struct last_words *last = argument;
    const bool is_unfinalized = last->ending == ENDING_EXIT && rank_is_within_mpi();
    region_settle(last->ending == ENDING_EXIT && !is_unfinalized && !last->may_go_on);
    write_error = snapshot_write_ending(is_unfinalized ? ENDING_UNFINALIZED : last->ending,
                                        last->code, last->may_go_on)
                      ? 0
                      : errno;
}

/* Without inst the process would be dead by now, so this thread must not end it in another way. */
static void wait_for_death(void)
{
    while (dying_thread && dying_thread != kernel_thread_id() && clock_nanoseconds() < overdue_at)
        clock_nap(NAP_NANOSECONDS);
}

static void record(struct last_words last)
{
    if (!process_is_measured())
        return;
    wait_for_death();
    if (!has_aborted && !is_past)
        errand_run(write_last, &last);
    has_aborted |= last.ending == ENDING_ABORT;
    wait_for_death();
}

void ending_record(enum ending ending, int32_t code)
{
    record((struct last_words){ending, code, false});
}

void ending_expect(enum ending ending, int32_t code)
{
    record((struct last_words){ending, code, true});
}

static void go_on(void *unused)
{
    (void)unused;
    snapshots_go_on();
}

void ending_did_not_come(void)
{
    if (process_is_measured())
        errand_run(go_on, NULL);
}

bool ending_by_signal(int number, bool is_fault)
{
    pid_t first = 0;
    if (!process_is_measured())
        return true;
    if (atomic_compare_exchange_strong(&dying_thread, &first, kernel_thread_id())) {
        /* It comes again, and ends a snapshot that the file system is holding up. */
        overdue_at = clock_nanoseconds() + PATIENCE;
        signal_remind(number);
        ending_record(ENDING_SIGNAL, number);
        return true;
    }
    wait_for_death();
    return is_fault || clock_nanoseconds() >= overdue_at;
}

void ending_await_exit(void)
{
    if (!exiting_thread || exiting_thread == kernel_thread_id() || !process_is_measured())
        return;
    for (const int64_t until = clock_nanoseconds() + PATIENCE; clock_nanoseconds() < until;)
        clock_nap(NAP_NANOSECONDS);
}

bool ending_is_past(int *status)
{
    *status = exit_status;
    return is_past && process_is_measured();
}

static void seal(void *unused)
{
    (void)unused;
    const size_t neighbours = process.journal_is_shared
                                  ? launch_ranks_to_await(&process.launch, rank_finalized_size())
                                  : 1;
    /* If this fails the journal stays, and serves as well. */
    if (journal_is_complete(process.journal_path, neighbours))
        helper_run((char *[]){process.inst_command, "seal", process.journal_path, NULL}, NULL);
}

static void say_where(void *unused)
{
    (void)unused;
    if (write_error)
        message_print("cannot write to %s: %s; earlier snapshots are kept", process.folder,
                      strerror(write_error));
    else if (process.folder_is_default)
        message_print("results are in %s; see them with inst merge", process.folder);
}

static void on_process_exit(int status, void *unused)
{
    (void)unused;
    if (!process_is_measured())
        return;
    exit_status = status & 0xff;
    exiting_thread = kernel_thread_id();
    ending_record(ENDING_EXIT, exit_status);
    errand_run(say_where, NULL);
}

void ending_quick_exit_begins(int status)
{
    exit_status = status & 0xff;
}

bool ending_has_begun(void)
{
    return exiting_thread != 0;
}

void ending_revise(void)
{
    needs_revising = true;
}

static void on_quick_exit(void)
{
    ending_record(ENDING_EXIT, exit_status);
}

void ending_register(void)
{
    on_exit(on_process_exit, NULL);
    at_quick_exit(on_quick_exit);
}

static ssize_t read_anything(void *cookie, char *bytes, size_t size)
{
    (void)cookie;
    memset(bytes, 0, size);
    return (ssize_t)size;
}

static int on_stream_closed(void *cookie, off64_t *offset, int whence)
{
    (void)cookie, (void)offset, (void)whence;
    if (exiting_thread && process_is_measured() && !__fpending(stdout)) {
        if (atomic_exchange(&needs_revising, false))
            ending_record(ENDING_EXIT, exit_status);
        wait_for_death();
        if (!atomic_exchange(&is_past, true))
            errand_run(seal, NULL);
    }
    errno = ESPIPE;
    return -1;
}

/* Its exit status is not to be had. */
static void on_checker_death(void)
{
    note_add("a sanitizer ended the program; everything up to then is kept");
    ending_record(ENDING_UNKNOWN, 0);
}

/* Sealing takes a while, in which a launcher may kill the rank, so it has to come after exit() has
 * flushed the program's output. The one thing that exit() does later still is to wind back streams
 * that have unread input. So inst keeps such a stream. */
void ending_start(void)
{
    static char buffer[2];
    checker_on_death(on_checker_death);
    FILE *stream = fopencookie(
        NULL, "r", (cookie_io_functions_t){.read = read_anything, .seek = on_stream_closed});
    if (stream && setvbuf(stream, buffer, _IOFBF, sizeof buffer) == 0)
        getc(stream);
}
