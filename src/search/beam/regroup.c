// Puts states that are likely to run the same code next to each other, so that more lanes stay busy.
//
// A game branches mostly on bytes that take few values: modes, flags, what a sprite is doing. So the states
// are sorted by their bytes, those first that have the fewest values and split them most evenly. Which bytes
// those are is judged anew on a sample in every level. The order changes only the speed, never the route.
#include <string.h>

#include "base/memory.h"
#include "search/beam/beam.h"
#include "search/beam/order.h"

enum {
    SAMPLE = 128,
    STATES_A_SAMPLE = 8,
    KEY_BITS = 64,
    CANDIDATES = 160, // columns that may be tried for the key
    // Sorting pays if the core ran this many instructions for each parent beyond what full batches would
    // need.
    WORTHWHILE_WASTE = 4,
};

// One column's part of the sort key.
typedef struct {
    uint32_t column;
    uint32_t bits;
    uint8_t codes[UINT8_MAX + 1]; // the rank of each value among those in the sample
} Field;

// At the front of each worker's scratch space.
typedef struct {
    const uint8_t *sample[SAMPLE];
    uint32_t sample_size;
    Field fields[KEY_BITS];
    uint32_t field_count;
    SortEntry entries[];
} Sorter;

// Rates the columns of a tile on which the sample disagrees, lowest best, and returns how many there are.
// They are counted together because one column alone keeps waiting for the same counter.
static size_t rate_tile(const Sorter *sorter, uint32_t first, SortEntry *columns) {
    const uint32_t size = sorter->sample_size;
    uint32_t varying = 0;
    Tile differences = {0};
    for (uint32_t i = 1; i < size; i++) {
        differences |=
            *(const Tile *)(sorter->sample[i] + first) ^ *(const Tile *)(sorter->sample[0] + first);
    }
    for (uint32_t c = 0; c < KERNEL_TILE; c++) {
        varying |= (uint32_t)(differences[c] != 0) << c;
    }
    if (varying == 0) {
        return 0;
    }
    uint8_t counts[KERNEL_TILE][UINT8_MAX + 1] = {0};
    for (uint32_t i = 0; i < size; i++) {
        const uint8_t *bytes = sorter->sample[i] + first;
        FOR_EACH_LANE(c, varying) {
            counts[c][bytes[c]]++;
        }
    }
    size_t count = 0;
    FOR_EACH_LANE(c, varying) {
        uint8_t values = 0;
        uint8_t commonest = 0;
        for (uint32_t value = 0; value <= UINT8_MAX; value++) {
            values = (uint8_t)(values + (counts[c][value] != 0));
            commonest = MAX(commonest, counts[c][value]);
        }
        columns[count++] = (SortEntry){
            .order = {.high = (uint64_t)values * SAMPLE * SAMPLE / (size - commonest)}, .index = first + c};
    }
    return count;
}

static void describe_field(const Sorter *sorter, uint32_t column, Field *field) {
    *field = (Field){.column = column};
    for (uint32_t i = 0; i < sorter->sample_size; i++) {
        field->codes[sorter->sample[i][column]] = 1;
    }
    uint32_t values = 0;
    for (uint32_t value = 0; value <= UINT8_MAX; value++) {
        values += field->codes[value];
        field->codes[value] = (uint8_t)(MAX(values, 1) - 1);
    }
    field->bits = 32 - (uint32_t)__builtin_clz(values - 1);
}

// `eldest` names, for each state of the sample, the first that the key so far does not tell from it. Returns
// whether this column tells any more of them apart: many columns only repeat others.
static bool refine(const Sorter *sorter, uint32_t column, uint8_t *eldest) {
    uint8_t before[SAMPLE];
    memcpy(before, eldest, sizeof before);
    for (uint32_t i = 0; i < sorter->sample_size; i++) {
        while (before[eldest[i]] != before[i] ||
               sorter->sample[eldest[i]][column] != sorter->sample[i][column]) {
            eldest[i]++;
        }
    }
    return memcmp(before, eldest, sizeof before) != 0;
}

