// A button matters if the same play, with and without it, comes out differently.
#include "search/learn/learner.h"

enum { BUTTON_FRAMES = 40, SETTLING_FRAMES = 8, TAP_FRAMES = 6 };

static Input opposite(Input button) {
    const Input pairs[] = {PAD_UP | PAD_DOWN, PAD_LEFT | PAD_RIGHT};
    return button & pairs[0] ? pairs[0] ^ button : button & pairs[1] ? pairs[1] ^ button : 0;
}

// Half the pairs hold the button and half tap it. Most have other buttons down too, for some act only then.
static void write_pair(Learner *learner, Input button, uint32_t number, Input *without, Input *with) {
    trials_random_inputs(&learner->runner, without, BUTTON_FRAMES);
    for (uint32_t frame = 0; frame < BUTTON_FRAMES; frame++) {
        const bool down = frame > 0 && frame < BUTTON_FRAMES - SETTLING_FRAMES &&
                          (number % 2 == 0 || frame / TAP_FRAMES % 2 == 0);
        without[frame] &= number % 4 == 0 ? 0 : ~(button | opposite(button));
        with[frame] = without[frame] | (down ? button : 0);
    }
}

// A serial machine has no lanes to fill, so there it stops at the first pair that differs. With no picture
// to watch, only a lasting mark in memory counts.
static bool matters(Learner *learner, const TrialSeries *series, const uint8_t *const *starts, Input button) {
    const MachineTraits *traits = &learner->runner.traits;
    for (uint32_t i = 0; i < series->count; i += 2) {
        series->trials[i].from = series->trials[i + 1].from = starts[i / 2];
        write_pair(learner, button, i / 2, series_script(series, i), series_script(series, i + 1));
    }
    if (!traits->serial) {
        series_play(series, &learner->runner);
    }
    for (TrialRun *pair = series->trials; pair < series->trials + series->count; pair += 2) {
        if (traits->serial) {
            trials_play(&learner->runner, pair, 2, series->frames, series->watched);
        }
        if (traits->picture.count ? pair[0].history != pair[1].history : pair[0].key != pair[1].key) {
            return true;
        }
    }
    return false;
}

// Where Down works, Up may too, but only at a ladder. So it is tried further afield.
static void try_opposites(Learner *learner, const TrialSeries *series, const PlaySamples *samples) {
    Input *found = &learner->findings->buttons;
    for (uint32_t first = 0; first < samples->count; first += learner->start_count) {
        const uint8_t *starts[LEARNER_START_LIMIT] = {0};
        for (uint32_t i = 0; i < learner->start_count; i++) {
            starts[i] = samples_state(samples, first + i);
        }
        FOR_EACH_LANE(bit, learner->buttons & PAD_DIRECTIONS & ~*found) {
            const Input button = (Input)1 << bit;
            *found |= *found & opposite(button) && matters(learner, series, starts, button) ? button : 0;
        }
    }
}

// From each start, plays one diagonal and each of its two directions alone.
static bool try_diagonals(Learner *learner) {
    enum { WAYS = 3 };
    TrialSeries series;
    if (!series_open(&series, &learner->runner, WAYS * learner->start_count, BUTTON_FRAMES / 2,
                     learner_position_rows(learner))) {
        return false;
    }
    for (uint32_t i = 0; i < series.count; i++) {
        const uint32_t start = i / WAYS;
        const Input across = start % 2 ? PAD_LEFT : PAD_RIGHT;
        const Input down = start / 2 % 2 ? PAD_UP : PAD_DOWN;
        const Input ways[WAYS] = {across | down, across, down};
        series.trials[i].from = learner->starts[start];
        for (uint32_t frame = 0; frame < series.frames; frame++) {
            series_script(&series, i)[frame] = ways[i % WAYS];
        }
    }
    series_play(&series, &learner->runner);
    const size_t size = (size_t)series.frames * POSITION_AXES;
    uint32_t different = 0;
    for (const TrialRun *trial = series.trials; trial < series.trials + series.count; trial += WAYS) {
        different += memcmp(trial->trace, trial[1].trace, size) != 0 &&
                     memcmp(trial->trace, trial[2].trace, size) != 0;
    }
    learner->findings->has_diagonals = different * 4 >= learner->start_count;
    return true;
}

bool learner_find_buttons(Learner *learner, const PlaySamples *samples) {
    TrialRunner *runner = &learner->runner;
    Findings *findings = learner->findings;
    TrialSeries series;
    uint8_t *roles = trials_alloc(runner, runner->size, 1);
    uint8_t *state = trials_alloc(runner, runner->size, 1);
    if (!roles || !state ||
        !series_open(&series, &learner->runner, 2 * learner->start_count, BUTTON_FRAMES, (RowList){0})) {
        return false;
    }
    // Games keep a record even of buttons that they never use, so only the picture counts.
    memcpy(roles, runner->roles, runner->size);
    const RowRange shown[] = {runner->traits.picture, runner->traits.scroll};
    if (shown[0].count > 0) {
        memset(runner->roles, ROLE_HIDDEN, runner->size);
        for (size_t i = 0; i < COUNT_OF(shown); i++) {
            memset(runner->roles + shown[i].first, ROLE_VIDEO, shown[i].count);
        }
    }
    FOR_EACH_LANE(bit, learner->buttons) {
        const Input button = (Input)1 << bit;
        if (matters(learner, &series, learner->starts, button)) {
            *(button & PAD_MENU_BUTTONS ? &findings->menu_buttons : &findings->buttons) |= button;
        }
    }
    try_opposites(learner, &series, samples);
    FOR_EACH_LANE(bit, position_is_found(&findings->position) ? findings->menu_buttons : 0) {
        learner_wait(learner, memcpy(state, learner->starts[0], runner->size), (Input)1 << bit,
                     SETTLING_FRAMES);
        findings->pause_buttons |= (Input)!learner_has_control(learner, state) << bit;
    }
    memcpy(runner->roles, roles, runner->size);
    return !position_is_found(&findings->position) || try_diagonals(learner);
}
