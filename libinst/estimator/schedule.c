#include "estimator/schedule.h"

/* Changing groups gets a third of the budget. */
static int64_t turn_length(const struct reader *reader)
{
    return (int64_t)(3 * (double)reader->turn.switch_cost / reader->scheme->budget);
}

/* Turns end when the clock passes a multiple of the nearest power of two, so that a node's threads
 * and ranks change groups together and hold each other up only once. */
static bool is_due(const struct reader *reader, int64_t length, int64_t now)
{
    const int32_t bits = 63 - __builtin_clzll((uint64_t)(length + length / 2) | 1);
    return reader->turn.began_at >> bits != now >> bits;
}

/* Fisher and Yates' shuffle, a step at a time. */
static size_t next_group(struct reader *reader)
{
    const size_t count = reader->scheme->group_count, at = reader->turn.next_in_round++ % count;
    for (size_t i = 0; at == 0 && i < count; i++)
        reader->round[i] = (uint16_t)i;
    const size_t chosen = at + reader_random(reader) % (count - at);
    const uint16_t group = reader->round[chosen];
    reader->round[chosen] = reader->round[at];
    return group;
}

/* A region that is entered seldom would otherwise never meet some groups. */
static size_t unmet_group(struct reader *reader, const struct turn_record *record)
{
    size_t group = 0;
    for (size_t left = reader_random(reader) % (reader->scheme->group_count - record->groups_met);
         record->has_met[group] || left--;)
        group++;
    return group;
}

void schedule_entry(struct reader *reader, const struct ledger *ledger, int64_t now)
{
    const struct turn_record *record = ledger->turns;
    const int64_t length = turn_length(reader);
    if (record && record->groups_met < reader->scheme->group_count) {
        if (!record->has_met[reader->turn.group])
            return;
        reader_switch(reader, unmet_group(reader, record), now);
    } else if (is_due(reader, length, now) &&
               (ledger == reader->turn.opener || now - reader->turn.began_at > 2 * length)) {
        reader_switch(reader, next_group(reader), now);
    } else {
        return;
    }
    reader->turn.opener = ledger;
}

void schedule_wait(struct reader *reader, int64_t now)
{
    const int64_t length = turn_length(reader);
    if (reader->innermost && now - reader->innermost->entered_at > 2 * length &&
        is_due(reader, length, now))
        reader_switch(reader, next_group(reader), now);
}

void schedule_follow(struct reader *reader, size_t group, uint64_t master_turn, int64_t now)
{
    if (group != reader->turn.group || master_turn != reader->turn.followed)
        reader_switch(reader, group, now);
    reader->turn.followed = master_turn;
}
