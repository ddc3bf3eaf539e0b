// A shot is one choice of a move's parameters, packed into a number. The first parameter is the most
// significant, so shots that begin alike lie next to each other.
#pragma once

#include "base/buffer.h"

enum { PARAMETER_LIMIT = 8, SHOT_GRID_LIMIT = 1 << 22 };

typedef uint32_t Shot;

// A sweep tries every shot of a grid. Pre-shots have their own, which is coarser.
typedef enum { GRID_MAIN, GRID_PRE, GRID_KINDS } GridKind;

// Its values are from + i * step for i below count. A grid takes every stride-th of them.
typedef struct {
    const char *name;
    int32_t from;
    int32_t step;
    uint32_t count;
    uint32_t stride[GRID_KINDS];
} ShotParameter;

typedef struct {
    ShotParameter items[PARAMETER_LIMIT];
    size_t count;
} ShotParameters;

// A place is the i of a parameter's value.
void shot_places(const ShotParameters *parameters, Shot shot, uint32_t *places);
Shot shot_from_places(const ShotParameters *parameters, const uint32_t *places);

void shot_values(const ShotParameters *parameters, Shot shot, int32_t *values);
// Refuses a value that its parameter does not have.
bool shot_from_values(const ShotParameters *parameters, const int32_t *values, Shot *shot, Error *error);

// Appends "angle 93, power 252".
void shot_describe(const ShotParameters *parameters, Shot shot, Buffer *text);

static inline uint32_t parameter_grid_size(const ShotParameter *parameter, GridKind grid) {
    return (parameter->count - 1) / parameter->stride[grid] + 1;
}

uint32_t shot_grid_size(const ShotParameters *parameters, GridKind grid);
Shot shot_of_grid(const ShotParameters *parameters, GridKind grid, uint32_t cell);
