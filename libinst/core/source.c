#include "core/source.h"

static struct sizes sizes;

static void place(struct room *room, size_t *end)
{
    room->offset = (*end + 15) / 16 * 16;
    *end = room->offset + room->size;
}

bool sources_start(const struct settings *settings, struct sizes bare)
{
    sizes = bare;
    EACH_SOURCE (source, name) {
        if (source->start && !source->start(settings))
            return false;
        place(&source->per_region, &sizes.cell);
        place(&source->per_lane, &sizes.lane);
        place(&source->per_thread, &sizes.thread);
        if (source->scratch_per_path > sizes.scratch_per_path)
            sizes.scratch_per_path = source->scratch_per_path;
    }
    return true;
}

const struct sizes *sources_sizes(void)
{
    return &sizes;
}

void sources_tick(void)
{
    EACH_SOURCE (source, tick)
        source->tick();
}
