// Where the player is: the order of the levels and rooms in normal play, and how far the position goes.
#pragma once

#include "expr/expr.h"
#include "search/hunt/glitch.h"

enum { LEVEL_EXPRESSION_LIMIT = 8, LEVEL_VALUE_LIMIT = 1024, LEVEL_CHANGE_LIMIT = 4096 };

// Any may be absent. Their only value is `frame`.
typedef struct {
    const Expr *levels[LEVEL_EXPRESSION_LIMIT];
    size_t level_count;
    const Expr *position[2];
    const Expr *bounds; // true while the player is in bounds; it replaces what the movie shows of that
} PlaceExprs;

typedef struct {
    int32_t values[LEVEL_VALUE_LIMIT]; // in the order in which they first came
    size_t value_count;
    int32_t changes[LEVEL_CHANGE_LIMIT][2];
    size_t change_count;
    int32_t last;
} LevelOrder;

// Set `exprs`, and leave the rest zeroed.
typedef struct {
    PlaceExprs exprs;
    LevelOrder orders[LEVEL_EXPRESSION_LIMIT];
    bool has_box;
    int32_t least[2];
    int32_t most[2];
} Places;

// For each frame of the movie in turn.
bool places_learn(Places *places, const Machine *machine, size_t frame, Error *error);

enum { CELL_BITS = 20 };

// Follows the lanes of one machine. A zeroed one has been nowhere.
typedef struct {
    int32_t levels[LEVEL_EXPRESSION_LIMIT][LANES_LIMIT];
    LaneSet outside;
    uint8_t visited[(1 << CELL_BITS) / 8];
} PlaceTracker;

// `frames` has each lane's last frame. With no `sightings`, the lanes have just been loaded.
void places_track(const Places *places, PlaceTracker *tracker, const Machine *machine, const int32_t *frames,
                  LaneSet lanes, Sightings *sightings);
