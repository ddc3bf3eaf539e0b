// Sorting by Order, a digit at a time from the highest bit that differs.
#pragma once

#include <stddef.h>

#include "search/beam/node.h"

typedef struct {
    Order order;
    uint32_t index;
    uint32_t note; // the caller's own
} Entry;

// `spare` holds `count` entries too.
void entries_sort(Entry *entries, Entry *spare, size_t count);

// Some bits of one half of an Order.
typedef struct {
    bool low;
    uint32_t shift;
    uint32_t mask;
} Digit;

// Up to `bits` bits, from the highest that is set in `differing`. One must be.
static inline Digit digit_at_top(Order differing, uint32_t bits) {
    const uint32_t length = 64 - (uint32_t)__builtin_clzll(differing.high ? differing.high : differing.low);
    return (Digit){differing.high == 0, length > bits ? length - bits : 0, (1U << bits) - 1};
}

static inline uint32_t digit_of(Digit digit, Order order) {
    return (uint32_t)((digit.low ? order.low : order.high) >> digit.shift) & digit.mask;
}
