#include "search/learn/sprites.h"

#include <stdlib.h>

#include "base/memory.h"
#include "search/learn/trials.h"

bool sprites_gaps(const SpriteTable *table, const uint8_t *sprite, const uint8_t *other, int *gaps) {
    gaps[0] = byte_gap(sprite[table->x], other[table->x]);
    gaps[1] = byte_gap(sprite[table->y], other[table->y]);
    return MAX(sprite[table->y], other[table->y]) < table->hidden_y;
}

static bool look_alike(const SpriteTable *table, const uint8_t *a, const uint8_t *b) {
    bool alike = true;
    for (uint32_t i = 0; i < table->size; i++) {
        alike &= i == table->x || i == table->y || a[i] == b[i];
    }
    return alike;
}

// The visible sprites of `a` that `b` does not have.
static uint64_t missing_from(const SpriteTable *table, const uint8_t *a, const uint8_t *b) {
    const size_t count = MIN(table->count, LANES_LIMIT);
    uint64_t missing = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *sprite = a + i * table->size;
        bool absent = sprite[table->y] < table->hidden_y;
        for (size_t n = 0; absent && n < count; n++) {
            const uint8_t *other = b + (i + n) % count * table->size;
            absent = other[table->x] != sprite[table->x] || memcmp(sprite, other, table->size) != 0;
        }
        missing |= (uint64_t)absent << i;
    }
    return missing;
}

SpriteShift sprites_shift(const SpriteTable *table, const uint8_t *before, const uint8_t *after) {
    SpriteShift shift = {0};
    uint8_t counts[POSITION_AXES][INT8_MAX + 2] = {0};
    const uint64_t arrived = missing_from(table, after, before);
    FOR_EACH_LANE(from, arrived ? missing_from(table, before, after) : 0) {
        FOR_EACH_LANE(to, arrived) {
            const uint8_t *a = before + (size_t)from * table->size;
            const uint8_t *b = after + (size_t)to * table->size;
            int gaps[POSITION_AXES];
            sprites_gaps(table, a, b, gaps);
            const uint32_t axis = abs(gaps[1]) > abs(gaps[0]);
            const int along = abs(gaps[axis]);
            if (abs(gaps[!axis]) * 4 < along &&
                (look_alike(table, a, b) || (from == to && gaps[!axis] == 0))) {
                shift.sprites[axis] |= (uint64_t)1 << from;
                if (++counts[axis][along] > counts[axis][shift.pixels[axis]]) {
                    shift.pixels[axis] = along;
                }
            }
        }
    }
    return shift;
}
