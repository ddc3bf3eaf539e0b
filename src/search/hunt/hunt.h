// Looks for glitches: plays random and altered inputs from points along a movie, and goes on from wherever
// the game did something new.
#pragma once

#include "search/hunt/places.h"

// Inputs that follow the first frames of the movie.
typedef struct {
    uint32_t start; // which of the hunt's starting points
    uint32_t count;
    Input *inputs;
} Detour;

typedef struct {
    Glitch glitch; // it happens in the detour's last frame
    Detour detour;
    size_t leaves;   // how many frames of the movie come before the detour
    bool then_jams;  // within that frame
    bool on_pointer; // an overflow lands on a pointer
} Finding;

typedef struct {
    Game *game; // on the NES core
    PlaceExprs places;
    size_t first_frame; // the detours leave the movie between these
    size_t last_frame;
    double seconds; // for the whole hunt; 0 for no limit
    uint64_t tries; // batches of random play; 0 for no limit
    size_t most_findings;
    uint32_t threads;
    uint64_t seed;
    bool (*interrupted)(void);
} HuntRequest;

typedef struct {
    Finding *findings; // the most promising first
    size_t count;
    size_t left_out;
    uint64_t steps;
    uint32_t movie_instructions; // different ones that ran
    uint32_t new_instructions;
} HuntResult;

typedef struct Hunt Hunt;

// The result lasts as long as the hunt. With one thread and no time limit it is always the same.
Hunt *hunt_run(const HuntRequest *request, HuntResult *result, Error *error);
void hunt_free(Hunt *hunt);

// Writes a whole movie from power-on, which is read back and must show the glitch, and a PNG of its last
// frame.
bool hunt_write(Hunt *hunt, const Finding *finding, const char *movie_path, const char *picture_path,
                const char *comment, Error *error);
