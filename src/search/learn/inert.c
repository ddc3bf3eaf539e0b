#include "search/learn/inert.h"

#include "base/memory.h"
#include "search/learn/listen.h"

enum {
    HEALING_FRAMES = 2,
    HEALING_SAMPLES = 3,
    HEALING_LIMIT = 512, // rows tried
    SOUND_FRAMES = 4,
    PAIRS = 16, // tried at a time
    // After this many wrong guesses the reasons are not to be trusted for this game.
    SCRATCH_MISTAKES = 48,
    SOUND_MISTAKES = 12,
};

typedef struct {
    Lab *lab;
    const Samples *samples;
    uint8_t *kinds;
    uint8_t *roles; // as they were
    Rows rows;      // those being tested
    Trial *trials;  // one more than there can be rows
    uint8_t *twins; // PAIRS states
    uint8_t *nexts; // likewise
    uint8_t *spare;
} Sieve;

static void set_hidden(const Sieve *sieve, InertKind kind, bool hidden) {
    for (uint32_t row = 0; row < sieve->lab->size; row++) {
        if (sieve->kinds[row] == kind) {
            sieve->lab->roles[row] = hidden ? ROLE_HIDDEN : sieve->roles[row];
        }
    }
}

static void list_rows(Sieve *sieve, InertKind first, InertKind last) {
    sieve->rows.count = 0;
    for (uint32_t row = 0; row < sieve->lab->size; row++) {
        if (sieve->kinds[row] >= first && sieve->kinds[row] <= last) {
            sieve->rows.items[sieve->rows.count++] = row;
        }
    }
}

static void acquit(const Sieve *sieve, uint32_t row) {
    sieve->kinds[row] = INERT_NOT;
    sieve->lab->roles[row] = sieve->roles[row];
}

// Keeps the listed rows in which a change leaves no trace.
static void keep_healing(Sieve *sieve, const uint8_t *state) {
    Rows *rows = &sieve->rows;
    Input script[HEALING_FRAMES];
    lab_script(sieve->lab, script, HEALING_FRAMES);
    for (uint32_t i = 0; i < rows->count; i++) {
        const uint8_t nudge = (uint8_t)(1 + 2 * random_below(&sieve->lab->random, 128));
        sieve->trials[i] = (Trial){.from = state, .inputs = script, .row = rows->items[i], .nudge = nudge};
    }
    const Trial *control = &sieve->trials[rows->count];
    sieve->trials[rows->count] = (Trial){.from = state, .inputs = script};
    lab_play(sieve->lab, sieve->trials, rows->count + 1, HEALING_FRAMES, (Rows){0});
    rows->count = 0;
    for (const Trial *trial = sieve->trials; trial < control; trial++) {
        if (trial->key == control->key) {
            rows->items[rows->count++] = trial->row;
        }
    }
}

// Without sight of the code, a byte that the game overwrites shows itself by healing.
static void guess_by_healing(Sieve *sieve) {
    Rows *rows = &sieve->rows;
    for (uint32_t row = 0; row < sieve->lab->size && rows->count < HEALING_LIMIT; row++) {
        if (sieve->samples->varies[row] && sieve->roles[row] == ROLE_MEMORY) {
            rows->items[rows->count++] = row;
        }
    }
    for (uint32_t n = 0; n < HEALING_SAMPLES; n++) {
        keep_healing(sieve, samples_spread(sieve->samples, n, HEALING_SAMPLES));
    }
    for (uint32_t i = 0; i < rows->count; i++) {
        sieve->kinds[rows->items[i]] = INERT_SCRATCH;
    }
}

// Sound code would crash on noise, so it gets another sample's bytes.
static void make_twin(const Sieve *sieve, const uint8_t *state, uint8_t *twin) {
    Random *random = &sieve->lab->random;
    const uint8_t *donor = samples_state(sieve->samples, random_below(random, sieve->samples->count));
    memcpy(twin, state, sieve->lab->size);
    for (uint32_t i = 0; i < sieve->rows.count; i++) {
        const uint32_t row = sieve->rows.items[i];
        twin[row] = sieve->kinds[row] == INERT_SOUND ? donor[row] : (uint8_t)random_next(random);
    }
}

// Acquits rows until the twins agree, and returns how many; more than `most` if that was not enough.
static uint32_t reconcile(Sieve *sieve, const Twins *twins, uint32_t most) {
    Rows *rows = &sieve->rows;
    uint32_t mistakes = 0;
    for (; mistakes <= most; mistakes++) {
        const int32_t row = lab_blame(sieve->lab, twins, *rows, sieve->spare);
        if (row == NO_ROW) {
            break;
        }
        acquit(sieve, (uint32_t)row);
        uint32_t at = 0;
        while (rows->items[at] != (uint32_t)row) {
            at++;
        }
        memmove(rows->items + at, rows->items + at + 1, (--rows->count - at) * sizeof *rows->items);
    }
    return mistakes;
}

