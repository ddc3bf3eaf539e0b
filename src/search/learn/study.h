// The experiments behind learn_game, at one moment of a game.
#pragma once

#include "search/learn/learn.h"

enum { STUDY_FRAMES = 40, STUDY_BASE_LIMIT = 32 };
enum { TILE = 8, SMALL_MOVE = 32 }; // in pixels

#define DIRECTIONS ((Input)(NES_UP | NES_DOWN | NES_LEFT | NES_RIGHT))
#define MENU_BUTTONS ((Input)(NES_START | NES_SELECT))

typedef struct {
    Lab lab;
    Lesson *lesson;
    Input buttons;                          // all that a player has
    const uint8_t *bases[STUDY_BASE_LIMIT]; // where experiments begin: the start, and states soon after
    uint32_t base_count;
    Rows live; // the memory that changes and is not inert
} Study;

// Trials, each with a script of its own and room to trace the watched rows.
typedef struct {
    Trial *trials;
    Input *scripts;
    uint32_t count;
    uint32_t frames;
    Rows watched;
} Series;

// The scripts are blank, and the trials' `from` is left to the caller. It lasts as long as the lab.
bool study_series(Series *series, Study *study, uint32_t count, uint32_t frames, Rows watched);

static inline Input *series_script(const Series *series, uint32_t trial) {
    return series->scripts + (size_t)trial * series->frames;
}

static inline void series_play(const Series *series, Study *study) {
    lab_play(&study->lab, series->trials, series->count, series->frames, series->watched);
}

static inline uint8_t series_byte(const Series *series, uint32_t trial, uint32_t frame, uint32_t column) {
    return series->trials[trial].trace[(size_t)frame * series->watched.count + column];
}

// How far a byte moved in a frame, which must not be the first, by the shorter way round.
static inline int series_move(const Series *series, uint32_t trial, uint32_t frame, uint32_t column) {
    return (int8_t)(series_byte(series, trial, frame, column) -
                    series_byte(series, trial, frame - 1, column));
}

// The row must have one.
uint32_t study_address(const Study *study, uint32_t row);

// Each fills its part of the lesson.
bool study_buttons(Study *study, const Samples *samples);
bool study_position(Study *study);
bool study_clocks(Study *study);

// For study_position. `walks` is random play that traces the live rows, and `column` one of those.
bool study_coordinate(Study *study, const Series *walks, uint32_t column, bool counts_tiles,
                      Coordinate *coordinate);
bool study_camera(Study *study);
