#include "search/improve/trajectory.h"

#include <stdlib.h>

#include "base/memory.h"

bool trajectory_reserve(Trajectory *trajectory, uint32_t frames, Error *error) {
    const size_t room = (size_t)frames + 1;
    return memory_reserve(&trajectory->inputs, &trajectory->input_room, room, sizeof(Input), error) &&
           memory_reserve(&trajectory->points, &trajectory->point_room, room, sizeof(PathPoint), error);
}

bool trajectory_copy(Trajectory *copy, const Trajectory *trajectory, uint32_t frames, Error *error) {
    if (!trajectory_reserve(copy, frames, error)) {
        return false;
    }
    memcpy(copy->inputs, trajectory->inputs, frames * sizeof(Input));
    memcpy(copy->points, trajectory->points, ((size_t)frames + 1) * sizeof(PathPoint));
    copy->frames = frames;
    return true;
}

void trajectory_free(Trajectory *trajectory) {
    free(trajectory->inputs);
    free(trajectory->points);
    *trajectory = (Trajectory){0};
}

uint32_t inputs_until_last(const Input *inputs, uint32_t frames) {
    while (frames > 0 && inputs[frames - 1] == 0) {
        frames--;
    }
    return frames;
}
