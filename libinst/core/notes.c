#include "core/notes.h"

enum { MOST_NOTES = 32 };

static const char *_Atomic notes[MOST_NOTES];

void note_add(const char *text)
{
    for (size_t i = 0; i < MOST_NOTES; i++) {
        const char *there = notes[i];
        if (there == text || (!there && atomic_compare_exchange_strong(&notes[i], &there, text)) ||
            there == text)
            return;
    }
}

void notes_put(struct journal_writer *writer)
{
    for (size_t i = 0; i < MOST_NOTES && notes[i]; i++)
        journal_put(writer, ITEM_NOTE, NULL, 0, (const char *[]){notes[i], NULL});
}
