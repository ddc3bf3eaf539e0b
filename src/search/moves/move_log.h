// The log of a search with moves: a line for each round, and for each plan that beats those before it.
#pragma once

#include <stdio.h>

#include "search/moves/plan.h"

// The line has no newline.
typedef void MoveLogWriter(void *context, const char *line);

enum { RECORD_GAINS = 32 };

typedef struct {
    MoveLogWriter *show; // may be NULL
    void *context;
    FILE *file; // may be NULL
    const char *path;
    Error *failure; // is set when the file cannot be written. That stops only the log
    const ShotParameters *parameters;

    ShotPlan best;                  // of this round; none while its count is 0
    uint32_t fastest[RECORD_GAINS]; // frames, by gain; 0 for none
} MoveLog;

// Lines will be added to the file at `path`, which may be NULL.
bool move_log_open(MoveLog *log, const char *path, Error *error);
void move_log_close(MoveLog *log);

// `leader` is where the best of the beam stands.
void move_log_begin_round(MoveLog *log, uint32_t round, uint32_t positions, MoveTotals leader);
// `gain` is the plan's own.
void move_log_offer(MoveLog *log, const ShotPlan *plan, int64_t gain);
void move_log_note(MoveLog *log, const char *format, ...) PRINTF_LIKE(2, 3);
