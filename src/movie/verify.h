// Plays a movie in the real FCEUX, with no window, and compares its RAM with our core's after every frame.
// The stack page is left out: it holds whatever an interrupt happened to push.
#pragma once

#include "movie/movie.h"

typedef struct {
    size_t frame;
    uint32_t address;
    uint8_t ours;
    uint8_t theirs;
} RamDifference;

typedef struct {
    bool in_sync; // they agree at the last frame, or just after it
    bool carried; // the movie had another timing, and was first carried over to FCEUX's
    size_t frames;
    size_t frames_differing;
    RamDifference first;     // if any frame differs
    RamDifference departure; // if not in sync: where the difference begins that never goes away
} Verdict;

// `program` may be NULL for the installed FCEUX. It runs in a scratch folder, and touches none of the user's
// settings or saved games. A desync is not a failure.
bool verify_in_fceux(const Rom *rom, const Movie *movie, const char *program, Verdict *verdict, Error *error);

// One sentence.
void verify_describe(const Verdict *verdict, Error *sentence);
