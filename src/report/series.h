// A long list of integers as a short JSON string, which decodeSeries() in assets/data.js reads.
//
// Each step from one value to the next is written once, with a count if it repeats. A number is base64
// digits of 5 bits, the lowest first, with 32 added to all but the last.
#pragma once

#include <jansson.h>

#include "base/buffer.h"

// A zeroed one is empty.
typedef struct {
    Buffer text;
    int64_t last;
    int64_t step;
    uint64_t repeats;
} ReportSeries;

void series_add(ReportSeries *series, int64_t value);
// Leaves the series empty. NULL when out of memory.
json_t *series_take(ReportSeries *series);
