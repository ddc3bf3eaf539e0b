#include "search/learn/inert.h"

#include "base/memory.h"

enum {
    POKE_FRAMES = 2,
    POKE_SAMPLES = 3,
    POKE_LIMIT = 512, // rows tried
    CLIP_FRAMES = 8,
    SOUND_FRAMES = 4,
    PAIRS = 16, // tried at a time
    // After this many wrong guesses the reasons are not to be trusted for this game.
    SCRATCH_MISTAKES = 48,
    SOUND_MISTAKES = 12,
};

typedef struct {
    TrialRunner *runner;
    const PlaySamples *samples;
    uint8_t *uses;
    uint8_t *roles;   // as they were
    RowList rows;     // those being tested
    TrialRun *trials; // one more than there can be rows
    uint8_t *twins;   // PAIRS states
    uint8_t *nexts;   // likewise
    uint8_t *spare;
} InertTest;

static void set_hidden(const InertTest *test, ByteUse use, bool hidden) {
    for (uint32_t row = 0; row < test->runner->size; row++) {
        if (test->uses[row] == use) {
            test->runner->roles[row] = hidden ? ROLE_HIDDEN : test->roles[row];
        }
    }
}

static void list_rows(InertTest *test, ByteUse first, ByteUse last) {
    test->rows.count = 0;
    for (uint32_t row = 0; row < test->runner->size; row++) {
        if (test->uses[row] >= first && test->uses[row] <= last) {
            test->rows.items[test->rows.count++] = row;
        }
    }
}

static void keep_in_key(const InertTest *test, uint32_t row) {
    test->uses[row] = BYTE_UNKNOWN;
    test->runner->roles[row] = test->roles[row];
}

// Keeps the listed rows in which a change leaves no trace.
static void keep_overwritten(InertTest *test, const uint8_t *state) {
    RowList *rows = &test->rows;
    Input script[POKE_FRAMES];
    trials_random_inputs(test->runner, script, POKE_FRAMES);
    for (uint32_t i = 0; i < rows->count; i++) {
        const uint8_t poke = (uint8_t)(1 + 2 * random_below(&test->runner->random, 128));
        test->trials[i] = (TrialRun){.from = state, .inputs = script, .row = rows->items[i], .poke = poke};
    }
    const TrialRun *control = &test->trials[rows->count];
    test->trials[rows->count] = (TrialRun){.from = state, .inputs = script};
    trials_play(test->runner, test->trials, rows->count + 1, POKE_FRAMES, (RowList){0});
    rows->count = 0;
    for (const TrialRun *trial = test->trials; trial < control; trial++) {
        if (trial->key == control->key) {
            rows->items[rows->count++] = trial->row;
        }
    }
}

// Without sight of the code, a byte that the game overwrites shows itself by losing a change.
static void guess_by_poking(InertTest *test) {
    RowList *rows = &test->rows;
    for (uint32_t row = 0; row < test->runner->size && rows->count < POKE_LIMIT; row++) {
        if (test->samples->varies[row] && test->roles[row] == ROLE_MEMORY) {
            rows->items[rows->count++] = row;
        }
    }
    for (uint32_t n = 0; n < POKE_SAMPLES; n++) {
        keep_overwritten(test, samples_spread(test->samples, n, POKE_SAMPLES));
    }
    for (uint32_t i = 0; i < rows->count; i++) {
        test->uses[rows->items[i]] = BYTE_SCRATCH;
    }
}

// Sound code would crash on noise, so it gets another sample's bytes.
static void make_twin(const InertTest *test, const uint8_t *state, uint8_t *twin) {
    Random *random = &test->runner->random;
    const uint8_t *donor = samples_state(test->samples, random_below(random, test->samples->count));
    memcpy(twin, state, test->runner->size);
    for (uint32_t i = 0; i < test->rows.count; i++) {
        const uint32_t row = test->rows.items[i];
        twin[row] = test->uses[row] == BYTE_SOUND ? donor[row] : (uint8_t)random_next(random);
    }
}

// Puts rows back in the key until the twins agree, and returns how many; more than `most` if that was not
// enough.
static uint32_t drop_wrong_guesses(InertTest *test, const TwinStates *twins, uint32_t most) {
    RowList *rows = &test->rows;
    uint32_t mistakes = 0;
    for (; mistakes <= most; mistakes++) {
        const int32_t row = trials_find_cause(test->runner, twins, *rows, test->spare);
        if (row == NO_ROW) {
            break;
        }
        keep_in_key(test, (uint32_t)row);
        uint32_t at = 0;
        while (rows->items[at] != (uint32_t)row) {
            at++;
        }
        memmove(rows->items + at, rows->items + at + 1, (--rows->count - at) * sizeof *rows->items);
    }
    return mistakes;
}

