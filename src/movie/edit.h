// Changes to a movie that keep its subtitles and markers on the right frames.
#pragma once

#include "movie/movie.h"

typedef struct {
    size_t first;
    size_t count;
} FrameRange;

#define FRAME_GONE SIZE_MAX

// The new number of an old frame, or FRAME_GONE. It is also asked about frames past the old movie's end.
typedef size_t FrameMap(const void *context, size_t old_frame);

// Moves every subtitle and marker to its new frame. Branches stay as they are: each has its own inputs,
// markers and savestate, which an edit of the main movie does not change.
bool movie_move_notes(Movie *movie, FrameMap *map, const void *context, Error *error);

// Subtitles and markers on the frames that these two take out go with them, and a warning counts them.
// The ranges must lie within their movies. After a failure the movie is only fit to free.

bool movie_cut(Movie *movie, FrameRange range, Buffer *warnings, Error *error);
// Puts the `taken` frames of `part`, with their notes, in the place of the `replaced` ones. If they bring no
// notes, those of the replaced frames stay as far as there is room. The buttons must be on the same bits.
bool movie_splice(Movie *movie, FrameRange replaced, const Movie *part, FrameRange taken, Buffer *warnings,
                  Error *error);
