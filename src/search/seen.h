// A set of keys. It comes in parts, chosen by a key's top bits, and different threads may work on different
// parts at once. A zeroed Seen is empty.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { SEEN_PARTS = 64, SEEN_BYTES_A_KEY = 22 }; // at the emptiest, just after a part has doubled

typedef struct {
    uint64_t *slots; // 0 is an empty one
    size_t capacity; // a power of two
    size_t count;
    uint8_t apart[40]; // keeps the threads off each other's cache lines
} SeenPart;

typedef struct {
    SeenPart parts[SEEN_PARTS];
} Seen;

static inline uint32_t seen_part(uint64_t key) {
    return (uint32_t)(key >> 58);
}

// The slot that holds the key, or the empty one where it would go. The part must have slots.
static inline uint64_t *seen_slot(const SeenPart *part, uint64_t key) {
    size_t at = key & (part->capacity - 1);
    while (part->slots[at] != 0 && part->slots[at] != key) {
        at = (at + 1) & (part->capacity - 1);
    }
    return &part->slots[at];
}

static inline bool seen_has(const Seen *seen, uint64_t key) {
    const SeenPart *part = &seen->parts[seen_part(key)];
    return part->slots && *seen_slot(part, key) != 0;
}

// GCC takes a function that only prefetches for one without effect, and drops its calls unless it must inline
// them.
static inline __attribute__((always_inline)) void seen_prefetch(const Seen *seen, uint64_t key) {
    const SeenPart *part = &seen->parts[seen_part(key)];
    if (part->slots) {
        __builtin_prefetch(&part->slots[key & (part->capacity - 1)]);
    }
}

// The key 0 is never remembered.
bool seen_add(Seen *seen, uint64_t key, Error *error);
uint64_t seen_count(const Seen *seen);
// Leaves it empty and usable.
void seen_clear(Seen *seen);
