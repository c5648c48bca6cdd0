/* Collects the threads' samples by region and address. A thread only marks how far its ring had
 * got when its region changed; the samples are sorted later, as a rule by the flusher. */
#ifndef INST_RUNTIME_SAMPLES_H
#define INST_RUNTIME_SAMPLES_H

#include "runtime/thread.h"

enum { MOST_MARKS = 256 };

/* One event on one thread. */
struct sample_source {
    struct sampler sampler;
    uint64_t marked;                  /* the head of the last mark */
    _Atomic uint32_t written, sorted; /* marks so far */
    struct sample_mark {
        uint64_t head;
        const struct slot *slot;
        uint32_t path;
    } marks[MOST_MARKS];
};

void samples_open(struct thread *self);
void samples_close(struct thread *self);
void samples_add_mark(struct thread *self, size_t event);
/* These two are safe in a signal handler. */
void samples_sort_all(void);
/* Adds the sampled events, then the samples of slots and paths that the snapshot has. */
void samples_put(struct journal_writer *writer, uint32_t slots, uint32_t paths);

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
