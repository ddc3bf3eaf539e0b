// The milestones that are single bytes. A byte qualifies in one of two ways:
// - it never returns to an earlier value, and changes once, by ones, or by bits that get set;
// - it counts in one direction from one scene to another, as laps and collected stars do. Downwards it must
//   get to 0, which health does not.
// Either way it is left out if it moves by itself, like a clock.
#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/milestone_finder.h"

enum {
    LARGEST_STEP = 2,
    SHORTEST_HOLD = 3, // frames between steps; a loop's counter is faster
    NEAR_SCENE = 64,   // frames
    IN_SCENE = 16,
    LONG_COUNT = 4, // steps. A shorter count that moves as a room loads may be a cell of a random map
    BULK_STEPS = 8,
    STEPS_A_STRAY = 8,
    ANIMATION_FRAMES = 64, // steps that follow each other sooner than this, with no control, only animate
    STEER_FRAMES = 6,
    SAMPLES = 5, // steps of a byte that are put to the test
};

typedef struct {
    uint32_t row;
    uint32_t began; // the frame at which it took its first value, or 0
    uint32_t steps;
    uint32_t strays; // those of them that are not near a scene
    int8_t direction;
    uint8_t first_value;
    bool in_play; // one of its steps is outside the scenes
    bool kept;
} Count;

typedef struct {
    uint32_t count;
    uint32_t frame;
    uint32_t after; // frames since the byte last changed
    ByteTest test;
} CountStep;

typedef struct {
    uint32_t changed_at;
    uint32_t count;  // 1 + the number of the count in progress, or 0
    uint32_t steps;  // of its counts that are kept
    uint32_t strays; // changes that are neither such steps nor near a scene
    uint32_t visited;
    int32_t verdict; // steps that the player caused, less those that came by themselves
} CountedByte;

typedef struct {
    MilestoneFinder *finder;
    CountedByte *bytes; // by row
    Buffer counts;      // of Count
    Buffer steps;       // of CountStep
} CountScan;

int count_step(uint8_t before, uint8_t after) {
    return abs(after - before) <= LARGEST_STEP ? after - before : 0;
}

bool sets_one_bit(uint8_t before, uint8_t after) {
    return after > before && __builtin_popcount(before ^ after) == 1;
}

static Count *count_at(const CountScan *scan, uint32_t number) {
    return (Count *)(void *)scan->counts.data + number;
}

