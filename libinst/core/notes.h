/* Remarks for the report, each kept once. Safe on any thread, and in a signal handler. */
#ifndef INST_CORE_NOTES_H
#define INST_CORE_NOTES_H

#include "format/writer.h"

/* `text` must last for good. */
void note_add(const char *text);
void notes_put(struct journal_writer *writer);

#endif
