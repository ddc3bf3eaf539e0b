#include "search/improve/recorder.h"

#include <assert.h>

#include "base/memory.h"

bool recorder_open(Recorder *recorder, Greenzone *greenzone, uint32_t origin, const Evaluator *evaluator,
                   Error *error) {
    *recorder = (Recorder){.greenzone = greenzone, .origin = origin};
    if (!worker_bind(&greenzone->worker, evaluator, NULL, error) ||
        !trajectory_reserve(&recorder->trajectory, 0, error)) {
        return false;
    }
    Evaluation evaluation = {.active = 1};
    greenzone_seek(greenzone, origin);
    worker_evaluate(&greenzone->worker, (StepResult){0}, &evaluation);
    recorder->trajectory.points[0] = point_of(evaluator, &evaluation, 0);
    return true;
}

void recorder_close(Recorder *recorder) {
    if (recorder->greenzone) {
        worker_unbind(&recorder->greenzone->worker);
    }
    trajectory_free(&recorder->trajectory);
    *recorder = (Recorder){0};
}

bool recorder_step(Recorder *recorder, Input input, Error *error) {
    Trajectory *trajectory = &recorder->trajectory;
    Evaluation evaluation = {
        .active = 1, .depth = trajectory->frames + 1, .stage = {trajectory_end(trajectory)->stage}};
    if (!trajectory_reserve(trajectory, trajectory->frames + 1, error) ||
        !greenzone_step(recorder->greenzone, input, &evaluation, error)) {
        return false;
    }
    trajectory->inputs[trajectory->frames++] = input;
    trajectory->points[trajectory->frames] = point_of(recorder->greenzone->worker.evaluator, &evaluation, 0);
    return true;
}

void recorder_rewind(Recorder *recorder, uint32_t frames) {
    assert(frames <= recorder->trajectory.frames);
    recorder->trajectory.frames = frames;
    greenzone_seek(recorder->greenzone, recorder->origin + frames);
}

bool recorder_load(Recorder *recorder, const Input *inputs, uint32_t frames, Error *error) {
    const Trajectory *trajectory = &recorder->trajectory;
    uint32_t same = 0;
    while (same < MIN(frames, trajectory->frames) && inputs[same] == trajectory->inputs[same]) {
        same++;
    }
    recorder_rewind(recorder, same);
    for (uint32_t frame = same; frame < frames; frame++) {
        if (!recorder_step(recorder, inputs[frame], error)) {
            return false;
        }
    }
    return true;
}

bool trajectory_record(Trajectory *trajectory, Greenzone *greenzone, uint32_t origin, uint32_t frames,
                       const Evaluator *evaluator, Error *error) {
    Recorder recorder;
    const bool recorded = recorder_open(&recorder, greenzone, origin, evaluator, error) &&
                          recorder_load(&recorder, greenzone->inputs + origin, frames, error);
    *trajectory = recorder.trajectory;
    recorder.trajectory = (Trajectory){0};
    recorder_close(&recorder);
    return recorded;
}
