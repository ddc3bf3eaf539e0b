// States met in random play, for experiments to start from.
#pragma once

#include "search/learn/trials.h"

typedef struct {
    uint32_t walkers; // separate runs from the start...
    uint32_t stops;   // ...each sampled this often...
    uint32_t gap;     // ...this many frames apart, up to SAMPLE_GAP_LIMIT
} SamplePlan;

enum { SAMPLE_GAP_LIMIT = 32 };

typedef struct {
    SamplePlan plan;
    uint32_t count;
    uint32_t size;
    uint8_t *states; // stop by stop
    uint8_t *varies; // by row: whether some sample differs from the start there
} PlaySamples;

// They last as long as the runner.
bool samples_take(PlaySamples *samples, TrialRunner *runner, const uint8_t *start, SamplePlan plan);

static inline uint8_t *samples_state(const PlaySamples *samples, uint32_t index) {
    return samples->states + (size_t)(index % samples->count) * samples->size;
}

// The nth of `count` samples from different walkers, early to late.
static inline uint8_t *samples_spread(const PlaySamples *samples, uint32_t n, uint32_t count) {
    const SamplePlan plan = samples->plan;
    return samples_state(samples, n * plan.stops / count * plan.walkers + n % plan.walkers);
}
