// Chooses where to experiment: a moment at which the player is playing, not in a menu or after the end.
#include "base/memory.h"
#include "search/learn/learner.h"

enum { CONTROL_TRIALS = 64, SLOW_CONTROL_TRIALS = 6, CONTROL_FRAMES = 32, LEAST_CONTROL_PLACES = 4 };
enum {
    MENU_LIMIT = 10,
    SLOW_MENU_LIMIT = 3,
    MENU_PATIENCE = 300,
    WAIT_STEP = 8,
    TAP_FRAMES = 4,
    MENU_FRAMES = 60
};

void learner_wait(Learner *learner, uint8_t *state, Input tap, uint32_t frames) {
    const Input inputs[LEARNER_WAIT_LIMIT] = {0, tap, tap, tap};
    TrialRun trial = {.from = state, .inputs = inputs};
    trial.to = state;
    trials_play(&learner->runner, &trial, 1, frames, (RowList){0});
}

RowList learner_position_rows(Learner *learner) {
    const FoundCoordinate *axes = learner->findings->position.axes;
    for (uint32_t axis = 0; axis < POSITION_AXES; axis++) {
        learner->position_rows[axis] =
            (uint32_t)(axes[axis].row != NO_ROW ? axes[axis].row : axes[!axis].row);
    }
    return (RowList){learner->position_rows, POSITION_AXES};
}

bool learner_has_control(Learner *learner, const uint8_t *state) {
    const uint32_t count = learner->runner.traits.slow ? SLOW_CONTROL_TRIALS : CONTROL_TRIALS;
    Input scripts[CONTROL_TRIALS][CONTROL_FRAMES];
    uint8_t traces[CONTROL_TRIALS][CONTROL_FRAMES][POSITION_AXES];
    TrialRun trials[CONTROL_TRIALS];
    for (uint32_t i = 0; i < count; i++) {
        trials_random_inputs(&learner->runner, scripts[i], CONTROL_FRAMES);
        trials[i] = (TrialRun){.from = state, .inputs = scripts[i], .trace = traces[i][0]};
    }
    trials_play(&learner->runner, trials, count, CONTROL_FRAMES, learner_position_rows(learner));
    // A menu that starts the game gives two places, whenever it is left.
    uint32_t most = 0;
    for (uint32_t frame = 0; frame < CONTROL_FRAMES; frame++) {
        uint32_t places = 0;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t earlier = 0;
            while (memcmp(traces[earlier][frame], traces[i][frame], POSITION_AXES) != 0) {
                earlier++;
            }
            places += earlier == i;
        }
        most = MAX(most, places);
    }
    return most >= LEAST_CONTROL_PLACES;
}

static bool look_at(Learner *learner, size_t frames, uint32_t patience) {
    Findings *findings = learner->findings;
    const PositionQuery query = {learner_state(learner, frames), learner->choices, LEARNER_CHOICES, patience};
    findings->frames = frames;
    const bool ran = position_find(&findings->pool, &query, &findings->position, learner->runner.error);
    findings->steps += findings->position.steps;
    return ran;
}

static bool is_play(Learner *learner) {
    const Findings *findings = learner->findings;
    return findings->position.places >= POSITION_LEAST_PLACES &&
           learner_has_control(learner, learner_state(learner, findings->frames));
}

// Takes the first moment of play within the movie that shows both x and y, or else the first of any.
static bool look_earlier(Learner *learner, bool *playing) {
    Findings *findings = learner->findings;
    const size_t length = learner->game->movie.frames;
    const size_t moments[] = {length / 2, length / 4, length / 4 * 3};
    FoundPosition best = findings->position;
    size_t best_frames = length;
    int most_axes = 0;
    for (size_t i = 0; i < COUNT_OF(moments) && most_axes < POSITION_AXES && length > 0; i++) {
        if (!look_at(learner, moments[i], 0)) {
            return false;
        }
        const int axes =
            (findings->position.axes[0].row != NO_ROW) + (findings->position.axes[1].row != NO_ROW);
        if (axes > most_axes && is_play(learner)) {
            best = findings->position;
            best_frames = moments[i];
            most_axes = axes;
        }
    }
    findings->position = best;
    findings->frames = best_frames;
    *playing = most_axes > 0;
    return true;
}

