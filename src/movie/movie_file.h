// Movies to and from files. Formats go by extension. Errors name the file.
#pragma once

#include "movie/movie.h"

struct MovieFormat {
    const char *extension;
    Emulator emulator; // whose timing its movies have, unless their header says otherwise
    bool has_header;
    bool project;      // an editor's, with markers and branches
    bool by_poll;      // it holds a record for each time that the game asks, not for each frame: see polls.h
    bool any_system;   // not only the NES
    bool for_programs; // it holds movies of native programs
    bool is_recording; // only the program can write it: see Movie.recording
    // The movie is fresh from movie_init, with its path and emulator set. Errors need not name the file.
    bool (*read)(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
    bool (*write)(const Movie *movie, Buffer *bytes, Error *error); // NULL if it is only read
};

const MovieFormat *movie_format_of(const char *path, Error *error);
// The same, for a file to be written.
const MovieFormat *movie_output_format(const char *path, Error *error);
// Whether a file of this format can say that it has this timing.
bool movie_format_serves(const MovieFormat *format, Emulator emulator);

// The file may be zipped. On failure nothing is left to free.
bool movie_read(Movie *movie, const char *path, Error *error);
bool movie_parse(Movie *movie, const MovieFormat *format, const char *path, const uint8_t *bytes, size_t size,
                 Error *error);

// Reads a movie to be played or converted, and hands over its warnings. If there is a `prefix`, that is the
// movie, and the inputs of `path` follow it.
bool movie_load(Movie *movie, const char *path, const char *prefix, Buffer *warnings, Error *error);

// Judges a movie as it was read back from the disk. It may change it.
typedef bool MovieCheck(void *context, Movie *written, Error *error);

// Writes the movie beside `path`, reads it back, and compares the inputs. Only if `check`, which may be
// NULL, then passes too does the file take the place of `path`. Warns of what the format cannot hold.
bool movie_write(const Movie *movie, const char *path, MovieCheck *check, void *context, Buffer *warnings,
                 Error *error);
