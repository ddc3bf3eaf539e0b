// Inputs as people write them: "60 x wait, Start, 30 x Right+B, 4 x (A, wait)".
#pragma once

#include "movie/movie.h"

// Appends the frames to the movie, whose buttons they may name.
bool input_text_read(Movie *movie, Span text, Error *error);
// On one line, with no newline. The movie only names the buttons.
void input_text_write(const Movie *movie, const Input *inputs, size_t count, Buffer *text);
