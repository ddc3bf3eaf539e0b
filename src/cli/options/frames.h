// --from and --to, for the commands that take some frames of a movie.
#pragma once

#include "cli/command.h"
#include "movie/edit.h"

// Both ends are included, and default to the movie's own.
bool call_frames(const Call *call, const Movie *movie, FrameRange *range, Error *error);
