/* The measurement of this process, from its start. It comes last in the core: it sets every other
 * module going, and is how wrappers and sources get hold of their thread. */
#ifndef INST_CORE_SESSION_H
#define INST_CORE_SESSION_H

#include "core/process.h"
#include "core/threads.h"

bool session_is_disabled(void);
/* Called once, as the library is loaded. False if inst is to stay out of this process. */
bool session_load(char **arguments);
/* Starts measuring, unless this is a process that is only measured once it has a region. */
void session_begin(void);
/* Records the loaded libraries, after the sources have dealt with those that were there before. */
void session_note_libraries(void);
/* Starts a waiting session, and attaches the thread. NULL if it is not to be measured. */
struct thread *session_attach(void);

/* The calling thread, inside inst until thread_leave(); NULL if it must not be measured now. */
static inline struct thread *session_enter(void)
{
    struct thread *self = this_thread;
    if (UNLIKELY(!self) && (PEEK(process.state) == PROCESS_OFF || !(self = session_attach())))
        return NULL;
    if (UNLIKELY(self->activity != ACTIVITY_WORKING))
        return NULL;
    thread_enter(self);
    return self;
}

#endif
