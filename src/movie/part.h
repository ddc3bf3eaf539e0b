// Reads a movie for its frames alone: to print, compare or splice them.
#pragma once

#include "movie/movie.h"

// Refuses an .r08, whose lines are not frames, and warns of input that the frames leave out.
bool movie_load_frames(Movie *movie, const char *path, Buffer *warnings, Error *error);

// The same, for a movie that is to meet `host`. Both then have their buttons on the same bits. An input log
// on its own is read as if it were the host's. Warns of another ROM, timing or region. Free `part` either
// way.
bool movie_load_beside(Movie *part, const char *path, Movie *host, Buffer *warnings, Error *error);
