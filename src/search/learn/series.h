// Trials that each have a script of their own, and a record of the watched rows after every frame.
#pragma once

#include "search/learn/trials.h"

typedef struct {
    TrialRun *trials;
    Input *scripts;
    uint32_t count;
    uint32_t frames;
    RowList watched;
} TrialSeries;

// The scripts are blank, and the trials' `from` is left to the caller. It lasts as long as the runner.
bool series_open(TrialSeries *series, TrialRunner *runner, uint32_t count, uint32_t frames, RowList watched);

static inline Input *series_script(const TrialSeries *series, uint32_t trial) {
    return series->scripts + (size_t)trial * series->frames;
}

static inline void series_play(const TrialSeries *series, TrialRunner *runner) {
    trials_play(runner, series->trials, series->count, series->frames, series->watched);
}

// The watched rows after a frame. A row's place among them is its column.
static inline const uint8_t *series_bytes(const TrialSeries *series, uint32_t trial, uint32_t frame) {
    return series->trials[trial].trace + (size_t)frame * series->watched.count;
}

static inline uint8_t series_byte(const TrialSeries *series, uint32_t trial, uint32_t frame,
                                  uint32_t column) {
    return series_bytes(series, trial, frame)[column];
}

// How far a byte moved in a frame, which must not be the first.
static inline int series_move(const TrialSeries *series, uint32_t trial, uint32_t frame, uint32_t column) {
    return byte_gap(series_byte(series, trial, frame, column), series_byte(series, trial, frame - 1, column));
}

// How far a byte is, in one trial, from where it is in another.
static inline int series_gap(const TrialSeries *series, uint32_t trial, uint32_t other, uint32_t frame,
                             uint32_t column) {
    return byte_gap(series_byte(series, trial, frame, column), series_byte(series, other, frame, column));
}
