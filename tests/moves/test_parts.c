// Steering, the numbering of shots, rankings and the journal, without a search.
#include <stdlib.h>

#include "base/encoding.h"
#include "base/memory.h"
#include "base/random.h"
#include "search/moves/journal.h"
#include "support/expect.h"

static void steering_matches_the_published_costs(void **state) {
    (void)state;
    const SteerCosts costs = {.unit = 1, .tap = 2, .delay = 15, .repeat = 1};
    VECTORS_EACH("moves/vectors/lunar-aim.tsv", row) {
        const int64_t gap =
            steer_gap(256, (int32_t)vector_number(row, "from"), (int32_t)vector_number(row, "to"));
        const SteerPlan plan = steer_plan(&costs, gap);
        assert_string_equal(plan.direction == 0  ? "-"
                            : plan.direction > 0 ? "R"
                                                 : "L",
                            vector_text(row, "direction"));
        assert_string_equal(plan.steps == 0 ? "none"
                            : plan.hold     ? "hold"
                                            : "mash",
                            vector_text(row, "method"));
        assert_int_equal(plan.steps, vector_number(row, "distance"));
        assert_int_equal(plan.frames, vector_number(row, "frames"));
    }
}

// A game with a watched. It shows a turn `latency` frames late, and misses the input of one frame in
// `lag_odds`.
static uint32_t frames_to_steer(const SteerCosts *real, const SteerCosts *believed, int32_t target,
                                uint32_t latency, uint32_t lag_odds, Random *random) {
    enum { GIVE_UP = 4000 };
    static int32_t values[GIVE_UP + 1];
    Steering steering = {0};
    int32_t held = 0;
    uint32_t held_for = 0;
    bool lagged = false;
    for (uint32_t frame = 0; frame < GIVE_UP; frame++) {
        const int32_t shown = values[frame - MIN(frame, latency)];
        const int32_t press = steer_next(&steering, believed, steer_gap(0, shown, target), lagged);
        if (press == STEER_ARRIVED) {
            assert_int_equal(values[frame], target);
            return frame;
        }
        lagged = lag_odds && random_below(random, lag_odds) == 0;
        held_for = lagged ? held_for : press == held ? held_for + 1 : 0;
        held = lagged ? held : press;
        const bool repeats = held_for > real->delay && (held_for - real->delay) % real->repeat == 0;
        values[frame + 1] =
            values[frame] + (!lagged && (held_for == 0 || repeats) ? press * (int32_t)real->unit : 0);
    }
    fail_with("it never arrives", __FILE__, __LINE__);
}

static SteerCosts random_costs(Random *random, uint32_t unit) {
    return (SteerCosts){unit, 2 + random_below(random, 3), random_below(random, 30),
                        1 + random_below(random, 4)};
}

static void steering_arrives_despite_latency_lag_and_wrong_costs(void **state) {
    (void)state;
    Random random = {5};
    for (int i = 0; i < 2000; i++) {
        const SteerCosts real = random_costs(&random, 1 + random_below(&random, 40));
        const SteerCosts wrong = random_costs(&random, real.unit);
        const int32_t target = ((int32_t)random_below(&random, 201) - 100) * (int32_t)real.unit;
        const uint32_t planned = steer_plan(&real, target).frames;
        const uint32_t latency = random_below(&random, 4);
        assert_int_equal(frames_to_steer(&real, &real, target, latency, 0, &random),
                         planned ? planned + latency : 0);
        assert_true(frames_to_steer(&real, &real, target, 0, 5, &random) >= planned);
        frames_to_steer(&real, &wrong, target, 0, 0, &random);
    }
}

