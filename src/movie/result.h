// Writes a route as a whole movie from power-on, such that a bad one never replaces a good file.
#pragma once

#include "movie/game.h"

// Replays `movie`, which was read back from the disk, on `machine`, which has one lane, was set up from that
// file's header and is at power-on (from replay_open). Fails unless the movie does what was promised.
typedef bool ResultCheck(void *context, Machine *machine, const Movie *movie, Error *error);

typedef struct {
    const char *path;
    const Input *inputs; // they follow the game's movie
    size_t count;
    const char *comment; // one line for the header; may be NULL
    ResultCheck *check;  // may be NULL
    void *context;
} ResultRequest;

// Warnings are added to the game's.
bool result_write(Game *game, const ResultRequest *request, Error *error);
