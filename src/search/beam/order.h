// Sorting by SortKey, a digit at a time from the highest bit that differs.
#pragma once

#include <stddef.h>

#include "search/beam/node.h"

typedef struct {
    SortKey order;
    uint32_t index;
    uint32_t note; // the caller's own
} SortEntry;

// `spare` holds `count` entries too.
void entries_sort(SortEntry *entries, SortEntry *spare, size_t count);

// Some bits of one half of a SortKey.
typedef struct {
    bool low;
    uint32_t shift;
    uint32_t mask;
} SortDigit;

// Up to `bits` bits, from the highest that is set in `differing`. One must be.
static inline SortDigit digit_at_top(SortKey differing, uint32_t bits) {
    const uint32_t length = 64 - (uint32_t)__builtin_clzll(differing.high ? differing.high : differing.low);
    return (SortDigit){differing.high == 0, length > bits ? length - bits : 0, (1U << bits) - 1};
}

static inline uint32_t digit_of(SortDigit digit, SortKey order) {
    return (uint32_t)((digit.low ? order.low : order.high) >> digit.shift) & digit.mask;
}
