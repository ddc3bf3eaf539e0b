// Files for the movie tests.
#pragma once

#include "movie/movie_file.h"
#include "support/expect.h"
#include "support/support.h"

#define FM2_HEAD "version 3\nport0 1\nport1 0\n"
#define NES_LOG_KEY "LogKey:#Power|Reset|#P1 Up|P1 Down|P1 Left|P1 Right|P1 Start|P1 Select|P1 B|P1 A|\n"

// Names and contents by turns, ended by NULL.
#define write_zip(path, ...) write_zip_of(path, (const char *const[]){__VA_ARGS__, NULL})
void write_zip_of(const char *path, const char *const *texts);
void zip_file(const char *path, const char *member, const char *file);
const char *zip_member(const char *path, const char *name);

Movie movie_from(const char *path);
Movie movie_of_text(const char *path, const char *text);
void assert_unreadable(const char *path, const char *reason);

#define assert_inputs(movie, ...)                                                                            \
    check_inputs(&(movie), (const Input[]){__VA_ARGS__}, COUNT_OF(((const Input[]){__VA_ARGS__})))
void check_inputs(const Movie *movie, const Input *expected, size_t count);

// A small game. Each frame it reads pad 1 into $10, mixes that into $11, and counts the read in $12. After a
// press of B it lags for two frames. $13 is the first byte of cartridge RAM. `options` are ca65 lines that
// may define TWICE (it latches twice a frame), SPIN (a press copies a counter of its wait loop to $16) or
// ZAPPER (it copies $4017 to $20, and counts the trigger in $17).
void write_game(const char *path, const char *options);
// Seeded presses for that game, after a few blank frames, under the header lines given.
void write_random_fm2(const char *path, const char *header, size_t frames);