// Adds frames to the movie, after those of the findings.
static bool play_on(Learner *learner, const Input *inputs, uint32_t count) {
    learner_state(learner, learner->findings->frames);
    for (uint32_t i = 0; i < count; i++) {
        if (!greenzone_step(&learner->movie, inputs ? inputs[i] : 0, NULL, learner->runner.error)) {
            return false;
        }
    }
    learner->findings->frames += count;
    return true;
}

// The position was found after a wait, perhaps with buttons pressed. Sees if the wait alone will do.
static bool wait_for_play(Learner *learner, bool *playing) {
    Findings *findings = learner->findings;
    const size_t before = findings->frames;
    const uint32_t step = learner->runner.traits.slow ? CONTROL_FRAMES : WAIT_STEP;
    bool ok = findings->position.waited == 0 || play_on(learner, NULL, findings->position.waited - WAIT_STEP);
    for (uint32_t waited = 0; ok && !(*playing = is_play(learner)) && waited < 2 * MENU_FRAMES;
         waited += step) {
        ok = play_on(learner, NULL, step);
    }
    findings->frames = *playing ? findings->frames : before;
    return ok;
}

// Taps the first button that changes the picture. If none does it soon, Start is still the best bet.
static bool tap_menu(Learner *learner) {
    static const Input taps[] = {
        0, PAD_START, PAD_A, PAD_SELECT, PAD_B, PAD_A | PAD_B, PAD_A | PAD_B | PAD_UP};
    TrialRunner *runner = &learner->runner;
    uint8_t *ends = trials_alloc(runner, COUNT_OF(taps), runner->size);
    TrialSeries series;
    if (!ends || !series_open(&series, runner, COUNT_OF(taps), MENU_FRAMES, (RowList){0})) {
        return false;
    }
    for (uint32_t i = 0; i < series.count; i++) {
        series.trials[i].from = learner_state(learner, learner->findings->frames);
        series.trials[i].to = ends + (size_t)i * runner->size;
        for (uint32_t frame = 1; frame < TAP_FRAMES; frame++) {
            series_script(&series, i)[frame] = taps[i] & learner->buttons;
        }
    }
    series_play(&series, runner);
    uint32_t chosen = 1;
    while (chosen < series.count && !trials_look_different(runner, ends, series.trials[chosen].to)) {
        chosen++;
    }
    return play_on(learner, series_script(&series, chosen < series.count ? chosen : 1), MENU_FRAMES);
}

static bool pass_menus(Learner *learner, bool *playing) {
    Findings *findings = learner->findings;
    const uint32_t limit = learner->runner.traits.slow ? SLOW_MENU_LIMIT : MENU_LIMIT;
    findings->frames = learner->game->movie.frames;
    for (uint32_t menus = 0; menus < limit && !*playing; menus++) {
        if (!look_at(learner, findings->frames, MENU_PATIENCE) ||
            (findings->position.places >= POSITION_LEAST_PLACES && !wait_for_play(learner, playing))) {
            return false;
        }
        // Where nothing answered for a while, a tap is more likely to be seen later.
        if (!*playing && !(play_on(learner, NULL, MENU_FRAMES) && tap_menu(learner))) {
            return false;
        }
    }
    return true;
}

static bool keep_way_in(Learner *learner) {
    Findings *findings = learner->findings;
    const size_t length = learner->game->movie.frames;
    findings->way_in = memory_new(findings->frames - length, sizeof(Input), learner->runner.error);
    for (size_t frame = length; findings->way_in && frame < findings->frames; frame++) {
        findings->way_in[frame - length] = learner->movie.inputs[frame];
    }
    return findings->way_in != NULL;
}

bool learner_choose_moment(Learner *learner, int64_t frames) {
    Findings *findings = learner->findings;
    const size_t length = learner->game->movie.frames;
    if (!look_at(learner, frames == LEARN_AT_BEST ? length : (size_t)frames, 0)) {
        return false;
    }
    const FoundPosition first = findings->position;
    bool playing = frames != LEARN_AT_BEST || is_play(learner);
    if ((!playing && !look_earlier(learner, &playing)) || (!playing && !pass_menus(learner, &playing))) {
        return false;
    }
    if (!playing) {
        findings->frames = length;
        findings->position = first;
    }
    findings->start_frames = findings->frames;
    return findings->frames <= length || keep_way_in(learner);
}
