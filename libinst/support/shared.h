/* Values that one thread writes and the snapshot reads. These compile to plain loads and stores. */
#ifndef INST_SUPPORT_SHARED_H
#define INST_SUPPORT_SHARED_H

#include <stdatomic.h>

#define PEEK(place) atomic_load_explicit(&(place), memory_order_relaxed)
#define POKE(place, value) atomic_store_explicit(&(place), (value), memory_order_relaxed)
/* For a pointer that a reader will follow. */
#define PUBLISH(place, value) atomic_store_explicit(&(place), (value), memory_order_release)
#define BUMP(place, amount) POKE(place, PEEK(place) + (amount))

/* For a function that reads what another thread is changing, and checks afterwards whether that
 * was whole, as under a sequence lock. */
#define RACY __attribute__((no_sanitize_thread))

#endif
