// Where a search that found no route got to.
#pragma once

#include "search/task.h"

typedef struct {
    const char *name; // the profile's
    int64_t value;
} StuckValue;

// Zeroed, it is empty.
typedef struct {
    Buffer values;    // StuckValues, after the route's last frame
    Machine *machine; // has drawn the screen there; NULL if this machine cannot draw
} StuckPlace;

// Cuts the frames after the last progress off the route. Progress is a higher stage or score, or if the
// profile has neither, a position that the route has not had before.
bool stuck_cut_route(const SearchTask *task, Route *route, Error *error);

// Plays the route, and reads the profile's variables, position and level. Free the place either way.
bool stuck_place_find(StuckPlace *place, const SearchTask *task, const Route *route, Error *error);
void stuck_place_free(StuckPlace *place);
