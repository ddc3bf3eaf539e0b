// Sweeps in lanes against one shot at a time on one lane.
#include "moves/table.h"

#define SMALL_GRID "aim.stride, force.stride = 7, 19"

enum { GRID = 37 * 5 };

static PlainShot plain_shots[GRID];

static void sweep_grid(Table *table, MoveOutcome *outcomes) {
    const ShotParameters *parameters = &table->player.move->parameters;
    SweepShot shots[GRID];
    assert_int_equal(shot_grid_size(parameters, GRID_MAIN), GRID);
    for (uint32_t i = 0; i < GRID; i++) {
        shots[i] = (SweepShot){&table->player.start, shot_of_grid(parameters, GRID_MAIN, i)};
    }
    const MoveSteps *steps = &table->player.move->steps;
    const ShotSweep sweep = {steps->items, steps->count, SWEEP_STOPS_AT_BLUNDERS, shots, GRID, outcomes,
                             NULL,         NULL};
    assert_true(sweeper_run(&table->player.sweeper, &sweep, NULL));
}

static int angle_of(uint32_t cell) {
    return (int)cell / 5 * 7;
}

static int power_of(uint32_t cell) {
    return 0x12 + (int)cell % 5 * 19 * 3;
}

static int play_grid_plainly(void **state) {
    const int status = scratch_enter(state);
    Table table;
    table_open(&table, SMALL_GRID, (SearchOptions){0});
    for (uint32_t i = 0; i < GRID; i++) {
        plain_shots[i] = play_plainly(table.task.machine, table.task.start, angle_of(i), power_of(i));
    }
    table_close(&table);
    return status;
}

static void assert_sweep_is_plain(const char *edits, SearchOptions options) {
    Table table;
    MoveOutcome outcomes[GRID];
    int pocketed = 0;
    int blunders = 0;
    table_open(&table, edits, options);
    sweep_grid(&table, outcomes);
    for (uint32_t i = 0; i < GRID; i++) {
        const PlainShot *plain = &plain_shots[i];
        assert_int_equal(outcomes[i].end, plain->blundered ? MOVE_BLUNDERED : MOVE_ENDED);
        assert_int_equal(outcomes[i].frames, plain->frames);
        if (!plain->blundered) {
            assert_int_equal(outcomes[i].gain, plain->pocketed);
            assert_int_equal(outcomes[i].prospects, plain->prospects);
            pocketed += plain->pocketed;
        }
        blunders += plain->blundered;
    }
    assert_true(pocketed > 0 && blunders > 0);
    table_close(&table);
}

static void every_width_gives_what_plain_play_gives(void **state) {
    (void)state;
    assert_sweep_is_plain(SMALL_GRID, (SearchOptions){.lanes = 1, .threads = 3});
    assert_sweep_is_plain(SMALL_GRID, (SearchOptions){.lanes = 16, .threads = 2});
    assert_sweep_is_plain(SMALL_GRID, (SearchOptions){.lanes = 32});
    assert_sweep_is_plain(SMALL_GRID, (SearchOptions){.lanes = 64});
}

static void little_memory_or_an_old_group_field_changes_nothing(void **state) {
    (void)state;
    assert_sweep_is_plain(SMALL_GRID,
                          (SearchOptions){.lanes = 16, .threads = 64, .memory = SEARCH_LEAST_MEMORY});
    assert_sweep_is_plain(SMALL_GRID " m.group = 'frame % 3'", (SearchOptions){.lanes = 16});
}

static void the_probe_alone_finds_the_end_of_a_round(void **state) {
    (void)state;
    assert_sweep_is_plain(SMALL_GRID " table.remove(m.steps, 4)", (SearchOptions){0});
}

static void costs_are_measured_on_the_game(void **state) {
    (void)state;
    Table table;
    table_open(&table, "m.steps[1].costs = nil", (SearchOptions){0});
    const SteerCosts costs = {.unit = 1, .tap = 2, .delay = 15, .repeat = 1};
    assert_memory_equal(&table.player.move->steps.items[0].values[0].costs, &costs, sizeof costs);
    table_close(&table);
}

static void aiming_takes_the_published_frames_in_the_game(void **state) {
    (void)state;
    Table table;
    Error error;
    table_open(&table, "m.steps = { m.steps[1] }", (SearchOptions){.lanes = 1});
    VECTORS_EACH("moves/vectors/lunar-aim.tsv", row) {
        ShotReplay replay = player_begin(&table.player, NULL);
        assert_ok(player_play(&table.player, &replay, (Shot)vector_number(row, "from") * 80, false, &error),
                  error);
        // As the game does between two shots, let go of the pad.
        Machine *machine = table.task.machine;
        batch_fill(&machine->batch, replay.state);
        machine_step(machine, &(Input){0}, 1);
        batch_get(&machine->batch, 0, replay.state);
        const uint32_t before = replay.start.frame;
        assert_ok(player_play(&table.player, &replay, (Shot)vector_number(row, "to") * 80, false, &error),
                  error);
        assert_int_equal(replay.start.frame - before, vector_number(row, "frames"));
    }
    table_close(&table);
}

static void shared_beginnings_are_emulated_once(void **state) {
    (void)state;
    Table table;
    MoveOutcome outcomes[GRID];
    table_open(&table, SMALL_GRID " m.steps = { m.steps[1] } m.opening = nil", (SearchOptions){0});
    sweep_grid(&table, outcomes);
    // Each way round: one line of holding and one of mashing, the longest of each.
    assert_in_range(pool_steps(&table.workspace.pool), 141 + 138, 2 * (143 + 31));
    table_close(&table);
}

static void the_search_picks_the_shot_that_brute_force_picks(void **state) {
    (void)state;
    uint32_t best = 0;
    double best_score = 0;
    for (uint32_t i = 0; i < GRID; i++) {
        const PlainShot *shot = &plain_shots[i];
        const double score = (shot->pocketed + shot->prospects / 1000.0) / shot->frames;
        if (!shot->blundered && shot->pocketed > 0 && score > best_score) {
            best_score = score;
            best = i;
        }
    }
    write_lunar_profile("pick.lua", SMALL_GRID " p.goal = 'balls < 5'");
    const json_t *first = json_array_get(
        json_object_get(shell_json("frameshave search pick.lua -o pick.fm2 --json"), "moves"), 0);
    assert_int_equal(json_field(first, "aim"), angle_of(best));
    assert_int_equal(json_field(first, "force"), power_of(best));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_width_gives_what_plain_play_gives),
        cmocka_unit_test(little_memory_or_an_old_group_field_changes_nothing),
        cmocka_unit_test(the_probe_alone_finds_the_end_of_a_round),
        cmocka_unit_test(costs_are_measured_on_the_game),
        cmocka_unit_test(aiming_takes_the_published_frames_in_the_game),
        cmocka_unit_test(shared_beginnings_are_emulated_once),
        cmocka_unit_test(the_search_picks_the_shot_that_brute_force_picks),
    };
    return cmocka_run_group_tests(tests, play_grid_plainly, scratch_leave);
}
