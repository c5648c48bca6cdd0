/* The file descriptors that inst keeps open inside a program.
 *
 * Each is moved out of the program's way: above its limit where there is room, or else to a high
 * number. Its owner knows it by a handle, so it can move again if the program asks for that very
 * number. Before use it is checked to be still the same file, since a program can close it by a
 * bare system call. Everything here is thread-safe, and safe in a signal handler. */
#ifndef INST_SUPPORT_DESCRIPTORS_H
#define INST_SUPPORT_DESCRIPTORS_H

#include "support/base.h"

#include <sys/types.h>

/* The kernel gives a new descriptor the lowest free number, where another thread's dup2() could
 * meet it. So the two exclude each other: opening lasts until the number is closed or kept. */
void descriptors_opening_begin(void);
void descriptors_opening_end(void);
void descriptors_placing_begin(void);
void descriptors_placing_end(void);

/* Takes the descriptor over, and returns its handle. On failure, also of the call that gave
 * `number`, it is closed and the result is -1 with errno. */
int32_t descriptor_keep(int number);
/* Accepts -1. If another thread has it pinned, that one closes it. */
void descriptor_close(int32_t handle);

/* The number, valid until descriptor_unpin(). If the program has closed it, -1 with EBADF. */
int descriptor_pin(int32_t handle);
void descriptor_unpin(int32_t handle);
/* These pin the descriptor for one call. */
ssize_t descriptor_read(int32_t handle, void *buffer, size_t size);
/* From the start of the file. It is no cancellation point. */
ssize_t descriptor_read_start(int32_t handle, void *buffer, size_t size);
int descriptor_control(int32_t handle, unsigned long request, uintptr_t argument);

/* Says that this thread has opened it as a counter of the kernel's, alone or leading a group or as
 * a member of one. */
void descriptor_note_counter(int32_t handle, bool is_member, bool is_running);
/* Starts or stops each counter that this thread has opened, so that it is as inst last left it. */
void descriptors_restore_counters(void);

/* Whether the number is one of inst's. */
bool descriptors_have(int number);
/* The lowest of inst's numbers from `first` on, or -1. */
int descriptors_next(unsigned first);
/* Frees the number for the program, if inst has it. */
void descriptors_vacate(int number);
/* For a forked child, which has no use for them. */
void descriptors_close_all(void);

#endif
