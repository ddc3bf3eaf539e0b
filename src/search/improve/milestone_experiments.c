// Changes a few of the movie's inputs, and looks at what comes of it.
#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/milestone_finder.h"

enum {
    CLIPS = 12,
    CLIP_FRAMES = 48,
    STACK_MARGIN = 32, // rows below it, to which it may grow at other times
    STACK_EVERY = 4,   // clips
    SETTLE_FRAMES = 3, // of the movie's own inputs, after which the game's copies of the pad agree again
    NOISE_BYTES = 2,   // that may differ all the same, as when the pad feeds a random number generator
    FEWEST_LEFT = 4,   // voters
    MOST_NUDGES = 256,
    LOAD_FRAMES = 8, // after a vote, by which a load that lags is over
    SHORTEST_LET_GO = 48,
    LONGEST_LET_GO = 1536,
};

// Keeps the rows that have an address, and are not the stack's in that state.
static bool keep_memory(MilestoneFinder *finder, const uint8_t *state) {
    uint8_t *roles = finder->previous;
    if (!machine_roles(finder->worker.machine, state, roles, finder->error)) {
        return false;
    }
    bool below_stack = true;
    for (uint32_t row = 0; row < finder->batch->size; row++) {
        finder->watched[row] &= roles[row] == ROLE_MEMORY;
        if (below_stack && roles[row] == ROLE_STACK) {
            const uint32_t margin = MIN(row, (uint32_t)STACK_MARGIN);
            memset(finder->watched + row - margin, false, margin);
            below_stack = false;
        }
    }
    return true;
}

bool finder_choose_bytes(MilestoneFinder *finder) {
    Greenzone *greenzone = finder->greenzone;
    Machine *machine = finder->worker.machine;
    const uint32_t size = finder->batch->size;
    const uint8_t *ignored = finder->query->ignored;
    MachineClip clips[CLIPS];
    uint8_t *states = memory_new(CLIPS, size, finder->error);
    bool done = states != NULL;
    for (uint32_t row = 0; row < size; row++) {
        finder->watched[row] = !ignored || !ignored[row];
    }
    for (uint32_t i = 0; done && i < CLIPS; i++) {
        const uint64_t span = finder->last_input - finder->first_input;
        const uint32_t frame = finder->first_input + (uint32_t)(span * (2 * i + 1) / CLIPS / 2);
        uint8_t *state = states + (size_t)i * size;
        greenzone_seek(greenzone, frame);
        batch_get(finder->batch, 0, state);
        clips[i] = (MachineClip){state, greenzone->inputs + frame,
                                 MIN((uint32_t)CLIP_FRAMES, greenzone->frames - frame)};
        done = i % STACK_EVERY != 1 || keep_memory(finder, state);
    }
    if (done && machine->ops->find_uses) {
        uint8_t *uses = finder->previous;
        done = machine->ops->find_uses(machine, clips, CLIPS, uses, finder->error);
        for (uint32_t row = 0; row < size; row++) {
            finder->watched[row] &= uses[row] == BYTE_UNKNOWN;
        }
    }
    free(states);
    return done;
}

static void start_at(MilestoneFinder *finder, uint32_t frame) {
    greenzone_seek(finder->greenzone, frame);
    worker_rebase(&finder->worker, greenzone_state(finder->greenzone));
}

// Whether the worker's state is clearly another than the movie's at that frame.
static bool has_parted(MilestoneFinder *finder, uint32_t frame) {
    greenzone_seek(finder->greenzone, frame);
    const uint8_t *own = finder->worker.machine->batch.rows;
    const uint8_t *movie = greenzone_state(finder->greenzone);
    uint32_t differences = 0;
    for (uint32_t row = 0; row < finder->batch->size; row++) {
        differences += finder->watched[row] && own[row] != movie[row];
    }
    return differences > NOISE_BYTES;
}

bool finder_has_no_control(MilestoneFinder *finder, uint32_t frame, uint32_t frames) {
    static const Input directions[] = {PAD_LEFT, PAD_RIGHT, PAD_UP, PAD_DOWN};
    const Greenzone *greenzone = finder->greenzone;
    const uint32_t end = MIN(frame + frames + SETTLE_FRAMES, greenzone->frames);
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        start_at(finder, frame);
        for (uint32_t at = frame; at < end; at++) {
            // Start may be what leaves the screen, and a reset is no matter of control.
            const Input kept = greenzone->inputs[at] & (PAD_START | INPUT_RESET | INPUT_POWER);
            const Input input = at < frame + frames ? kept | directions[i] : greenzone->inputs[at];
            worker_run(&finder->worker, &input, 1);
        }
        if (has_parted(finder, end)) {
            return false;
        }
    }
    return true;
}

void finder_let_go(MilestoneFinder *finder, uint32_t from, uint32_t resumes, uint32_t to) {
    start_at(finder, from);
    for (uint32_t at = from; at < to; at++) {
        worker_run(&finder->worker, &(Input){at < resumes ? 0 : finder->greenzone->inputs[at]}, 1);
    }
}

