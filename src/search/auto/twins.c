#include "search/auto/twins.h"

#include <stdlib.h>

#include "base/memory.h"

enum { SIBLINGS = 16, FRAMES = 24, STRAY_PIXELS = 3 };

typedef struct {
    Tracer *tracer;
    const RouteTrace *route;
    const uint32_t *shifts;
    uint8_t *siblings;
    Variation *pokes;
    Steering *steering;
    Error *error;
} TwinFinder;

static bool make_siblings(const TwinFinder *finder, uint32_t frame, uint64_t seed) {
    const uint32_t frames = MIN(frame, FRAMES);
    Input scripts[SIBLINGS][FRAMES];
    Variation plays[SIBLINGS];
    for (uint32_t i = 0; i < SIBLINGS; i++) {
        // They leave the route at different times, so that some differ only a little.
        memcpy(scripts[i], finder->route->inputs + frame - frames, frames * sizeof(Input));
        const uint32_t kept = i * frames / SIBLINGS;
        random_inputs(finder->tracer->problem, seed * SIBLINGS + i, scripts[i] + kept, frames - kept);
        plays[i] = (Variation){.inputs = scripts[i],
                               .last_state = finder->siblings + (size_t)i * finder->tracer->pool->state_size};
    }
    return variations_play(finder->tracer, finder->route,
                           (VariationSpan){.from = frame - frames, .frames = frames}, plays, SIBLINGS,
                           finder->error);
}

static bool try_point(const TwinFinder *finder, uint32_t frame, uint64_t seed) {
    Tracer *tracer = finder->tracer;
    const uint32_t size = tracer->pool->state_size;
    const RowRange picture = tracer->pool->traits.picture;
    if (!make_siblings(finder, frame, seed)) {
        return false;
    }
    Input script[FRAMES];
    random_inputs(tracer->problem, ~seed, script, FRAMES);
    greenzone_seek(&tracer->greenzone, frame);
    const uint8_t *state = greenzone_state(&tracer->greenzone);
    uint32_t count = 1;
    finder->pokes[0] = (Variation){.inputs = script};
    for (uint32_t row = 0; row < size; row++) {
        uint8_t value = state[row];
        for (uint32_t i = 0;
             i < SIBLINGS && value == state[row] && tracer->problem->roles[row] != ROLE_HIDDEN; i++) {
            value = finder->siblings[(size_t)((i + seed) % SIBLINGS) * size + row];
        }
        finder->steering[row].differed = (uint8_t)(finder->steering[row].differed + (value != state[row]));
        if (value != state[row] && row - picture.first >= picture.count) {
            finder->pokes[count++] = (Variation){.inputs = script, .pokes = true, .row = row, .value = value};
        }
    }
    if (!variations_play(tracer, finder->route, (VariationSpan){.from = frame, .frames = FRAMES},
                         finder->pokes, count, finder->error)) {
        return false;
    }
    for (const Variation *poke = finder->pokes + 1; poke < finder->pokes + count; poke++) {
        if (poke->path != finder->pokes->path) {
            finder->steering[poke->row].steered++;
        }
        const TracePoint *own = &finder->pokes->last;
        if (llabs((int64_t)poke->last.x - own->x) >> finder->shifts[0] >= STRAY_PIXELS ||
            llabs((int64_t)poke->last.y - own->y) >> finder->shifts[1] >= STRAY_PIXELS) {
            finder->steering[poke->row].strayed++;
        }
    }
    return true;
}

bool steering_find(Steering *steering, Tracer *tracer, const RouteTrace *route, const Subgoals *subgoals,
                   const uint32_t shifts[2], Error *error) {
    const uint32_t size = tracer->pool->state_size;
    const uint32_t first = subgoals->first_control + 2;
    const TwinFinder finder = {tracer,
                               route,
                               shifts,
                               memory_new(SIBLINGS, size, error),
                               memory_new((size_t)size + 1, sizeof(Variation), error),
                               steering,
                               error};
    bool found = finder.siblings && finder.pokes;
    for (uint32_t point = 0; found && point < STEERING_POINTS && first < subgoals->last_control; point++) {
        found = try_point(
            &finder, first + (uint32_t)((uint64_t)(subgoals->last_control - first) * point / STEERING_POINTS),
            point);
    }
    free(finder.siblings);
    free(finder.pokes);
    return found;
}
