// Between frames and the records of an .r08. A replay device moves on when the game asks for its pads, so
// lag frames have no record, and only running the game can tell where they are.
#pragma once

#include "machine/machine.h"
#include "movie/movie.h"

// For a game that latches its pads more than once a frame.
typedef enum {
    POLL_EITHER,   // the user has not said
    POLL_BY_FRAME, // a record for each frame that reads them; the device merges the latches
    POLL_BY_LATCH, // a record for each latch
    POLL_DIALECTS,
} PollDialect;

extern const char *const poll_dialect_names[POLL_DIALECTS];

// NesHawk runs as the console does, so records can be placed under its timing with no resync.
static inline bool polls_suit(Emulator emulator) {
    return emulator == EMULATOR_CONSOLE || emulator == EMULATOR_NESHAWK;
}

// Both replace the movie's inputs, and POLL_EITHER with the dialect that they took. After a failure the movie
// is only fit to free.

// POLL_EITHER is by frame, unless polls_to_frames would then take the records for latches and misplace them.
bool polls_from_frames(const MachineSpec *spec, PollDialect *dialect, Movie *movie, Error *error);
// POLL_EITHER is by latch if the records allow it: all latches of a frame must then get the same input.
// Latches that fit NesHawk's frames but not the console's give the movie NesHawk's timing.
bool polls_to_frames(const MachineSpec *spec, PollDialect *dialect, Movie *movie, Error *error);