// Voters that are put to the test of luck.
typedef struct {
    const ByteTest *voters;
    uint32_t count;
    uint32_t from;
    uint32_t frame;  // of their vote
    uint32_t fewest; // that must be left
    bool *lucky;     // by voter
} LuckTrial;

static void mark_lucky(const LuckTrial *trial, const Batch *batch, uint32_t lane) {
    uint32_t others = 0;
    uint32_t left = 0;
    for (uint32_t i = 0; i < trial->count; i++) {
        const bool differs = batch_row(batch, trial->voters[i].row)[lane] != trial->voters[i].low;
        others += differs;
        left += !differs && !trial->lucky[i];
    }
    // If hardly any agree, the nudge has led somewhere else altogether.
    for (uint32_t i = 0; others * 4 <= trial->count * 3 && left >= trial->fewest && i < trial->count; i++) {
        trial->lucky[i] |= batch_row(batch, trial->voters[i].row)[lane] != trial->voters[i].low;
    }
}

// Adds to another byte in each lane, plays on, and marks the voters that come out otherwise.
static void nudge(MilestoneFinder *finder, const LuckTrial *trial, const uint32_t *rows, uint32_t count,
                  uint8_t amount) {
    Worker *worker = finder->query->lanes;
    const Batch *batch = &worker->machine->batch;
    Input inputs[LANES_LIMIT];
    greenzone_seek(finder->greenzone, trial->from);
    worker_rebase(worker, greenzone_state(finder->greenzone));
    for (uint32_t lane = 0; lane < count; lane++) {
        batch_touch(batch, rows[lane]);
        batch_row(batch, rows[lane])[lane] += amount;
    }
    for (uint32_t at = trial->from; at < MIN(trial->frame + LOAD_FRAMES, finder->greenzone->frames); at++) {
        for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
            inputs[lane] = finder->greenzone->inputs[at];
        }
        worker_run(worker, inputs, lanes_first(count));
    }
    for (uint32_t lane = 0; lane < count; lane++) {
        mark_lucky(trial, batch, lane);
    }
}

static void nudge_busy_bytes(MilestoneFinder *finder, const LuckTrial *trial, uint8_t amount) {
    const Machine *machine = finder->query->lanes->machine;
    uint32_t rows[LANES_LIMIT];
    uint32_t count = 0;
    uint32_t nudged = 0;
    for (uint32_t row = 0; row < machine->batch.size && nudged < MOST_NUDGES && !machine->traits.slow;
         row++) {
        if (finder->watched[row] && !finder_is_slow(finder, row)) {
            rows[count++] = row;
            nudged++;
        }
        if (count == machine->batch.lanes) {
            nudge(finder, trial, rows, count, amount);
            count = 0;
        }
    }
    if (count > 0) {
        nudge(finder, trial, rows, count, amount);
    }
}

static uint32_t keep_sure(ByteTest *voters, uint32_t count, const bool *lucky) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        voters[kept] = voters[i];
        kept += !lucky[i];
    }
    return kept;
}

void finder_drop_luck(MilestoneFinder *finder, Milestone *vote, uint32_t from) {
    bool lucky[MILESTONE_TEST_LIMIT] = {0};
    const LuckTrial trial = {vote->tests, vote->test_count, from, vote->frame, FEWEST_LEFT, lucky};
    nudge_busy_bytes(finder, &trial, 1);
    vote->test_count = (uint8_t)keep_sure(vote->tests, vote->test_count, lucky);
}

uint32_t finder_sift_voters(MilestoneFinder *finder, ByteTest *voters, uint32_t count) {
    static const uint8_t amounts[] = {1, 37, 102, 171};
    LuckTrial trial = {voters, count, UINT32_MAX, 0, MILESTONE_TEST_LIMIT / 2, (bool *)finder->previous};
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t changed_at = finder->histories[voters[i].row].changed_at;
        trial.from = MIN(trial.from, changed_at - 1);
        trial.frame = MAX(trial.frame, changed_at);
        trial.lucky[i] = false;
    }
    for (size_t i = 0; i < COUNT_OF(amounts) && !finder_must_stop(finder); i++) {
        nudge_busy_bytes(finder, &trial, amounts[i]);
    }
    return keep_sure(voters, count, trial.lucky);
}

// It lets go ever earlier, until that makes a difference to the game.
bool finder_comes_by_itself(MilestoneFinder *finder, const Milestone *milestone) {
    const uint32_t frame = milestone->frame;
    for (uint32_t span = SHORTEST_LET_GO; span <= LONGEST_LET_GO; span *= 2) {
        finder_let_go(finder, frame - MIN(span, frame), frame - MIN((uint32_t)SETTLE_FRAMES, frame), frame);
        if (!milestone_holds(milestone, &finder->worker.machine->batch, 0)) {
            return false;
        }
        if (span >= frame || has_parted(finder, frame)) {
            break;
        }
    }
    return true;
}
