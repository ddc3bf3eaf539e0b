// Measures how well each byte acts as the player's x or y.
#pragma once

#include "search/learn/walks.h"

// Each measure runs from 0 to 1.
typedef struct {
    uint32_t row;
    uint32_t column; // among the live rows; their count if it is not one of them
    double steered;  // other inputs give other values
    double smooth;
    double varied;
    double leans[POSITION_AXES];   // it goes one way with Right or Down, and the other with Left or Up
    double holds;                  // a change to it lasts
    double drives;                 // a change to it sets another byte moving, as a speed does
    double shows[POSITION_AXES];   // a change to it moves sprites that way, and they do not drift further
    double follows[POSITION_AXES]; // where two plays leave it apart, they leave a sprite as far apart
    double scrolls[POSITION_AXES]; // ...or the scroll, so it may be the camera

    int pixels[POSITION_AXES]; // how far a step of it moves a sprite; 0 if that is not known
    uint64_t sprites[POSITION_AXES]
                    [WALK_START_LIMIT]; // those that a change to it moves that way, from each start
} CoordinateCandidate;

typedef struct {
    CoordinateCandidate *items;
    uint32_t count;
} CoordinateCandidates;

// Gives the likeliest bytes. They last as long as the runner.
bool candidates_measure(const Walks *walks, CoordinateCandidates *candidates);
// Gives the bytes around a row, whether or not they have moved, with only what changing them shows.
bool candidates_measure_near(const Walks *walks, uint32_t row, CoordinateCandidates *candidates);
