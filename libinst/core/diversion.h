/* Keeps what others allocate for inst out of the program's malloc arena: the loader's records of
 * PAPI, the C library's streams, libpfm's tables.
 *
 * Anyone may free such a block later, so it has to be a real one of glibc's. It is asked for at a
 * size that glibc gives a mapping of its own, and then shrunk. */
#ifndef INST_CORE_DIVERSION_H
#define INST_CORE_DIVERSION_H

/* Diverts the calling thread's allocations. For one thread at a time. */
void diversion_begin(void);
/* Takes in the library that has this function as well. */
void diversion_add(const void *function);
void diversion_end(void);

#endif
