#include "search/moves/shot.h"

void shot_places(const ShotParameters *parameters, Shot shot, uint32_t *places) {
    for (size_t i = parameters->count; i-- > 0;) {
        places[i] = shot % parameters->items[i].count;
        shot /= parameters->items[i].count;
    }
}

Shot shot_from_places(const ShotParameters *parameters, const uint32_t *places) {
    Shot shot = 0;
    for (size_t i = 0; i < parameters->count; i++) {
        shot = shot * parameters->items[i].count + places[i];
    }
    return shot;
}

static int32_t value_at(const ShotParameter *parameter, uint32_t place) {
    return (int32_t)(parameter->from + (int64_t)place * parameter->step);
}

void shot_values(const ShotParameters *parameters, Shot shot, int32_t *values) {
    uint32_t places[PARAMETER_LIMIT] = {0};
    shot_places(parameters, shot, places);
    for (size_t i = 0; i < parameters->count; i++) {
        values[i] = value_at(&parameters->items[i], places[i]);
    }
}

bool shot_from_values(const ShotParameters *parameters, const int32_t *values, Shot *shot, Error *error) {
    uint32_t places[PARAMETER_LIMIT] = {0};
    for (size_t i = 0; i < parameters->count; i++) {
        const ShotParameter *parameter = &parameters->items[i];
        const int64_t offset = (int64_t)values[i] - parameter->from;
        if (offset < 0 || offset % parameter->step != 0 || offset / parameter->step >= parameter->count) {
            return FAIL(error, "%s cannot be %d: it goes from %d to %d in steps of %d", parameter->name,
                        values[i], parameter->from, value_at(parameter, parameter->count - 1),
                        parameter->step);
        }
        places[i] = (uint32_t)(offset / parameter->step);
    }
    *shot = shot_from_places(parameters, places);
    return true;
}

void shot_describe(const ShotParameters *parameters, Shot shot, Buffer *text) {
    int32_t values[PARAMETER_LIMIT] = {0};
    shot_values(parameters, shot, values);
    for (size_t i = 0; i < parameters->count; i++) {
        buffer_format(text, "%s%s %d", i ? ", " : "", parameters->items[i].name, values[i]);
    }
}

uint32_t shot_grid_size(const ShotParameters *parameters, GridKind grid) {
    uint32_t size = 1;
    for (size_t i = 0; i < parameters->count; i++) {
        size *= parameter_grid_size(&parameters->items[i], grid);
    }
    return size;
}

Shot shot_of_grid(const ShotParameters *parameters, GridKind grid, uint32_t cell) {
    uint32_t places[PARAMETER_LIMIT] = {0};
    for (size_t i = parameters->count; i-- > 0;) {
        const uint32_t size = parameter_grid_size(&parameters->items[i], grid);
        places[i] = cell % size * parameters->items[i].stride[grid];
        cell /= size;
    }
    return shot_from_places(parameters, places);
}
