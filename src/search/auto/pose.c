#include "search/auto/pose.h"

#include <stdlib.h>

#include "base/memory.h"

enum { POSE_SAMPLES = 256, MOST_VALUES = 40, MOST_POSES = 64, LEAST_POINTS = 8 };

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

static bool is_position(Tracer *tracer, uint32_t row) {
    Worker *worker = &tracer->greenzone.worker;
    Evaluation evaluations[2];
    for (Evaluation *evaluation = evaluations; evaluation < evaluations + 2; evaluation++) {
        *batch_row(&worker->machine->batch, row) ^= UINT8_MAX;
        *evaluation = (Evaluation){.active = 1, .stage = {tracer->problem->start_stage}};
        worker_evaluate(worker, (StepResult){0}, evaluation);
    }
    return evaluations[0].x[0] != evaluations[1].x[0] || evaluations[0].y[0] != evaluations[1].y[0];
}

// Those that steer most come first, for as long as the poses stay few enough to be met again.
bool pose_choose(Pose *pose, Tracer *tracer, const RouteTrace *route, const Subgoals *subgoals,
                 const Steering *steering, Error *error) {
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
    for (uint32_t times = STEERING_POINTS; sampled && times >= LEAST_POINTS; times--) {
        for (uint32_t row = 0; row < size && pose->count < POSE_LIMIT; row++) {
            pose->rows[pose->count] = row;
            if (steering[row].strayed == times && !subgoals_read(subgoals, row) &&
                !is_position(tracer, row) && count_poses(&row, 1, states, size) <= MOST_VALUES) {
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