// Plays some samples beside their twins, and moves them on. Returns the number of mistakes, as reconcile.
static uint32_t try_pairs(Sieve *sieve, uint32_t first, uint32_t frames, uint32_t most) {
    const size_t size = sieve->lab->size;
    const size_t count = MIN(sieve->samples->count - first, PAIRS);
    Input scripts[PAIRS][SOUND_FRAMES];
    Trial trials[2 * PAIRS];
    for (size_t i = 0; i < count; i++) {
        const uint8_t *state = samples_state(sieve->samples, first + (uint32_t)i);
        lab_script(sieve->lab, scripts[i], frames);
        make_twin(sieve, state, sieve->twins + i * size);
        trials[2 * i] = (Trial){.from = state, .inputs = scripts[i], .to = sieve->nexts + i * size};
        trials[2 * i + 1] = (Trial){.from = sieve->twins + i * size, .inputs = scripts[i]};
    }
    lab_play(sieve->lab, trials, 2 * count, frames, (Rows){0});
    uint32_t mistakes = 0;
    for (size_t i = 0; i < count && mistakes <= most; i++) {
        if (trials[2 * i].history != trials[2 * i + 1].history) {
            const Twins twins = {trials[2 * i].from, trials[2 * i + 1].from, scripts[i], frames, 0};
            mistakes += reconcile(sieve, &twins, most - mistakes);
        }
    }
    memcpy(samples_state(sieve->samples, first), sieve->nexts, count * size);
    return mistakes;
}

// Tests the listed rows until `rounds` have run and the last has found no mistake.
static void winnow(Sieve *sieve, uint32_t rounds, uint32_t frames, uint32_t most) {
    uint32_t mistakes = 0;
    uint32_t before = 0;
    for (uint32_t round = 0; sieve->rows.count > 0 && (round < rounds || mistakes > before); round++) {
        before = mistakes;
        for (uint32_t first = 0; first < sieve->samples->count && mistakes <= most; first += PAIRS) {
            mistakes += try_pairs(sieve, first, frames, most - mistakes);
        }
        while (mistakes > most && sieve->rows.count > 0) {
            acquit(sieve, sieve->rows.items[--sieve->rows.count]);
        }
    }
}

static bool guess(Sieve *sieve, const uint8_t *needed, uint32_t rounds) {
    Lab *lab = sieve->lab;
    memset(sieve->kinds, INERT_NOT, lab->size);
    if (lab->spec->libretro) {
        guess_by_healing(sieve);
    } else if (!listen_for_uses(lab, sieve->samples, 2 * rounds, sieve->kinds)) {
        return false;
    }
    // A byte that stood still may be a variable that this part of the game only clears.
    for (uint32_t row = 0; row < lab->size; row++) {
        const bool plain = sieve->roles[row] == ROLE_MEMORY || sieve->roles[row] == ROLE_VIDEO;
        const bool known = sieve->samples->varies[row] || sieve->kinds[row] == INERT_SPRITES;
        if (!plain || !known || (needed && needed[row])) {
            sieve->kinds[row] = INERT_NOT;
        }
    }
    return true;
}

bool inert_find(Lab *lab, const Samples *samples, const uint8_t *needed, uint32_t rounds, uint8_t *kinds) {
    Sieve sieve = {.lab = lab,
                   .samples = samples,
                   .roles = lab_new(lab, lab->size, 1),
                   .rows = {lab_new(lab, lab->size, sizeof(uint32_t)), 0},
                   .trials = lab_new(lab, HEALING_LIMIT + 1, sizeof(Trial)),
                   .twins = lab_new(lab, PAIRS, lab->size),
                   .nexts = lab_new(lab, PAIRS, lab->size),
                   .spare = lab_new(lab, 1, lab->size)};
    sieve.kinds = kinds;
    if (!sieve.roles || !sieve.rows.items || !sieve.trials || !sieve.twins || !sieve.nexts || !sieve.spare) {
        return false;
    }
    memcpy(sieve.roles, lab->roles, lab->size);
    if (!guess(&sieve, needed, rounds)) {
        return false;
    }
    // Sound is tested with the sprites in view, in case the game's own code has been taken for sound code.
    set_hidden(&sieve, INERT_SCRATCH, true);
    set_hidden(&sieve, INERT_SOUND, true);
    list_rows(&sieve, INERT_SOUND, INERT_SOUND);
    winnow(&sieve, MAX(rounds / SOUND_FRAMES, 1), SOUND_FRAMES, SOUND_MISTAKES);
    set_hidden(&sieve, INERT_SPRITES, true);
    list_rows(&sieve, INERT_SCRATCH, INERT_SPRITES);
    winnow(&sieve, rounds, 1, SCRATCH_MISTAKES);
    return true;
}
