// Whatever states the lanes are given, each must go on as a process does that has played straight there.
#include <stdlib.h>

#include "base/random.h"
#include "machine/native/host.h"
#include "machine/native_machine.h"
#include "native/game/rules.h"
#include "native/gems.h"
#include "profile/profile.h"

enum { ROUNDS = 60, LANES = 16 };

typedef struct {
    Profile *profile;
    NativeSetup *setup;
    Machine *machine;
} Rig;

static Rig rig_open(const char *program_fields, uint32_t lanes) {
    Error error;
    gems_write_profile(program_fields, "");
    Rig rig = {.profile = profile_for_game(script_load_extended("p.lua", NULL, &error), NULL, GEMS, &error)};
    assert_ok(rig.profile, error);
    assert_ok(rig.setup = native_setup_new(rig.profile->program, &error), error);
    // The survey stands at the pit's edge and then falls in, so it never sees what lies beyond.
    Input inputs[PIT_FIRST];
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        inputs[i] = PAD_RIGHT;
    }
    assert_ok(native_survey(rig.setup, inputs, COUNT_OF(inputs), &error), error);
    assert_ok(rig.machine = native_machine_open(rig.setup, lanes, &error), error);
    return rig;
}

static void rig_close(Rig rig) {
    machine_close(rig.machine);
    free(rig.setup);
    profile_free(rig.profile);
}

static int32_t value(const Rig *rig, uint32_t lane, const char *text) {
    Error error;
    Expr *expr = expr_compile(rig->profile->symbol_scope, text, &error);
    assert_ok(expr, error);
    const int32_t result = expr_lane_value(expr, &(ExprContext){.machine = rig->machine}, lane);
    expr_free(expr);
    return result;
}

typedef struct {
    Hero hero;
    bool held;
    int gems;
    int distant;
    int frames;
} Model;

static void model_step(Model *model, Input input) {
    hero_move(&model->hero, !!(input & PAD_RIGHT) - !!(input & PAD_LEFT), input & PAD_A && !model->held);
    model->held = input & PAD_A;
    model->gems +=
        model->gems < GEM_COUNT && model->hero.x == gem_places[model->gems] && model->hero.jump.height == 0;
    model->distant = model->hero.x > PIT_LAST ? model->hero.x : model->distant;
    model->frames++;
}

static void expect_model(const Rig *rig, uint32_t lane, const Model *model) {
    assert_int_equal(value(rig, lane, "hero.x"), model->hero.x);
    assert_int_equal(value(rig, lane, "hero.jump.speed"), model->hero.jump.speed);
    assert_int_equal(value(rig, lane, "gems"), model->gems);
    assert_int_equal(value(rig, lane, "distant[1 << 17]"), model->distant);
    assert_int_equal(value(rig, lane, "if(left, s32[u32[left] + 8], 0)"),
                     model->gems < GEM_COUNT ? gem_places[model->gems] : 0);
    // The first frame lasts a sixtieth of a second, and each other the 20 ms that the game sleeps.
    const int elapsed = model->frames > 0 ? 16 + model->frames * 20 : 0;
    assert_in_range(value(rig, lane, "elapsed"), elapsed, elapsed + 1);
}

static void lanes_follow_the_rules_from_any_state(void **state) {
    (void)state;
    Rig rig = rig_open("", LANES);
    Batch *batch = &rig.machine->batch;
    uint8_t *copy = malloc(batch->size);
    Model models[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) {
        models[lane] = (Model){.hero.x = FIRST_X};
    }
    Random random = {1};
    int most_gems = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Input inputs[LANES];
        const LaneSet idle = random_next(&random);
        const LaneSet active = ~(idle & idle >> LANES) & lanes_first(LANES);
        for (uint32_t lane = 0; lane < LANES; lane++) {
            inputs[lane] = (random_below(&random, 8) ? PAD_RIGHT : PAD_LEFT) | (random_next(&random) & PAD_A);
        }
        assert_int_equal(machine_step(rig.machine, inputs, active).crashed, 0);
        FOR_EACH_LANE(lane, active) {
            model_step(&models[lane], inputs[lane]);
        }
        for (uint32_t lane = 0; lane < LANES; lane++) {
            expect_model(&rig, lane, &models[lane]);
            most_gems = models[lane].gems > most_gems ? models[lane].gems : most_gems;
        }
        // As a search does: one state takes the place of another, or becomes the base of all.
        const uint32_t from = random_below(&random, LANES);
        batch_get(batch, from, copy);
        const bool fills = round % 20 == 19 && !models[from].hero.fallen;
        if (fills) {
            batch_fill(batch, copy);
        }
        for (uint32_t lane = 0; lane < LANES; lane++) {
            if (fills || models[lane].hero.fallen || lane == (uint32_t)round % LANES) {
                batch_put(batch, lane, copy);
                models[lane] = models[from];
            }
        }
    }
    assert_true(most_gems > 0);
    assert_int_equal(machine_row(rig.machine, (uint32_t)value(&rig, 0, "addr(distant) + (1 << 17)")), NO_ROW);
    free(copy);
    rig_close(rig);
}

static void a_bad_frame_costs_only_its_own_lane(void **state) {
    (void)state;
    static const char *const habits[][2] = {{"crash", "crashed (a bad address)"},
                                            {"quit", "quit, with status 3"},
                                            {"wait", "waiting for a key"},
                                            {"hang", "gave no answer"}};
    for (size_t i = 0; i < COUNT_OF(habits); i++) {
        Error error;
        Rig rig = rig_open("timeout = 2", 2);
        machine_close(rig.machine);
        snprintf(rig.setup->order.arguments[0], sizeof *rig.setup->order.arguments, "%s", habits[i][0]);
        assert_ok(rig.machine = native_machine_open(rig.setup, 2, &error), error);
        const Input right[] = {PAD_RIGHT, PAD_RIGHT};
        assert_int_equal(
            machine_step(rig.machine, right, 3).crashed | machine_step(rig.machine, right, 3).crashed, 0);
        assert_int_equal(machine_step(rig.machine, (Input[]){PAD_RIGHT, PAD_LEFT}, 3).crashed, 1);
        assert_contains(machine_failure(rig.machine), habits[i][1]);
        assert_int_equal(value(&rig, 0, "hero.x"), 4);
        assert_int_equal(value(&rig, 1, "hero.x"), 3);
        assert_int_equal(machine_step(rig.machine, (Input[]){PAD_LEFT, PAD_LEFT}, 3).crashed, 0);
        assert_int_equal(value(&rig, 0, "hero.x"), 3);
        rig_close(rig);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_follow_the_rules_from_any_state),
        cmocka_unit_test(a_bad_frame_costs_only_its_own_lane),
    };
    return RUN_TESTS(tests);
}
