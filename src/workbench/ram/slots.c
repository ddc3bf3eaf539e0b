#include "workbench/ram/slots.h"

#include <stdlib.h>

#include "base/memory.h"
#include "movie/replay.h"
#include "workbench/ram/image.h"

typedef struct {
    const RamQuery *query;
    const Machine *machine;
    SlotTable table;
    size_t size;
    uint8_t *images; // after each filter's frame

    // The table being tried. A slot is a lane of the filters' tests.
    uint32_t address;
    uint32_t place;
    LaneSet slots;
    LaneSet *passed; // for each filter, the slots that the value can be in by then
} Follower;

static bool take_images(void *context, Machine *machine, size_t frame, StepResult result, Error *error) {
    (void)result, (void)error;
    const Follower *follower = context;
    for (size_t i = 0; i < follower->query->filter_count; i++) {
        if (follower->query->filters[i].last == frame) {
            ram_image_take(machine, follower->images + i * follower->size);
        }
    }
    return true;
}

static int32_t value_in(const Follower *follower, size_t filter, uint32_t slot) {
    return expr_type_read(follower->query->type, follower->images + filter * follower->size +
                                                     follower->place + (size_t)slot * follower->table.stride);
}

// The slots that pass a filter, for a value that was in slot `from` at the filter before.
static LaneSet test_slots(const Follower *follower, size_t filter, uint32_t from) {
    const RamFilter *test = &follower->query->filters[filter];
    const int32_t old = value_in(follower, filter - (filter > 0), from);
    int32_t news[LANES_LIMIT] = {0};
    int32_t deltas[LANES_LIMIT] = {0};
    int32_t addresses[LANES_LIMIT] = {0};
    FOR_EACH_LANE(slot, follower->slots) {
        news[slot] = value_in(follower, filter, slot);
        deltas[slot] = ram_filter_delta(follower->query->type, news[slot], old);
        addresses[slot] = (int32_t)(follower->address + slot * follower->table.stride);
    }
    const ExprValue values[FILTER_SLOTS] = {[SLOT_NEW] = {.lanes = news},
                                            [SLOT_OLD] = {.all = old},
                                            [SLOT_DELTA] = {.lanes = deltas},
                                            [SLOT_ADDRESS] = {.lanes = addresses},
                                            [SLOT_FRAME] = {.all = (int32_t)test->last}};
    RamImageReader reader = {follower->machine, follower->images + filter * follower->size};
    ExprContext context = ram_image_context(&reader);
    context.lanes = follower->table.count;
    context.values = values;
    return follower->slots & expr_test(test->test, &context);
}

static void pass_filters(const Follower *follower) {
    follower->passed[0] = test_slots(follower, 0, 0);
    for (size_t filter = 1; filter < follower->query->filter_count; filter++) {
        follower->passed[filter] = 0;
        FOR_EACH_LANE(from, follower->passed[filter - 1]) {
            follower->passed[filter] |= test_slots(follower, filter, from);
        }
    }
}

// Goes back through the filters, and stays in a slot where it can. A way is kept only for the table that
// begins at its lowest slot, so that it is found once.
static void keep_way(const Follower *follower, RamResult *result) {
    const size_t filters = follower->query->filter_count;
    uint32_t slot = lanes_lowest(follower->passed[filters - 1]);
    bool uses_first = false;
    for (size_t filter = filters; filter-- > 0;) {
        uses_first |= slot == 0;
        result->values[result->count * filters + filter] = value_in(follower, filter, slot);
        result->slots[result->count * filters + filter] = follower->address + slot * follower->table.stride;
        LaneSet sources = 0;
        FOR_EACH_LANE(from, filter > 0 ? follower->passed[filter - 1] : 0) {
            sources |= (test_slots(follower, filter, from) >> slot & 1) << from;
        }
        slot = sources == 0 || sources >> slot & 1 ? slot : lanes_lowest(sources);
    }
    result->addresses[result->count] = follower->address;
    result->count += uses_first;
}

static void try_table(Follower *follower, size_t area, RamResult *result) {
    const size_t filters = follower->query->filter_count;
    follower->slots = 0;
    for (uint32_t slot = 0; slot < follower->table.count; slot++) {
        const uint32_t address = follower->address + slot * follower->table.stride;
        follower->slots |= (LaneSet)ram_query_covers(follower->query, follower->machine, area, address)
                           << slot;
    }
    if (!(follower->slots & 1)) {
        return;
    }
    result->searched++;
    pass_filters(follower);
    for (size_t filter = 0; filter < filters; filter++) {
        result->left[filter] += follower->passed[filter] != 0;
    }
    if (follower->passed[filters - 1] != 0) {
        keep_way(follower, result);
    }
}

static bool check_filters(const RamQuery *query, Error *error) {
    for (size_t i = 0; i < query->filter_count; i++) {
        if (query->filters[i].stretch || expr_uses_slot(query->filters[i].test, SLOT_CHANGES)) {
            return FAIL(error, "filter %zu: with --slots, a filter has one frame and cannot use `changes`",
                        i + 1);
        }
    }
    return true;
}

bool ram_search_slots(Machine *machine, const Movie *movie, const RamQuery *query, SlotTable table,
                      RamResult *result, Error *error) {
    const size_t filters = query->filter_count;
    const size_t size = ram_image_size(machine);
    Follower follower = {query,
                         machine,
                         table,
                         size,
                         .images = memory_new(filters, size, error),
                         .passed = memory_new(filters, sizeof(LaneSet), error)};
    *result = (RamResult){.addresses = memory_new(size, sizeof *result->addresses, error),
                          .values = memory_new(size * filters, sizeof *result->values, error),
                          .slots = memory_new(size * filters, sizeof *result->slots, error),
                          .left = memory_new(filters, sizeof *result->left, error)};
    const bool played = follower.images && follower.passed && result->addresses && result->values &&
                        result->slots && result->left && check_filters(query, error) &&
                        replay_run(machine, movie, ram_query_frames(query), take_images, &follower, error);
    for (size_t area = 0; played && area < ram_area_count(machine); area++) {
        for (uint32_t at = 0; at < machine->areas[area].size; at++, follower.place++) {
            follower.address = machine->areas[area].address + at;
            try_table(&follower, area, result);
        }
    }
    if (played) {
        result->left[filters - 1] = result->count;
    }
    free(follower.images);
    free(follower.passed);
    return played;
}
