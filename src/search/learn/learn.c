#include "search/learn/learn.h"

#include <stdlib.h>

#include "base/memory.h"
#include "search/learn/inert.h"
#include "search/learn/progress.h"

enum { LIVE_LIMIT = 4096, GREENZONE_BYTES = 64 << 20 };

typedef struct {
    SamplePlan samples;
    uint32_t rounds; // for inert_find
    uint32_t starts;
} LearnEffort;

static const LearnEffort usual_effort = {{32, 8, 24}, 24, LEARNER_START_LIMIT};
static const LearnEffort slow_effort = {{4, 4, 16}, 4, 6};

// Pad 1 and the keyboard.
static Input buttons_of(const Machine *machine) {
    Input buttons = 0;
    for (uint32_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        const char *name = machine->button_names[bit];
        if (name && (bit >= INPUT_FIRST_KEY || (bit < INPUT_PAD_BITS && !strchr(name, ' ')))) {
            buttons |= (Input)1 << bit;
        }
    }
    return buttons;
}

// Never Start or Select, which would pause the game, nor two opposite directions.
static void draw_choices(Learner *learner) {
    static const Input across[] = {0, PAD_LEFT, PAD_RIGHT};
    static const Input down[] = {0, 0, PAD_UP, PAD_DOWN};
    TrialRunner *runner = &learner->runner;
    Input *choices = learner->choices;
    const Input actions = learner->buttons & ~(PAD_DIRECTIONS | PAD_MENU_BUTTONS);
    for (uint32_t i = 0; i < LEARNER_CHOICES; i++) {
        choices[i] = actions;
        for (uint32_t odds = 1; odds < MAX(lanes_count(actions), 2); odds *= 2) {
            choices[i] &= random_next(&runner->random);
        }
        choices[i] |= (across[i % COUNT_OF(across)] | down[i % COUNT_OF(down)]) & learner->buttons;
    }
    runner->choices = choices;
    runner->choice_count = LEARNER_CHOICES;
}

// The starts come early, before random play has had time to lose the game.
static bool take_starts(Learner *learner, const uint8_t *start, uint32_t count) {
    PlaySamples early;
    if (!samples_take(&early, &learner->runner, start, (SamplePlan){(count + 3) / 4, 4, 20})) {
        return false;
    }
    learner->start_count = count;
    for (uint32_t i = 0; i < count; i++) {
        learner->starts[i] = i < 2 ? start : samples_spread(&early, i, count);
    }
    return true;
}

static bool find_live(Learner *learner, const PlaySamples *samples) {
    RowList *live = &learner->live;
    live->items = trials_alloc(&learner->runner, LIVE_LIMIT, sizeof *live->items);
    for (uint32_t row = 0; live->items && row < learner->runner.size && live->count < LIVE_LIMIT; row++) {
        uint32_t address = 0;
        if (samples->varies[row] && learner->runner.roles[row] == ROLE_MEMORY &&
            machine_address(learner->runner.machine, row, &address)) {
            live->items[live->count++] = row;
        }
    }
    return live->items != NULL;
}

static bool experiment(Learner *learner) {
    TrialRunner *runner = &learner->runner;
    Findings *findings = learner->findings;
    const LearnEffort *effort = runner->traits.slow ? &slow_effort : &usual_effort;
    uint8_t *start = trials_alloc(runner, 1, runner->size);
    findings->uses = memory_new(runner->size, 1, runner->error);
    if (!start || !findings->uses) {
        return false;
    }
    memcpy(start, learner_state(learner, findings->frames), runner->size);
    PlaySamples samples;
    return trials_use_machine_roles(runner, start) &&
           samples_take(&samples, runner, start, effort->samples) &&
           inert_find(runner, &learner->game->spec, &samples, NULL, effort->rounds, findings->uses) &&
           take_starts(learner, start, effort->starts) && learner_find_buttons(learner, &samples) &&
           find_live(learner, &samples) && learner_find_clocks(learner);
}

static bool open_learner(Learner *learner, Error *error) {
    const Game *game = learner->game;
    Findings *findings = learner->findings;
    if (!pool_open(&findings->pool, &game->spec, &(SearchOptions){0}, error) ||
        !trials_open(&learner->runner, &findings->pool, NULL, NULL, error)) {
        return false;
    }
    // Trials are many and short, and each step of a serial machine waits for another process.
    learner->runner.traits.slow |= learner->runner.traits.serial;
    const Machine *machine = findings->machine = learner->runner.machine;
    learner->buttons = buttons_of(machine);
    draw_choices(learner);
    uint8_t *power_on = trials_alloc(&learner->runner, 1, machine->batch.size);
    if (!power_on) {
        return false;
    }
    batch_get(&machine->batch, 0, power_on);
    return machine_check_repeats(machine, &(MachineTrial){0}, error) &&
           greenzone_open(&learner->movie, &game->spec, power_on, GREENZONE_BYTES, error) &&
           greenzone_load(&learner->movie, game->movie.inputs, (uint32_t)game->movie.frames, error);
}

bool learn_game(const Game *game, int64_t frames, Findings *findings, Error *error) {
    *findings = (Findings){0};
    Learner learner = {.game = game, .findings = findings};
    const bool learnt = open_learner(&learner, error) && learner_choose_moment(&learner, frames) &&
                        experiment(&learner) &&
                        (!position_is_found(&findings->position) || progress_find(&learner));
    findings->steps += learner.runner.steps;
    greenzone_close(&learner.movie);
    trials_close(&learner.runner);
    return learnt;
}

void findings_free(Findings *findings) {
    pool_close(&findings->pool);
    free(findings->way_in);
    free(findings->uses);
    *findings = (Findings){0};
}
