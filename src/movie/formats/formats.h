// The readers and writers behind movie_file.h, and what they share.
#pragma once

#include "movie/movie.h"

bool fm2_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
bool fm2_write(const Movie *movie, Buffer *bytes, Error *error);
bool fcm_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
bool bk2_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
bool bk2_write(const Movie *movie, Buffer *bytes, Error *error);
bool input_log_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
bool input_log_write(const Movie *movie, Buffer *bytes, Error *error);
bool sol_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
bool sol_write(const Movie *movie, Buffer *bytes, Error *error);
bool r08_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
bool r08_write(const Movie *movie, Buffer *bytes, Error *error);

// For the lines of a file that are not frames.
enum { HEADER_LIMIT = 4 << 20 };

#define SAVE_STATE_REFUSAL                                                                                   \
    "the movie starts from a save state, which only its own emulator can load; record it from power-on"

// Splits "KEY VALUE" at the first blank. The value is trimmed.
Span header_cut_key(Span *line);
// True for 1 or "true".
bool header_flag(Span value);
// A count that is missing, negative or not a number is 0.
int64_t header_count(Span value);
// Adds the text and a newline to one of the MovieNotes, unless it is blank.
void notes_add(Buffer *notes, Span text);
// The same with a frame number in front. The text may be blank.
void notes_add_at(Buffer *notes, size_t frame, Span text);
// For a note of one line, which has no newline.
void notes_set(Buffer *note, Span text);
// A name that is too long is cut.
void movie_name_set(char name[MOVIE_NAME_SIZE], Span text);
// Steps through one of the MovieNotes.
Lines notes_lines(const Buffer *notes);
// Writes each line between `before` and `after`.
void notes_write(const Buffer *notes, const char *before, const char *after, Buffer *out);
// The value of the first line with this key; `start` is NULL if there is none.
Span notes_find(const Buffer *notes, const char *key);
// Leaves only the text of a line of MovieNotes.subtitles.
int64_t movie_cut_subtitle_frame(Span *subtitle);
// FCEUX writes zeros where it knows no ROM.
void movie_add_md5(Movie *movie, const uint8_t bytes[DIGEST_MD5]);
// Keeps the first obstacle that a reader meets.
void movie_obstruct(Movie *movie, const char *what);
