#include "search/explore/novelty.h"

#include "base/memory.h"

enum { FEW = sizeof((SeenValues *)0)->values };

SeenValues *novelty_start(const SearchProblem *problem, uint32_t state_size, Error *error) {
    SeenValues *seen = memory_new(state_size, sizeof *seen, error);
    for (uint32_t row = 0; seen && row < state_size; row++) {
        seen[row] = (SeenValues){{problem->start[row]}, problem->roles[row] == ROLE_MEMORY ? 1 : FEW + 1};
    }
    return seen;
}

static bool is_new(const SeenValues *seen, uint8_t value) {
    return seen->count <= FEW && !memchr(seen->values, value, seen->count);
}

bool novelty_add(SeenValues *seen, const Cell *cell) {
    const Delta *state = cell_state(cell);
    bool added = false;
    for (uint32_t i = 0; i < state->uniform_count; i++) {
        SeenValues *row = &seen[state->rows[i]];
        if (is_new(row, delta_bytes(state)[i])) {
            row->values[MIN(row->count, FEW - 1)] = delta_bytes(state)[i];
            row->count++;
            added = true;
        }
    }
    return added;
}

LaneSet novelty_find(const SeenValues *seen, const Batch *batch, LaneSet lanes) {
    LaneSet novel = 0;
    FOR_EACH_STRETCH(first, *batch) {
        FOR_EACH_LANE(i, lanes_of_flags(batch->touched + first)) {
            const SeenValues *row = &seen[first + i];
            uint8_t values[LANES_LIMIT] = {0};
            uint8_t known[LANES_LIMIT] = {0};
            memcpy(values, batch_row(batch, first + i), row->count <= FEW ? batch->lanes : 0);
            for (uint32_t n = 0; row->count <= FEW && n < row->count; n++) {
                for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
                    known[lane] |= values[lane] == row->values[n];
                }
            }
            novel |= row->count <= FEW ? ~lanes_of_flags(known) : 0;
        }
    }
    return novel & lanes;
}
