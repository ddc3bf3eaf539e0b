#include "search/auto/twins.h"

#include <stdlib.h>

#include "base/memory.h"

enum { POINTS = 32, SIBLINGS = 16, FRAMES = 24, OFTEN = 3 };
enum { POSE_SAMPLES = 256, MOST_VALUES = 12, MOST_POSES = 48, POSE_POINTS = 12 };

typedef struct {
    Tracer *tracer;
    const RouteTrace *route;
    uint8_t *siblings;
    Variation *pokes;
    uint8_t *differed; // for each row, at how many points
    uint8_t *steering;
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
        finder->differed[row] = (uint8_t)(finder->differed[row] + (value != state[row]));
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
            finder->steering[poke->row]++;
        }
    }
    return true;
}

bool twins_hide(Tracer *tracer, const RouteTrace *route, const Subgoals *subgoals, uint8_t *roles,
                uint8_t *steering, Error *error) {
    const uint32_t size = tracer->pool->state_size;
    const uint32_t first = subgoals->first_control + 2;
    const TwinFinder finder = {tracer,
                               route,
                               memory_new(SIBLINGS, size, error),
                               memory_new((size_t)size + 1, sizeof(Variation), error),
                               memory_new(size, 1, error),
                               steering,
                               error};
    bool found = finder.siblings && finder.pokes && finder.differed;
    memset(steering, 0, size);
    for (uint32_t point = 0; found && point < POINTS && first < subgoals->last_control; point++) {
        found = try_point(
            &finder, first + (uint32_t)((uint64_t)(subgoals->last_control - first) * point / POINTS), point);
    }
    for (uint32_t row = 0; found && row < size; row++) {
        const bool is_twin = finder.differed[row] >= OFTEN && steering[row] == 0;
        roles[row] = is_twin && !subgoals_read(subgoals, row) ? ROLE_HIDDEN : roles[row];
    }
    free(finder.siblings);
    free(finder.pokes);
    free(finder.differed);
    return found;
}

// How many different sets of values the rows take in the samples.
static uint32_t count_poses(const uint32_t *rows, uint32_t count, const uint8_t *states, size_t size) {
    uint64_t seen[POSE_SAMPLES];
    uint32_t poses = 0;
    for (const uint8_t *state = states; state < states + POSE_SAMPLES * size; state += size) {
        uint64_t pose = 0;
        for (uint32_t i = 0; i < count; i++) {
            pose = pose << 8 | state[rows[i]];
        }
        uint32_t at = 0;
        while (at < poses && seen[at] != pose) {
            at++;
        }
        seen[at] = pose;
        poses += at == poses;
    }
    return poses;
}

bool pose_choose(Pose *pose, Tracer *tracer, const RouteTrace *route, const Subgoals *subgoals,
                 const uint8_t *steering, Error *error) {
    const size_t size = tracer->pool->state_size;
    uint8_t *states = memory_new(POSE_SAMPLES, size, error);
    const bool sampled = states && greenzone_load(&tracer->greenzone, route->inputs, route->frames, error);
    const uint64_t span = subgoals->last_control - MIN(subgoals->first_control, subgoals->last_control);
    for (uint32_t i = 0; sampled && i < POSE_SAMPLES; i++) {
        greenzone_seek(&tracer->greenzone, subgoals->first_control + (uint32_t)(span * i / POSE_SAMPLES));
        memcpy(states + i * size, greenzone_state(&tracer->greenzone), size);
    }
    *pose = (Pose){0};
    uint32_t poses = 1;
    for (uint32_t times = POINTS; sampled && times >= POSE_POINTS; times--) {
        for (uint32_t row = 0; row < size && pose->count < POSE_LIMIT; row++) {
            pose->rows[pose->count] = row;
            if (steering[row] == times && !subgoals_read(subgoals, row) &&
                count_poses(&row, 1, states, size) <= MOST_VALUES) {
                const uint32_t more = count_poses(pose->rows, pose->count + 1, states, size);
                const bool fits = more > poses && more <= MOST_POSES;
                poses = fits ? more : poses;
                pose->count += fits;
            }
        }
    }
    free(states);
    return sampled;
}
