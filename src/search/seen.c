#include "search/seen.h"

#include <string.h>

#include "base/memory.h"
#include "base/page_hints.h"
#include "base/system.h"

// Fresh pages are slow, so a part grows in larger steps while it is too small for the waste to matter.
enum { FIRST_CAPACITY = 512, FEW_SLOTS = 8192 };

static bool grow(SeenPart *part, Error *error) {
    const size_t growth = part->capacity < FEW_SLOTS ? 4 : 2;
    SeenPart larger = {.capacity = MAX(part->capacity * growth, FIRST_CAPACITY), .count = part->count};
    larger.slots = pages_new(larger.capacity * sizeof *larger.slots, error);
    if (!larger.slots) {
        return false;
    }
    huge_pages_advise(larger.slots, larger.capacity * sizeof *larger.slots);
    pages_expect(larger.slots, larger.capacity * sizeof *larger.slots);
    // A fresh page that is read before it is written faults twice.
    memset(larger.slots, 0, larger.capacity * sizeof *larger.slots);
    for (size_t i = 0; i < part->capacity; i++) {
        if (part->slots[i] != 0) {
            *seen_slot(&larger, part->slots[i]) = part->slots[i];
        }
    }
    pages_free(part->slots, part->capacity * sizeof *part->slots);
    *part = larger;
    return true;
}

bool seen_add(Seen *seen, uint64_t key, Error *error) {
    SeenPart *part = &seen->parts[seen_part(key)];
    if (part->count >= part->capacity / 4 * 3 && !grow(part, error)) {
        return false;
    }
    uint64_t *slot = seen_slot(part, key);
    part->count += *slot != key;
    *slot = key;
    return true;
}

uint64_t seen_count(const Seen *seen) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < SEEN_PARTS; i++) {
        count += seen->parts[i].count;
    }
    return count;
}

void seen_clear(Seen *seen) {
    for (uint32_t i = 0; i < SEEN_PARTS; i++) {
        pages_free(seen->parts[i].slots, seen->parts[i].capacity * sizeof(uint64_t));
        seen->parts[i] = (SeenPart){0};
    }
}
