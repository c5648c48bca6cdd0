#include "sources/samples/sample_cost.h"

#include "support/clock.h"

#include <math.h>

enum { SAMPLES = 3, PERIOD_MICROSECONDS = 200, MOST_PERIODS = 10 };

/* A loop reads the clock, and a sample shows as a gap just before the ring moves. */
double sample_cost_measure(const struct sampled_event *clock)
{
    struct sampled_event trial = *clock;
    struct sampler sampler;
    double gaps[SAMPLES] = {0};
    trial.period = UINT64_C(1000) * PERIOD_MICROSECONDS;
    if (sampler_open(&sampler, &trial)) {
        int64_t earlier = clock_ticks(), last = earlier;
        const int64_t end = last + MOST_PERIODS * clock_rough_ticks(PERIOD_MICROSECONDS);
        for (uint64_t count = 0, seen = 0; count < SAMPLES && last < end;) {
            const uint64_t head = sampler_head(&sampler);
            const int64_t now = clock_ticks();
            if (head != seen)
                gaps[count++] = (double)(now - earlier);
            seen = head;
            earlier = last;
            last = now;
        }
    }
    sampler_close(&sampler);
    /* The median. */
    return fmax(fmin(gaps[0], gaps[1]), fmin(fmax(gaps[0], gaps[1]), gaps[2]));
}
