#include "search/learn/learn.h"

#include <stdlib.h>

#include "base/memory.h"
#include "machine/libretro/trial.h"
#include "movie/replay.h"
#include "search/learn/endings.h"
#include "search/learn/study.h"

enum { CHOICES = 256, LIVE_LIMIT = 4096, BOOT_FRAMES = 300 };

typedef struct {
    SamplePlan samples;
    uint32_t rounds; // for inert_find
    uint32_t bases;
} Effort;

// A libretro core takes a hundred times as long for a step.
static const Effort nes_effort = {{32, 8, 24}, 24, STUDY_BASE_LIMIT};
static const Effort libretro_effort = {{4, 4, 16}, 4, 6};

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
static void draw_choices(Study *study, Input *choices) {
    static const Input across[] = {0, NES_LEFT, NES_RIGHT};
    static const Input down[] = {0, 0, NES_UP, NES_DOWN};
    Lab *lab = &study->lab;
    const Input actions = study->buttons & ~(DIRECTIONS | MENU_BUTTONS);
    for (uint32_t i = 0; i < CHOICES; i++) {
        choices[i] = actions;
        for (uint32_t odds = 1; odds < MAX(lanes_count(actions), 2); odds *= 2) {
            choices[i] &= random_next(&lab->random);
        }
        choices[i] |= (across[i % COUNT_OF(across)] | down[i % COUNT_OF(down)]) & study->buttons;
    }
    lab->choices = choices;
    lab->choice_count = CHOICES;
}

// The bases come early, before random play has had time to lose the game.
static bool take_bases(Study *study, const uint8_t *start, uint32_t count) {
    Samples early;
    if (!samples_take(&early, &study->lab, start, (SamplePlan){(count + 3) / 4, 4, 20})) {
        return false;
    }
    study->base_count = count;
    for (uint32_t i = 0; i < count; i++) {
        study->bases[i] = i < 2 ? start : samples_spread(&early, i, count);
    }
    return true;
}

static bool find_live(Study *study, const Samples *samples) {
    Rows *live = &study->live;
    live->items = lab_new(&study->lab, LIVE_LIMIT, sizeof *live->items);
    for (uint32_t row = 0; live->items && row < study->lab.size && live->count < LIVE_LIMIT; row++) {
        uint32_t address = 0;
        if (samples->varies[row] && study->lab.roles[row] == ROLE_MEMORY &&
            lab_address(study->lab.machine, row, &address)) {
            live->items[live->count++] = row;
        }
    }
    return live->items != NULL;
}

static bool experiment(Study *study, const uint8_t *start) {
    const Effort *effort = study->lab.spec->libretro ? &libretro_effort : &nes_effort;
    Input *choices = lab_new(&study->lab, CHOICES, sizeof *choices);
    if (!choices) {
        return false;
    }
    draw_choices(study, choices);
    Samples samples;
    return samples_take(&samples, &study->lab, start, effort->samples) &&
           inert_find(&study->lab, &samples, NULL, effort->rounds, study->lesson->kinds) &&
           take_bases(study, start, effort->bases) && study_buttons(study, &samples) &&
           find_live(study, &samples) && study_clocks(study) &&
           (!study->lesson->buttons || study_position(study));
}

// From the state that the lesson's machine is in.
static bool run_study(const MachineSpec *spec, Lesson *lesson, Error *error) {
    const Machine *machine = lesson->machine;
    Study study = {.lesson = lesson, .buttons = buttons_of(machine)};
    uint8_t *start = memory_new(machine->batch.size, 1, error);
    uint8_t *roles = memory_new(machine->batch.size, 1, error);
    if (start) {
        batch_get(&machine->batch, 0, start);
    }
    const bool learnt = start && roles && machine_roles(machine, start, roles, error) &&
                        lab_open(&study.lab, spec, roles, error) && experiment(&study, start);
    lesson->steps = study.lab.steps;
    lab_close(&study.lab);
    free(start);
    free(roles);
    return learnt;
}

static bool learn_at(const Game *game, size_t frames, Lesson *lesson, Error *error) {
    const Coordinate unknown = {NO_ADDRESS, NO_ADDRESS, NO_ADDRESS, false,
                                NO_ADDRESS, NO_ADDRESS, NO_ADDRESS};
    Machine *machine = machine_open(&game->spec, 1, error);
    *lesson = (Lesson){.machine = machine, .frames = frames, .axes = {unknown, unknown}};
    lesson->kinds = machine ? memory_new(machine->batch.size, 1, error) : NULL;
    return lesson->kinds && replay_run(machine, &game->movie, frames, NULL, NULL, error) &&
           run_study(&game->spec, lesson, error);
}

// Takes the first moment at which there is a position, or else keeps the lesson that it is given.
static bool look_elsewhere(const Game *game, Lesson *lesson, Error *error) {
    const size_t length = game->movie.frames;
    const size_t moments[] = {length / 2, length / 4, length / 4 * 3, length + BOOT_FRAMES};
    for (size_t i = 0; i < COUNT_OF(moments); i++) {
        if (moments[i] == 0) {
            continue;
        }
        Lesson other;
        const bool learnt = learn_at(game, moments[i], &other, error);
        other.steps = lesson->steps += other.steps;
        if (learnt && lesson_has_position(&other)) {
            lesson_free(lesson);
            *lesson = other;
            return true;
        }
        lesson_free(&other);
        if (!learnt) {
            return false;
        }
    }
    return true;
}

bool learn_game(const Game *game, int64_t frames, Lesson *lesson, Error *error) {
    const bool chooses = frames == LEARN_AT_BEST;
    *lesson = (Lesson){0};
    return (!game->libretro || libretro_trial(game->libretro, &(LibretroTrial){0}, error)) &&
           learn_at(game, chooses ? game->movie.frames : (size_t)frames, lesson, error) &&
           (!chooses || lesson->buttons || look_elsewhere(game, lesson, error)) &&
           (lesson->frames >= game->movie.frames || endings_find(game, lesson, error));
}

void lesson_free(Lesson *lesson) {
    machine_close(lesson->machine);
    free(lesson->kinds);
    *lesson = (Lesson){0};
}
