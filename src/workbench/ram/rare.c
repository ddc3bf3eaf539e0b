#include "workbench/ram/rare.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "movie/replay.h"
#include "workbench/ram/image.h"

enum { STRETCH = 32, CHANGES_MEMORY_LIMIT = 1 << 30 };

typedef struct {
    RareBytes *rare; // until the end, it has a byte for each place
    size_t size;
    uint8_t *now;
    uint8_t *before;
} Counter;

static void note_changes(const Counter *counter, size_t first, size_t end, size_t frame) {
    for (size_t place = first; place < end; place++) {
        RareByte *byte = &counter->rare->bytes[place];
        if (counter->now[place] != counter->before[place] && byte->count++ < counter->rare->most_changes) {
            byte->changes[byte->count - 1] = (RareChange){(uint32_t)frame, counter->now[place]};
        }
    }
}

static bool count_changes(void *context, Machine *machine, size_t frame, StepResult result, Error *error) {
    (void)error;
    Counter *counter = context;
    RareBytes *rare = counter->rare;
    rare->first_frame = rare->first_frame == SIZE_MAX && result.polled ? frame : rare->first_frame;
    if (frame < rare->first_frame) {
        return true;
    }
    uint8_t *spare = counter->before;
    counter->before = counter->now;
    counter->now = spare;
    ram_image_take(machine, spare);
    for (size_t place = 0; frame == rare->first_frame && place < counter->size; place++) {
        rare->bytes[place].first_value = spare[place];
    }
    for (size_t first = 0; frame > rare->first_frame && first < counter->size; first += STRETCH) {
        const size_t end = MIN(first + STRETCH, counter->size);
        if (memcmp(counter->now + first, counter->before + first, end - first) != 0) {
            note_changes(counter, first, end, frame);
        }
    }
    return true;
}

static int compare_bytes(const void *left, const void *right) {
    const RareByte *a = left;
    const RareByte *b = right;
    const int64_t order = a->count != b->count ? (int64_t)a->count - b->count
                          : a->changes->frame != b->changes->frame
                              ? (int64_t)a->changes->frame - b->changes->frame
                              : (int64_t)a->address - b->address;
    return (order > 0) - (order < 0);
}

static void keep_rare(RareBytes *rare, const Machine *machine, const RamQuery *query) {
    const RareByte *byte = rare->bytes;
    for (size_t area = 0; area < ram_area_count(machine); area++) {
        for (uint32_t at = 0; at < machine->areas[area].size; at++, byte++) {
            const uint32_t address = machine->areas[area].address + at;
            if (byte->count > 0 && byte->count <= rare->most_changes &&
                ram_query_covers(query, machine, area, address)) {
                rare->bytes[rare->count] = *byte;
                rare->bytes[rare->count++].address = address;
            }
        }
    }
    qsort(rare->bytes, rare->count, sizeof *rare->bytes, compare_bytes);
}

bool rare_bytes_find(RareBytes *rare, Machine *machine, const Movie *movie, const RamQuery *query,
                     Error *error) {
    const size_t size = ram_image_size(machine);
    if (size * rare->most_changes * sizeof(RareChange) > CHANGES_MEMORY_LIMIT) {
        return FAIL(error, "this machine has %zu KiB of RAM, which allows at most %zu changes", size >> 10,
                    CHANGES_MEMORY_LIMIT / sizeof(RareChange) / size);
    }
    Counter counter = {rare, size, memory_new(size, 1, error), memory_new(size, 1, error)};
    rare->bytes = memory_new(size, sizeof *rare->bytes, error);
    rare->changes = memory_new(size * rare->most_changes, sizeof *rare->changes, error);
    bool ok = counter.now && counter.before && rare->bytes && rare->changes;
    for (size_t place = 0; ok && place < size; place++) {
        rare->bytes[place].changes = rare->changes + place * rare->most_changes;
    }
    ok = ok && replay_run(machine, movie, rare->last_frame + 1, count_changes, &counter, error);
    if (ok) {
        keep_rare(rare, machine, query);
    }
    free(counter.now);
    free(counter.before);
    return ok;
}

void rare_bytes_free(RareBytes *rare) {
    free(rare->bytes);
    free(rare->changes);
}