// Plays some samples beside their twins, and moves them on. Returns the number of mistakes, as
// drop_wrong_guesses.
static uint32_t try_pairs(InertTest *test, uint32_t first, uint32_t frames, uint32_t most) {
    const size_t size = test->runner->size;
    const size_t count = MIN(test->samples->count - first, PAIRS);
    Input scripts[PAIRS][SOUND_FRAMES];
    TrialRun trials[2 * PAIRS];
    for (size_t i = 0; i < count; i++) {
        const uint8_t *state = samples_state(test->samples, first + (uint32_t)i);
        trials_random_inputs(test->runner, scripts[i], frames);
        make_twin(test, state, test->twins + i * size);
        trials[2 * i] = (TrialRun){.from = state, .inputs = scripts[i], .to = test->nexts + i * size};
        trials[2 * i + 1] = (TrialRun){.from = test->twins + i * size, .inputs = scripts[i]};
    }
    trials_play(test->runner, trials, 2 * count, frames, (RowList){0});
    uint32_t mistakes = 0;
    for (size_t i = 0; i < count && mistakes <= most; i++) {
        if (trials[2 * i].history != trials[2 * i + 1].history) {
            const TwinStates twins = {trials[2 * i].from, trials[2 * i + 1].from, scripts[i], frames, 0};
            mistakes += drop_wrong_guesses(test, &twins, most - mistakes);
        }
    }
    memcpy(samples_state(test->samples, first), test->nexts, count * size);
    return mistakes;
}

// Tests the listed rows until `rounds` have run and the last has found no mistake.
static void test_guesses(InertTest *test, uint32_t rounds, uint32_t frames, uint32_t most) {
    uint32_t mistakes = 0;
    uint32_t before = 0;
    for (uint32_t round = 0; test->rows.count > 0 && (round < rounds || mistakes > before); round++) {
        before = mistakes;
        for (uint32_t first = 0; first < test->samples->count && mistakes <= most; first += PAIRS) {
            mistakes += try_pairs(test, first, frames, most - mistakes);
        }
        while (mistakes > most && test->rows.count > 0) {
            keep_in_key(test, test->rows.items[--test->rows.count]);
        }
    }
}

static bool guess_by_watching(const InertTest *test, const MachineSpec *spec, uint32_t count) {
    TrialRunner *runner = test->runner;
    MachineClip *clips = trials_alloc(runner, count + 1, sizeof *clips);
    Input(*scripts)[CLIP_FRAMES] = trials_alloc(runner, count + 1, sizeof *scripts);
    Machine *machine = clips && scripts ? machine_open(spec, 1, runner->error) : NULL;
    if (!machine) {
        return false;
    }
    for (uint32_t i = 0; i <= count; i++) {
        trials_random_inputs(runner, scripts[i], CLIP_FRAMES);
        clips[i] =
            (MachineClip){samples_spread(test->samples, MAX(i, 1) - 1, count), scripts[i], CLIP_FRAMES};
        runner->steps += CLIP_FRAMES;
    }
    const bool watched = machine->ops->find_uses(machine, clips, count + 1, test->uses, runner->error);
    machine_close(machine);
    return watched;
}

static bool guess(InertTest *test, const MachineSpec *spec, const uint8_t *needed, uint32_t rounds) {
    TrialRunner *runner = test->runner;
    memset(test->uses, BYTE_UNKNOWN, runner->size);
    if (!runner->machine->ops->find_uses) {
        guess_by_poking(test);
    } else if (!guess_by_watching(test, spec, 2 * rounds)) {
        return false;
    }
    // A byte that stood still may be a variable that this part of the game only clears.
    for (uint32_t row = 0; row < runner->size; row++) {
        const bool plain = test->roles[row] == ROLE_MEMORY || test->roles[row] == ROLE_VIDEO;
        const bool known = test->samples->varies[row] || test->uses[row] == BYTE_SPRITES;
        if (!plain || !known || (needed && needed[row])) {
            test->uses[row] = BYTE_UNKNOWN;
        }
    }
    return true;
}

bool inert_find(TrialRunner *runner, const MachineSpec *spec, const PlaySamples *samples,
                const uint8_t *needed, uint32_t rounds, uint8_t *uses) {
    InertTest test = {.runner = runner,
                      .samples = samples,
                      .roles = trials_alloc(runner, runner->size, 1),
                      .rows = {trials_alloc(runner, runner->size, sizeof(uint32_t)), 0},
                      .trials = trials_alloc(runner, POKE_LIMIT + 1, sizeof(TrialRun)),
                      .twins = trials_alloc(runner, PAIRS, runner->size),
                      .nexts = trials_alloc(runner, PAIRS, runner->size),
                      .spare = trials_alloc(runner, 1, runner->size)};
    test.uses = uses;
    if (!test.roles || !test.rows.items || !test.trials || !test.twins || !test.nexts || !test.spare) {
        return false;
    }
    memcpy(test.roles, runner->roles, runner->size);
    if (!guess(&test, spec, needed, rounds)) {
        return false;
    }
    // Sound is tested with the sprites in view, in case the game's own code has been taken for sound code.
    set_hidden(&test, BYTE_SCRATCH, true);
    set_hidden(&test, BYTE_SOUND, true);
    list_rows(&test, BYTE_SOUND, BYTE_SOUND);
    test_guesses(&test, MAX(rounds / SOUND_FRAMES, 1), SOUND_FRAMES, SOUND_MISTAKES);
    set_hidden(&test, BYTE_SPRITES, true);
    list_rows(&test, BYTE_SCRATCH, BYTE_SPRITES);
    test_guesses(&test, rounds, 1, SCRATCH_MISTAKES);
    return true;
}
