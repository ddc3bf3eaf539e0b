// A search from its start to its end, through all its passes, in few enough samples to chart.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { REPORT_SAMPLE_LIMIT = 512 };

typedef struct {
    double seconds;
    uint64_t steps;       // so far
    uint64_t states;      // kept at this depth
    uint32_t frame;       // the depth
    double score;         // the best; NAN if there is none
    uint32_t best_frames; // of the best route so far; 0 until there is one
} ReportSample;

// A zeroed one is empty.
typedef struct {
    ReportSample samples[REPORT_SAMPLE_LIMIT];
    size_t count;
    double spacing; // seconds
} ReportLog;

// Samples come in order of time. The first and the newest are always kept, and the others are about evenly
// spaced.
void report_log_add(ReportLog *log, ReportSample sample);