static void choose_fields(Sorter *sorter, uint32_t stride) {
    SortEntry *columns = sorter->entries;
    size_t count = 0;
    for (uint32_t first = 0; first < stride; first += KERNEL_TILE) {
        count += rate_tile(sorter, first, columns + count);
    }
    entries_sort(columns, columns + count, count);
    uint8_t eldest[SAMPLE] = {0};
    uint32_t bits = 0;
    sorter->field_count = 0;
    for (size_t i = 0; i < MIN(count, CANDIDATES) && bits < KEY_BITS; i++) {
        if (refine(sorter, columns[i].index, eldest)) {
            Field *field = &sorter->fields[sorter->field_count];
            describe_field(sorter, columns[i].index, field);
            bits += field->bits;
            sorter->field_count += bits <= KEY_BITS;
        }
    }
}

// The sample's images follow the entries.
static size_t entries_needed(const States *states, size_t count) {
    return 2 * MAX(count, states->stride);
}

static void sort_states(Sorter *sorter, const States *states, uint32_t *order, size_t count) {
    uint8_t *image = (uint8_t *)(sorter->entries + entries_needed(states, count));
    sorter->sample_size = (uint32_t)MIN(count / STATES_A_SAMPLE, SAMPLE);
    for (size_t i = 0; i < sorter->sample_size; i++) {
        // The odd offset keeps it from always taking the same child of each parent.
        const size_t index = order[count * i / sorter->sample_size + i * 5 % STATES_A_SAMPLE];
        sorter->sample[i] = image + i * states->stride;
        states_decode(states, index, image + i * states->stride);
    }
    choose_fields(sorter, states->stride);
    for (size_t i = 0; i < count; i++) {
        states_decode(states, order[i], image);
        uint64_t key = 0;
        for (const Field *field = sorter->fields; field < sorter->fields + sorter->field_count; field++) {
            key = key << field->bits | field->codes[image[field->column]];
        }
        sorter->entries[i] = (SortEntry){.order = {.high = key}, .index = order[i]};
    }
    entries_sort(sorter->entries, sorter->entries + count, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = sorter->entries[i].index;
    }
}

// Each worker sorts its own share. Children follow the order of their parents, so the shares are already
// apart.
static bool regroup(void *context, Worker *worker) {
    enum { MOST_AT_ONCE = 1 << 15 }; // keeps the sort in the cache
    Beam *beam = context;
    const States *states = &beam->frontier.states;
    uint32_t *order = beam->order.bytes;
    const size_t end = beam_share(beam, beam->parents, worker->number + 1);
    for (size_t first = beam_share(beam, beam->parents, worker->number);
         first + STATES_A_SAMPLE * STATES_A_SAMPLE <= end; first += MOST_AT_ONCE) {
        const size_t count = MIN(end - first, MOST_AT_ONCE);
        if (!beam_scratch(beam, worker,
                          sizeof(Sorter) + entries_needed(states, count) * sizeof(SortEntry) +
                              (size_t)SAMPLE * states->stride)) {
            return false;
        }
        sort_states(beam->workers[worker->number].scratch.bytes, states, order + first, count);
    }
    return true;
}

static void list_parents(Beam *beam) {
    const uint64_t all = beam->twins.enabled ? lanes_first(beam->problem->input_count) : 1;
    uint32_t *order = beam->order.bytes;
    uint32_t parents = 0;
    for (uint32_t i = 0, count = beam->frontier.count; i < count; i++) {
        order[parents] = i;
        parents += twins_skips(beam, i) != all;
    }
    beam->parents = parents;
}

bool beam_regroup(Beam *beam, Error *error) {
    uint64_t wasted = 0;
    for (const Worker *worker = beam->pool->workers; worker < beam->pool->workers + beam->pool->count;
         worker++) {
        wasted +=
            worker->machine->work.instructions - worker->machine->work.lane_instructions / beam->pool->lanes;
    }
    if (!arena_fit(&beam->order, beam->frontier.count * sizeof(uint32_t), budget_slack(beam), error)) {
        return false;
    }
    list_parents(beam);
    const size_t count = beam->parents;
    const bool sorts = wasted - MIN(beam->wasted, wasted) > WORTHWHILE_WASTE * count;
    beam->wasted = wasted;
    return !sorts || beam_run(beam, regroup, beam, count * 4, error);
}
