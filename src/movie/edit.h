// Changes to a movie that keep its subtitles and markers on the right frames.
#pragma once

#include "movie/movie.h"

// The new number of an old frame. It is also asked about frames past the old movie's end.
typedef size_t FrameMap(const void *context, size_t old_frame);

// Moves every subtitle and marker to its new frame. Branches stay as they are: each has its own inputs,
// markers and savestate, which an edit of the main movie does not change.
bool movie_move_notes(Movie *movie, FrameMap *map, const void *context, Error *error);
