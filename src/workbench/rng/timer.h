// A game's countdown of minutes and ticks, as a game's timer.lua describes it. Each counted frame takes one
// tick; ticks run from `ticks` down to 1 and then take a minute; 0 minutes is expiry, where it stops.
#pragma once

#include "base/text.h"

enum { TIMER_PAUSES_LIMIT = 16 };

// A kind of frame that does not count.
typedef struct {
    char name[32];
    char detail[160];
} TimerPause;

typedef struct {
    int64_t minutes;
    int64_t ticks;
    int64_t ticks_a_second;
    int64_t hall_places;
    TimerPause pauses[TIMER_PAUSES_LIMIT];
    size_t pause_count;
} Timer;

typedef struct {
    int64_t minutes;
    int64_t ticks;
} TimerReading;

typedef struct {
    char text[48];
} TimerText;

// `game` is a shipped game's name or the path of a file.
bool timer_load(const char *game, Timer *timer, Error *error);

static inline int64_t timer_expiry(const Timer *timer) {
    return timer->minutes * timer->ticks;
}

TimerReading timer_reading(const Timer *timer, int64_t frames);
// The frames counted so far. Fails for a reading that the game never shows.
bool timer_frames(const Timer *timer, TimerReading reading, int64_t *frames, Error *error);
// The time left as the hall of fame shows it: "47:59".
TimerText timer_hall_text(const Timer *timer, int64_t frames);
// A number of frames as a length of play: "12:00.33".
TimerText timer_elapsed_text(const Timer *timer, int64_t frames);

// "MINUTES:TICKS".
bool timer_parse_reading(const Timer *timer, Span text, int64_t *frames, Error *error);
// The first and last frame on which the hall of fame shows "MINUTES:SECONDS".
bool timer_parse_hall_text(const Timer *timer, Span text, int64_t *first, int64_t *last, Error *error);
// Takes "KIND=FRAMES" of a kind that does not count off `frames`.
bool timer_deduct(const Timer *timer, Span text, int64_t *frames, Error *error);

// Where run `which` stands in the hall of fame, from 1, with runs in the order played; 0 if it is left out.
int64_t timer_hall_place(const Timer *timer, const int64_t *runs, size_t count, size_t which);
