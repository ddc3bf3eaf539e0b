// Finds the player's x and y by playing. The answer depends only on the query, never on threads or lanes.
#pragma once

#include "profile/profile.h"
#include "search/pool.h"

enum { POSITION_AXES = 2, POSITION_TEXT_SIZE = 96, POSITION_PATIENCE = 900 };
enum { POSITION_LEAST_PLACES = 10 }; // with fewer, it may be the cursor of a menu

typedef struct {
    const uint8_t *start; // a whole state
    const Input *inputs;  // what the player may hold
    uint32_t input_count;
    uint32_t patience; // how many frames to play on while there is no position; usually POSITION_PATIENCE
} PositionQuery;

typedef struct {
    int32_t row;                   // of the byte that moves with each pixel or tile; NO_ROW if there is none
    char text[POSITION_TEXT_SIZE]; // an expression, such as "u16[$25]"; "0" if there is none
} FoundCoordinate;

typedef struct {
    FoundCoordinate axes[POSITION_AXES];
    uint32_t waited; // about how many frames passed before the player had control
    uint32_t places; // how many different places the trials came to
    uint64_t steps;
} FoundPosition;

// Binds the pool, and leaves it unbound. False only for an error: see position_is_found.
bool position_find(WorkerPool *pool, const PositionQuery *query, FoundPosition *found, Error *error);

static inline bool position_is_found(const FoundPosition *found) {
    return found->axes[0].row != NO_ROW || found->axes[1].row != NO_ROW;
}

// Makes it the position of a profile that has none. Does nothing if none was found.
bool position_adopt(Profile *profile, const FoundPosition *found, Error *error);