static void shots_have_the_published_numbers(void **state) {
    (void)state;
    const ShotParameters parameters = {{{"angle", 0, 1, 256, {1, 1}}, {"power", 0x12, 3, 80, {1, 16}}}, 2};
    VECTORS_EACH("moves/vectors/lunar-index.tsv", row) {
        const int32_t values[] = {(int32_t)vector_number(row, "angle"), (int32_t)vector_number(row, "power")};
        int32_t back[PARAMETER_LIMIT];
        Shot shot = 0;
        Error error;
        assert_ok(shot_from_values(&parameters, values, &shot, &error), error);
        assert_int_equal(shot, vector_number(row, "k"));
        shot_values(&parameters, shot, back);
        assert_memory_equal(back, values, sizeof values);
    }
    assert_int_equal(shot_grid_size(&parameters, GRID_MAIN), 20480);
    assert_int_equal(shot_grid_size(&parameters, GRID_PRE), 256 * 5);
    assert_int_equal(shot_of_grid(&parameters, GRID_PRE, 7), 80 + 2 * 16);
}

// From the bot's log: one ball in 221 frames, with prospects of 0.68225, scored 761.1994.
static void the_score_is_the_published_one(void **state) {
    (void)state;
    const MoveOutcome outcome = {.frames = 221, .gain = 1, .prospects = 682};
    assert_float_equal(plan_extend(&(ShotPlan){0}, 7515, &outcome, (ScoreOffset){0}).score, 761.1994, 0.2);
}

static void a_ranking_is_the_head_of_the_sorted_plans(void **state) {
    (void)state;
    enum { PLANS = 200 };
    Random random = {9};
    for (uint32_t room = 1; room < 40; room++) {
        ShotPlan all[PLANS];
        ShotPlan kept[PLANS];
        ShotRanking ranking = {kept, 0, room};
        for (uint32_t i = 0; i < PLANS; i++) {
            const MoveOutcome outcome = {.frames = 1 + random_below(&random, 9),
                                         .gain = (int32_t)random_below(&random, 3),
                                         .prospects = (uint16_t)(random_below(&random, 3) * 500)};
            all[i] = plan_extend(&(ShotPlan){0}, i, &outcome, (ScoreOffset){0});
            ranking_offer(&ranking, &all[i]);
            ranking_offer(&ranking, &all[random_below(&random, i + 1)]);
        }
        qsort(all, PLANS, sizeof *all, plan_compare);
        assert_int_equal(ranking.count, room);
        assert_memory_equal(kept, all, room * sizeof *all);
    }
}

static void a_version_1_checkpoint_still_opens(void **state) {
    (void)state;
    static const char saved[] =
        "6672616d657368617665207365617263680a1a00010000002a0000000000000028b52ffd0048750100f0"
        "40004d0001005e1d000003000201000100000000ae0200002401240c82400600501161a9a1c02e6060"
        "30f000b0a05f78d53b8a251f";
    uint8_t bytes[sizeof saved / 2];
    assert_true(hex_decode(span_of(saved), bytes));
    write_bytes("moves.checkpoint", bytes, sizeof bytes);

    Error error;
    Journal journal;
    ShotPlan plan = {0};
    ShotRanking ranking = {&plan, 0, 1};
    assert_ok(journal_open(&journal, &(SearchOptions){.checkpoint = ".", .resume = true}, 42,
                           &(SearchResult){0}, &error),
              error);
    assert_false(journal_peek(&journal, 76, &ranking));
    assert_true(journal_peek(&journal, 77, &ranking));
    journal_accept(&journal);
    assert_false(journal_peek(&journal, 77, &ranking));
    journal_close(&journal);
    const ShotPlan expected = {.shots = {7518, 3},
                               .count = 2,
                               .gains = 1,
                               .contends = 1,
                               .prospects = 686,
                               .totals = {292, 1},
                               .frames = 292,
                               .score = 577.5};
    assert_int_equal(plan_compare(&plan, &expected), 0);
    assert_int_equal(plan.prospects, expected.prospects);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steering_matches_the_published_costs),
        cmocka_unit_test(steering_arrives_despite_latency_lag_and_wrong_costs),
        cmocka_unit_test(shots_have_the_published_numbers),
        cmocka_unit_test(the_score_is_the_published_one),
        cmocka_unit_test(a_ranking_is_the_head_of_the_sorted_plans),
        cmocka_unit_test(a_version_1_checkpoint_still_opens),
    };
    return RUN_TESTS(tests);
}
