#include "runtime/slot.h"

#include "runtime/pages.h"
#include "runtime/quiet.h"
#include "runtime/session.h"

#include <pthread.h>

static struct slot *_Atomic newest_slot;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

struct slot *slots_newest(void)
{
    return newest_slot;
}

static struct slot *find_or_add(struct slot *master, uint32_t depth, uint32_t number)
{
    struct slot *found = NULL;
    struct quiet saved;
    quiet_begin(&saved);
    pthread_mutex_lock(&lock);
    for (struct slot *slot = newest_slot; slot; slot = slot->next)
        if (slot->master == master && slot->depth == depth && slot->number == number &&
            (master || !slot->is_taken))
            found = slot;
    if (!found && (found = arena_alloc(sizeof *found))) {
        found->next = newest_slot;
        found->master = master;
        found->depth = depth;
        found->number = number;
        found->index = found->next ? found->next->index + 1 : 0;
        newest_slot = found;
    }
    if (found)
        found->is_taken = true;
    pthread_mutex_unlock(&lock);
    quiet_end(&saved);
    return found;
}

struct slot *slot_for_worker(struct slot *master, uint32_t depth, uint32_t number)
{
    return find_or_add(master, depth, number);
}

struct slot *slot_take(void)
{
    return find_or_add(NULL, 0, 0);
}

void slot_give_back(struct slot *slot)
{
    pthread_mutex_lock(&lock);
    slot->is_taken = slot->index == 0;
    pthread_mutex_unlock(&lock);
}

struct cell *cell_create(const struct path *path)
{
    const size_t values = 2 * session.width * sizeof(uint64_t);
    const size_t dealt = session.rotates ? session.plan->group_count * sizeof(struct dealt) : 0;
    struct cell *cell = arena_alloc(sizeof *cell + values + dealt);
    if (!cell)
        return NULL;
    cell->path = path;
    cell->is_fold = path->is_fold;
    /* A fold answers to no key or name, so it is always looked up afresh. */
    cell->key = path->is_fold ? path : path->region.key;
    cell->name = path->region.name;
    cell->chance = UINT32_MAX;
    cell->period = 1;
    cell->long_after = session.affordable;
    cell->dealt = (struct dealt *)((char *)cell->values + values);
    return cell;
}

struct cell *slot_add_cell(struct slot *slot, const struct path *path)
{
    struct cell *_Atomic *page = slot->pages[path->id / CELLS_PER_PAGE];
    if (!page) {
        page = arena_alloc(CELLS_PER_PAGE * sizeof *page);
        slot->pages[path->id / CELLS_PER_PAGE] = page;
    }
    struct cell *cell = page ? cell_create(path) : NULL;
    if (cell)
        page[path->id % CELLS_PER_PAGE] = cell;
    else
        session_note("memory ran out, so some regions were not recorded");
    return cell;
}

static bool is_in_outer_team(const struct slot *slot)
{
    return slot->index == 0 || (slot->master && slot->master->index == 0 && slot->depth == 0);
}

void slots_number(const struct slot *newest, uint32_t *threads)
{
    uint32_t highest = 0, others = 0;
    for (const struct slot *slot = newest; slot; slot = slot->next) {
        others += !is_in_outer_team(slot);
        if (is_in_outer_team(slot) && slot->number > highest)
            highest = slot->number;
    }
    for (const struct slot *slot = newest; slot; slot = slot->next)
        threads[slot->index] = is_in_outer_team(slot) ? slot->number : highest + others--;
}
