/* Collects the threads' samples by region and address. A thread only marks how far its ring had
 * got when its region changed; the samples are sorted later, as a rule by the flusher.
 *
 * Nobody waits for anybody: whoever sorts claims each record by moving the ring's tail, and adds it
 * to a table that only grows. */
#ifndef INST_RUNTIME_SAMPLES_H
#define INST_RUNTIME_SAMPLES_H

#include "format/writer.h"
#include "runtime/thread.h"

enum { MOST_MARKS = 256 };

/* One event on one thread. */
struct sample_source {
    struct sampler sampler;
    uint64_t counted_before; /* by the threads that had this record earlier */
    _Atomic uint64_t counted;
    uint64_t marked;          /* the head of the last mark */
    _Atomic uint32_t written; /* marks so far; one is overwritten once the tail has passed it */
    struct sample_mark {
        _Atomic uint64_t head;
        const struct slot *_Atomic slot;
        _Atomic uint32_t path;
    } marks[MOST_MARKS];
};

bool samples_start(void);
void samples_open(struct thread *self);
/* If another thread is sorting these samples, that one does the closing, a moment later. */
void samples_close(struct thread *self);
bool samples_are_closed(const struct thread *thread);
void samples_add_mark(struct thread *self, size_t event);
/* These two are safe in a signal handler. */
void samples_sort_all(void);
/* Adds the sampled events, then the samples of slots and paths that the snapshot has. `threads`
 * has each slot's thread number. */
void samples_put(struct journal_writer *writer, const uint32_t *threads, uint32_t slots,
                 uint32_t paths);

/* Call before the thread's region changes: new samples belong to the one it is in. */
static inline void samples_mark(struct thread *self)
{
    for (size_t event = 0; event < session.sampled_count; event++) {
        const struct sample_source *source = &self->sources[event];
        if (source->sampler.ring && UNLIKELY(sampler_head(&source->sampler) != source->marked))
            samples_add_mark(self, event);
    }
}

#endif
