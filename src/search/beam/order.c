#include "search/beam/order.h"

#include <string.h>

#include "base/memory.h"

enum { FEW = 16, MOST_BITS = 10 };

static void insertion_sort(SortEntry *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const SortEntry entry = entries[i];
        size_t at = i;
        for (; at > 0 && order_before(entry.order, entries[at - 1].order); at--) {
            entries[at] = entries[at - 1];
        }
        entries[at] = entry;
    }
}

// Leaves runs of up to FEW entries unsorted among themselves.
static void sort_roughly(SortEntry *entries, SortEntry *spare, size_t count) {
    SortKey differing = {0};
    for (size_t i = 1; i < count; i++) {
        differing.high |= entries[i].order.high ^ entries->order.high;
        differing.low |= entries[i].order.low ^ entries->order.low;
    }
    if (!differing.high && !differing.low) {
        return;
    }
    const SortDigit digit = digit_at_top(differing, MIN(64 - (uint32_t)__builtin_clzll(count), MOST_BITS));
    uint32_t ends[(1 << MOST_BITS) + 1];
    memset(ends, 0, (digit.mask + 2) * sizeof *ends);
    for (size_t i = 0; i < count; i++) {
        ends[digit_of(digit, entries[i].order) + 1]++;
    }
    for (uint32_t value = 1; value <= digit.mask; value++) {
        ends[value] += ends[value - 1];
    }
    for (size_t i = 0; i < count; i++) {
        spare[ends[digit_of(digit, entries[i].order)]++] = entries[i];
    }
    memcpy(entries, spare, count * sizeof *entries);
    for (uint32_t value = 0, first = 0; value <= digit.mask; first = ends[value++]) {
        if (ends[value] - first > FEW) {
            sort_roughly(entries + first, spare, ends[value] - first);
        }
    }
}

void entries_sort(SortEntry *entries, SortEntry *spare, size_t count) {
    if (count > FEW) {
        sort_roughly(entries, spare, count);
    }
    insertion_sort(entries, count);
}
