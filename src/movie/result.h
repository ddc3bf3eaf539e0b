// Writes a route as a whole movie from power-on, such that a bad one never replaces a good file.
#pragma once

#include "movie/game.h"

// `movie` was read back from the disk. `machine` has one lane, is set up as that file's header says, and has
// played from power-on as many of its frames as the game's movie has. Fails unless the rest does what was
// promised.
typedef bool ResultCheck(void *context, Machine *machine, const Movie *movie, Error *error);

typedef struct {
    const char *path;
    const Input *inputs; // they follow the game's movie
    size_t count;
    const char *comment; // one line for the header; may be NULL
    ResultCheck *check;  // may be NULL
    void *context;
    // May be NULL. A machine of the game's that has played its movie from power-on and done nothing since. If
    // the file asks for just the same so far, the check goes on with it.
    Machine *played;
    // If not 0, a hash of what the route is to achieve, and how good the route is: a lower cost is better.
    // The movie records both, so that a later one can tell whether it is at least as good.
    uint64_t goal;
    int64_t cost;
    bool replaces_own; // the file at `path` is an earlier state of this same result, and is not kept
} ResultRequest;

// A movie that is at `path` is kept beside it (base/output.h), unless the new one is the same, or is at least
// as good for the same goal. Warnings are added to the game's.
bool result_write(Game *game, const ResultRequest *request, Error *error);
// For a movie that is written as it is, with no game to play it on. A different one at `path` is kept too.
bool result_write_unplayed(const Movie *movie, const char *path, Buffer *warnings, Error *error);
// About the most memory that it takes to write a movie of that many frames, the game's own movie included.
uint64_t result_memory(const Game *game, size_t frames);
