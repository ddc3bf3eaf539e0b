#include "search/improve/line.h"

#include <stdlib.h>

#include "base/memory.h"

bool line_reserve(Line *line, uint32_t frames, Error *error) {
    const size_t room = (size_t)frames + 1;
    return memory_reserve(&line->inputs, &line->input_room, room, sizeof(Input), error) &&
           memory_reserve(&line->points, &line->point_room, room, sizeof(Point), error);
}

bool line_copy(Line *copy, const Line *line, uint32_t frames, Error *error) {
    if (!line_reserve(copy, frames, error)) {
        return false;
    }
    memcpy(copy->inputs, line->inputs, frames * sizeof(Input));
    memcpy(copy->points, line->points, ((size_t)frames + 1) * sizeof(Point));
    copy->frames = frames;
    return true;
}

void line_free(Line *line) {
    free(line->inputs);
    free(line->points);
    *line = (Line){0};
}

uint32_t inputs_until_last(const Input *inputs, uint32_t frames) {
    while (frames > 0 && inputs[frames - 1] == 0) {
        frames--;
    }
    return frames;
}
