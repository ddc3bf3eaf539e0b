// Carries a movie from one emulator's timing to another's.
//
// Both consoles run side by side, and each input is given where the new one reads its pads for the same
// time. The attempt is confirmed if they end with the same RAM. Left out of that are the stack page, frame
// counters, bytes that neither has written, and bytes that already differed before any button was pressed:
// if those matter, other bytes come to differ too.
#pragma once

#include "movie/movie.h"

typedef struct {
    Movie movie; // if not confirmed, the attempt that got furthest
    bool confirmed;
    uint32_t excused; // how many bytes already differed before any button was pressed
    size_t departure; // if not confirmed: the frame of the old movie from which the RAM differs for good
    uint32_t address; // and the first byte that differs there
} Resync;

// Fails only on errors. The caller frees result->movie.
bool resync_movie(const Rom *rom, const Movie *movie, Emulator target, Resync *result, Error *error);

// Says why a result is not confirmed.
void resync_explain(const Resync *result, const Movie *movie, Error *error);