static bool has_scene_between(const MilestoneFinder *finder, int64_t first, int64_t last) {
    uint32_t low = 0;
    for (uint32_t high = finder->scene_count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (finder->scene_frames[middle] < first) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < finder->scene_count && finder->scene_frames[low] <= last;
}

static bool is_permanent(const MilestoneFinder *finder, uint32_t row) {
    const ByteHistory *history = &finder->histories[row];
    return !history->returns && (history->changes == 1 || !history->leaps);
}

// Whether a byte beside it has had that value too, as in a table of objects.
static bool is_table_entry(const MilestoneFinder *finder, uint32_t row, uint8_t value) {
    return (row > 0 && byte_has_had(&finder->histories[row - 1], value)) ||
           (row + 1 < finder->batch->size && byte_has_had(&finder->histories[row + 1], value));
}

static void end_count(CountScan *scan, uint32_t row, uint8_t value) {
    const MilestoneFinder *finder = scan->finder;
    CountedByte *byte = &scan->bytes[row];
    if (byte->count == 0) {
        return;
    }
    Count *count = count_at(scan, byte->count - 1);
    const int64_t now = finder->greenzone->at;
    const bool is_long = count->steps >= LONG_COUNT;
    const bool by_ones = abs(value - count->first_value) == (int)count->steps;
    const bool is_whole =
        count->steps >= 2 && (is_long || by_ones) && (count->direction > 0 || value == 0) &&
        (now > finder->last_input || has_scene_between(finder, now - NEAR_SCENE, now + NEAR_SCENE));
    const bool is_doubtful = finder->histories[row].leaps &&
                             (byte->changed_at > finder->last_input || is_table_entry(finder, row, value));
    count->kept = (is_permanent(finder, row) ? !is_doubtful : is_whole) && (is_long || count->in_play) &&
                  count->began <= finder->last_input;
    byte->steps += count->kept ? count->steps : 0;
    byte->strays -= count->kept ? count->strays : 0;
    byte->count = 0;
}

static ByteTest test_of(const MilestoneFinder *finder, uint32_t row, uint8_t before, uint8_t after) {
    const int step = count_step(before, after);
    if (is_permanent(finder, row) && abs(step) != 1) {
        const uint8_t bit = before ^ after;
        return sets_one_bit(before, after) ? (ByteTest){row, bit, bit, bit}
                                           : (ByteTest){row, UINT8_MAX, after, after};
    }
    return step > 0 ? (ByteTest){row, UINT8_MAX, after, UINT8_MAX} : (ByteTest){row, UINT8_MAX, 0, after};
}

static bool note_change(void *context, uint32_t row, uint8_t before, uint8_t after) {
    CountScan *scan = context;
    const MilestoneFinder *finder = scan->finder;
    CountedByte *byte = &scan->bytes[row];
    const uint32_t now = finder->greenzone->at;
    const uint32_t since = byte->changed_at;
    const bool permanent = is_permanent(finder, row);
    const int step = now - since >= SHORTEST_HOLD ? count_step(before, after) : 0;
    const bool strays = now <= finder->last_input &&
                        !has_scene_between(finder, (int64_t)now - NEAR_SCENE, (int64_t)now + NEAR_SCENE);
    byte->changed_at = now;
    byte->strays += strays;
    if (byte->count > 0 && !permanent && step * count_at(scan, byte->count - 1)->direction <= 0) {
        end_count(scan, row, before);
        return true;
    }
    if (byte->count == 0) {
        if (!permanent &&
            (step == 0 || (since > 0 && !has_scene_between(finder, (int64_t)since - NEAR_SCENE, now)))) {
            return true;
        }
        const Count count = {
            .row = row, .began = since, .direction = step < 0 ? -1 : 1, .first_value = before};
        buffer_append(&scan->counts, &count, sizeof count);
        if (!buffer_ok(&scan->counts, finder->error)) {
            return false;
        }
        byte->count = (uint32_t)(scan->counts.size / sizeof count);
    }
    Count *count = count_at(scan, byte->count - 1);
    count->steps++;
    count->strays += strays;
    count->in_play |= !has_scene_between(finder, now, (int64_t)now + IN_SCENE);
    const CountStep record = {byte->count - 1, now, now - since, test_of(finder, row, before, after)};
    buffer_append(&scan->steps, &record, sizeof record);
    return buffer_ok(&scan->steps, finder->error);
}

static Milestone milestone_of(uint32_t frame, ByteTest test) {
    return (Milestone){
        .kind = MILESTONE_COUNT, .frame = frame, .needed = 1, .test_count = 1, .tests = {test}};
}

// Whether many other steps share its frame, as when a table is filled.
static bool is_in_bulk(const CountStep *steps, size_t count, size_t at) {
    return (at >= BULK_STEPS && steps[at - BULK_STEPS].frame == steps[at].frame) ||
           (at + BULK_STEPS < count && steps[at + BULK_STEPS].frame == steps[at].frame);
}

static void test_steps(CountScan *scan, const CountStep *steps, size_t step_count) {
    for (const CountStep *step = steps; step < steps + step_count && !finder_must_stop(scan->finder);
         step++) {
        CountedByte *byte = &scan->bytes[step->test.row];
        Count *count = count_at(scan, step->count);
        count->kept &= count->steps > 1 || !is_in_bulk(steps, step_count, (size_t)(step - steps));
        if (count->kept && byte->strays * STEPS_A_STRAY <= byte->steps &&
            byte->visited++ % ((byte->steps - 1) / SAMPLES + 1) == 0) {
            const Milestone milestone = milestone_of(step->frame, step->test);
            const bool animates = step->after < ANIMATION_FRAMES &&
                                  finder_has_no_control(scan->finder, step->frame, STEER_FRAMES);
            byte->verdict += animates || finder_comes_by_itself(scan->finder, &milestone) ? -1 : 1;
        }
    }
}

// A count must first be seen at its first value. Otherwise what the byte held before could pass for a step.
static bool add_starts(CountScan *scan) {
    MilestoneFinder *finder = scan->finder;
    for (uint32_t i = 0; i < scan->counts.size / sizeof(Count); i++) {
        const Count *count = count_at(scan, i);
        const uint8_t value = count->first_value;
        const Milestone start = milestone_of(MAX(count->began, finder->first_input),
                                             (ByteTest){count->row, UINT8_MAX, value, value});
        if (count->kept && scan->bytes[count->row].verdict > 0 &&
            !milestones_add(finder->milestones, &start, finder->error)) {
            return false;
        }
    }
    return true;
}

static bool add_steps(CountScan *scan) {
    MilestoneFinder *finder = scan->finder;
    const CountStep *steps = (const void *)scan->steps.data;
    const size_t step_count = scan->steps.size / sizeof *steps;
    if (step_count == 0) {
        return true;
    }
    test_steps(scan, steps, step_count);
    for (const CountStep *step = steps; step < steps + step_count && !finder_must_stop(finder); step++) {
        if (count_at(scan, step->count)->kept && scan->bytes[step->test.row].verdict > 0) {
            Milestone milestone = milestone_of(step->frame, step->test);
            milestone.is_break = finder_has_no_control(finder, step->frame, BREAK_FRAMES);
            if (!milestones_add(finder->milestones, &milestone, finder->error)) {
                return false;
            }
        }
    }
    return add_starts(scan);
}

bool finder_add_counts(MilestoneFinder *finder) {
    CountScan scan = {.finder = finder,
                      .bytes = memory_new(finder->batch->size, sizeof(CountedByte), finder->error)};
    bool done = scan.bytes && finder_play(finder, &(ChangeListener){note_change, NULL, &scan});
    for (uint32_t row = 0; done && row < finder->batch->size; row++) {
        end_count(&scan, row, greenzone_state(finder->greenzone)[row]);
    }
    done = done && add_steps(&scan);
    free(scan.bytes);
    buffer_free(&scan.counts);
    buffer_free(&scan.steps);
    return done;
}
