// Between frames and the records of an .r08. A replay device moves on when the game asks for its pads, so
// lag frames have no record, and only running the game can tell where they are.
#pragma once

#include "machine/machine.h"
#include "movie/movie.h"

// For a game that latches its pads more than once a frame.
typedef enum {
    POLL_BY_FRAME, // a record for each frame that reads them; the device merges the latches
    POLL_BY_LATCH, // a record for each latch
    POLL_DIALECTS,
} PollDialect;

extern const char *const poll_dialect_names[POLL_DIALECTS];

// Both replace the movie's inputs. After a failure the movie is only fit to free.
bool polls_from_frames(const MachineSpec *spec, PollDialect dialect, Movie *movie, Error *error);
bool polls_to_frames(const MachineSpec *spec, PollDialect dialect, Movie *movie, Error *error);
