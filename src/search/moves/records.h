// The log of a search with moves: a line for each round, and for each plan that beats those before it.
#pragma once

#include "search/moves/plan.h"

// The line has no newline.
typedef void RecordLog(void *context, const char *line);

enum { RECORD_GAINS = 32 };

typedef struct {
    RecordLog *log; // may be NULL
    void *context;
    const Parameters *parameters;

    Plan best;                      // of this round; none while its count is 0
    uint32_t fastest[RECORD_GAINS]; // frames, by gain; 0 for none
} Records;

// `leader` is where the best of the beam stands.
void records_begin_round(Records *records, uint32_t round, uint32_t positions, Tally leader);
// `gain` is the plan's own.
void records_offer(Records *records, const Plan *plan, int64_t gain);
void records_note(const Records *records, const char *format, ...) PRINTF_LIKE(2, 3);
