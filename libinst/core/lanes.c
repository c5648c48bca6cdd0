#include "core/lanes.h"

#include "core/notes.h"
#include "core/pages.h"
#include "core/quiet.h"
#include "core/source.h"
#include "support/clock.h"

#include <pthread.h>

static struct lane *_Atomic newest_lane;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

struct lane *lanes_newest(void)
{
    return newest_lane;
}

static struct lane *find_or_add(struct lane *master, uint32_t depth, uint32_t number,
                                const void *start_function)
{
    struct lane *found = NULL;
    struct quiet saved;
    quiet_begin(&saved);
    pthread_mutex_lock(&lock);
    for (struct lane *lane = newest_lane; lane; lane = lane->next)
        if (lane->master == master && lane->depth == depth && lane->number == number &&
            lane->start_function == start_function && (master || !lane->is_taken))
            found = lane;
    if (!found && (found = arena_alloc(sources_sizes()->lane))) {
        found->next = newest_lane;
        found->master = master;
        found->created_at = clock_nanoseconds();
        found->depth = depth;
        found->number = number;
        found->start_function = start_function;
        found->index = found->next ? found->next->index + 1 : 0;
        newest_lane = found;
    }
    if (found)
        found->is_taken = true;
    pthread_mutex_unlock(&lock);
    quiet_end(&saved);
    return found;
}

struct lane *lane_for_worker(struct lane *master, uint32_t depth, uint32_t number)
{
    return find_or_add(master, depth, number, NULL);
}

struct lane *lane_take(const void *start_function)
{
    return find_or_add(NULL, 0, 0, start_function);
}

void lane_give_back(struct lane *lane)
{
    pthread_mutex_lock(&lock);
    lane->is_taken = lane->index == 0;
    pthread_mutex_unlock(&lock);
}

static struct cell *cell_create(const struct path *path)
{
    struct cell *cell = arena_alloc(sources_sizes()->cell);
    if (!cell)
        return NULL;
    cell->path = path;
    cell->is_fold = path->is_fold;
    /* A fold answers to no key or name, so it is always looked up afresh. */
    cell->key = path->is_fold ? path : path->region.key;
    cell->name = path->region.name;
    return cell;
}

struct cell *cell_add_annex(struct cell *cell)
{
    struct cell *annex = cell_create(cell->path);
    if (annex) {
        annex->is_annex = true;
        annex->outer = cell;
        cell->annex = annex;
    }
    return annex;
}

struct cell *lane_add_cell(struct lane *lane, const struct path *path)
{
    struct cell *_Atomic *page = lane->pages[path->id / CELLS_PER_PAGE];
    if (!page) {
        page = arena_alloc(CELLS_PER_PAGE * sizeof *page);
        lane->pages[path->id / CELLS_PER_PAGE] = page;
    }
    struct cell *cell = page ? cell_create(path) : NULL;
    if (path->id)
        lane->has_regions = true;
    if (cell)
        page[path->id % CELLS_PER_PAGE] = cell;
    else
        note_add("memory ran out, so some regions were not recorded");
    return cell;
}

static bool is_in_outer_team(const struct lane *lane)
{
    return lane->index == 0 || (lane->master && lane->master->index == 0 && lane->depth == 0);
}

/* The outer team has its OpenMP numbers. Other threads with regions follow, and then the rest. */
void lanes_number(const struct lane *newest, uint32_t *threads)
{
    uint32_t last[2] = {0}, highest = 0;
    for (const struct lane *lane = newest; lane; lane = lane->next) {
        threads[lane->index] = !lane->has_regions;
        last[threads[lane->index]] += !is_in_outer_team(lane);
        if (is_in_outer_team(lane) && lane->number > highest)
            highest = lane->number;
    }
    last[1] += last[0];
    for (const struct lane *lane = newest; lane; lane = lane->next)
        threads[lane->index] =
            is_in_outer_team(lane) ? lane->number : highest + last[threads[lane->index]]--;
}
