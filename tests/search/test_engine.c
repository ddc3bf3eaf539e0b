// The search on a toy game, against a plain solver and against itself on other threads, lanes and ranks.
#include "base/memory.h"
#include "search/threads_as_ranks.h"
#include "search/toy.h"
#include "support/support.h"

static SearchResult run(const Toy *toy, SearchOptions options, uint32_t ranks) {
    Error error;
    SearchResult result;
    options.threads = MAX(options.threads, 1);
    assert_ok(search_on_ranks(&toy->problem, options, ranks, &result, &error), error);
    uint8_t state[TOY_SIZE];
    const int goal_at = toy_play(toy, &result.route, state);
    const bool reached = result.end == SEARCH_FOUND && toy->problem.evaluator.has_goal;
    assert_int_equal(goal_at, reached ? (int)(result.route.frames + result.route.coast) : TOY_NO_ROUTE);
    assert_int_equal(result.route.score, toy_score(toy, state));
    return result;
}

// The result of a plain run, with its route freed.
static SearchResult outcome(const Toy *toy) {
    SearchResult result = run(toy, (SearchOptions){0}, 1);
    const Route route = result.route;
    search_result_free(&result);
    result.route = (Route){.frames = route.frames, .coast = route.coast, .score = route.score};
    return result;
}

static void exhaustive_equals_brute_force(void **state) {
    (void)state;
    int solved = 0;
    for (uint64_t seed = 0; seed < 24; seed++) {
        Toy toy;
        toy_create(&toy, seed);
        const int fewest = toy_fewest_frames(&toy, 0);
        const SearchResult result = outcome(&toy);
        assert_int_equal(result.end == SEARCH_FOUND ? (int)result.route.frames : TOY_NO_ROUTE, fewest);
        assert_int_equal(result.shortest, fewest != TOY_NO_ROUTE);
        assert_false(result.dropped);
        solved += fewest != TOY_NO_ROUTE;
    }
    assert_in_range(solved, 12, 23);
}

static void a_beam_is_shortest_only_if_it_dropped_nothing(void **state) {
    (void)state;
    static const uint32_t widths[] = {1, 2, 7, 100, 100000};
    for (uint64_t seed = 0; seed < 30; seed++) {
        Toy toy;
        toy_create(&toy, seed / COUNT_OF(widths));
        toy.problem.strategy = SEARCH_BEAM;
        toy.problem.width = widths[seed % COUNT_OF(widths)];
        toy.problem.evaluator.has_position = seed % 2;
        toy.problem.max_frames = 200;
        const SearchResult result = outcome(&toy);
        assert_true(result.widest <= toy.problem.width);
        if (toy.problem.width != 100000) {
            assert_false(result.shortest);
        } else if (result.end == SEARCH_FOUND) {
            assert_true(result.shortest);
            assert_int_equal(result.route.frames, toy_fewest_frames(&toy, 0));
        }
    }
}

static void last_input_equals_brute_force(void **state) {
    (void)state;
    int coasted = 0;
    for (uint64_t seed = 0; seed < 12; seed++) {
        Toy toy;
        toy_create(&toy, seed);
        toy.problem.coast = 1 + (uint32_t)seed;
        const SearchResult result = outcome(&toy);
        if (result.end == SEARCH_FOUND) {
            assert_true(result.shortest);
            assert_int_equal(result.route.frames, toy_fewest_frames(&toy, toy.problem.coast));
            coasted += result.route.coast > 1;
        }
    }
    assert_true(coasted >= 3);
}

static void best_score_equals_brute_force(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        Toy toy;
        toy_create(&toy, seed);
        toy.problem.evaluator.has_goal = false;
        toy.problem.max_frames = 8 + 2 * (uint32_t)seed;
        const SearchResult result = outcome(&toy);
        assert_int_equal(result.route.frames, toy.problem.max_frames);
        assert_int_equal(result.route.score, toy_best_score(&toy, toy.problem.max_frames));
    }
}

static void assert_same_everywhere(const Toy *toy, uint64_t memory) {
    static const uint32_t setups[][3] = {
        {1, 1, 1}, {3, 16, 1}, {2, 32, 2}, {1, 64, 3}}; // threads, lanes, ranks
    SearchResult expected = run(toy, (SearchOptions){.memory = memory}, 1);
    for (size_t i = 0; i < COUNT_OF(setups); i++) {
        const uint32_t ranks = toy->problem.strategy == SEARCH_EXPLORE ? 1 : setups[i][2];
        SearchResult result = run(
            toy, (SearchOptions){.threads = setups[i][0], .lanes = setups[i][1], .memory = memory}, ranks);
        assert_same_route(&result.route, &expected.route);
        assert_int_equal(result.widest, expected.widest);
        assert_int_equal(result.end, expected.end);
        assert_int_equal(result.state_bytes, expected.state_bytes);
        // A coast ends with its batch's first goal.
        if (toy->problem.coast == 0 && toy->problem.strategy != SEARCH_EXPLORE) {
            assert_int_equal(result.steps, expected.steps);
        }
        search_result_free(&result);
    }
    search_result_free(&expected);
}

static void the_route_is_the_same_on_any_threads_lanes_and_ranks(void **state) {
    (void)state;
    static const uint32_t widths[] = {3, 50, 700};
    for (uint64_t seed = 0; seed < 12; seed++) {
        Toy toy;
        toy_create(&toy, seed);
        toy.problem.strategy = seed < 9 ? SEARCH_BEAM : seed < 11 ? SEARCH_EXHAUSTIVE : SEARCH_EXPLORE;
        toy.problem.width = widths[seed % COUNT_OF(widths)];
        toy.problem.evaluator.has_position = seed % 2;
        toy.problem.evaluator.has_goal = seed % 4 != 1;
        toy.problem.coast = seed % 4 == 2 ? 4 : 0;
        toy.problem.max_frames = 50;
        if (toy.problem.strategy == SEARCH_EXPLORE) {
            toy_clear(&toy);
        }
        assert_same_everywhere(&toy, 0);
    }
}

static void twins_save_steps_and_leave_the_route(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        Toy toy;
        toy_create(&toy, seed);
        toy_keep_pad(&toy);
        toy.problem.strategy = SEARCH_BEAM;
        toy.problem.width = 400;
        toy.problem.max_frames = 30;
        toy.problem.evaluator.has_position = seed % 2;
        toy.problem.evaluator.has_goal = seed % 3 == 0;
        assert_same_everywhere(&toy, 0);

        toy_clear(&toy); // after a lag frame, the twins that were left out are missed
        toy.goal_x = toy.goal_y = 0;
        toy.problem.evaluator.has_goal = false;
        SearchResult result = run(&toy, (SearchOptions){0}, 1);
        toy.problem.pad_copies = NULL;
        SearchResult plain = run(&toy, (SearchOptions){0}, 1);
        assert_same_route(&result.route, &plain.route);
        assert_true(result.steps < plain.steps);
        search_result_free(&result);
        search_result_free(&plain);
    }
}

static void a_frontier_that_travels_in_slices_gives_the_same_route(void **state) {
    (void)state;
    for (int spreads = 0; spreads <= 1; spreads++) {
        Toy toy;
        uint8_t roles[TOY_SIZE];
        toy_create_endless(&toy, roles);
        toy.problem.strategy = SEARCH_BEAM;
        toy.problem.width = 7000;
        toy.problem.max_frames = 16;
        toy.problem.evaluator.has_goal = false;
        toy.problem.evaluator.has_position = spreads;
        assert_int_equal(outcome(&toy).widest, toy.problem.width);
        assert_same_everywhere(&toy, 0);
    }
}

static void little_memory_narrows_the_beam_alike_everywhere(void **state) {
    (void)state;
    Toy toy;
    uint8_t roles[TOY_SIZE];
    toy_create_endless(&toy, roles);
    SearchResult result = run(&toy, (SearchOptions){.memory = SEARCH_LEAST_MEMORY}, 1);
    assert_int_equal(result.end, SEARCH_OUT_OF_MEMORY);
    search_result_free(&result);

    toy.problem.strategy = SEARCH_BEAM;
    toy.problem.width = 1000000;
    result = run(&toy, (SearchOptions){.memory = SEARCH_LEAST_MEMORY}, 1);
    assert_true(result.narrowed && result.end == SEARCH_FOUND);
    search_result_free(&result);
    assert_same_everywhere(&toy, SEARCH_LEAST_MEMORY);
}

static void it_says_why_it_failed(void **state) {
    (void)state;
    Toy toy;
    toy_create(&toy, 0);
    toy_clear(&toy);
    toy.problem.max_frames = 9;
    assert_int_equal(outcome(&toy).end, SEARCH_OUT_OF_FRAMES);

    toy.problem.max_frames = 0;
    toy.goal_x = TOY_SIDE;
    assert_int_equal(outcome(&toy).end, SEARCH_NO_NEW_STATES);

    uint8_t roles[TOY_SIZE];
    toy_create_endless(&toy, roles);
    toy.goal_x = TOY_SIDE;
    toy.problem.strategy = SEARCH_BEAM;
    toy.problem.width = 4;
    assert_int_equal(outcome(&toy).end, SEARCH_STALLED);
}

static void a_frame_that_reads_no_pad_is_stepped_once(void **state) {
    (void)state;
    Toy toy;
    toy_create(&toy, 0);
    toy.start[TOY_TIMER] = 0;
    toy.start[TOY_LAG] = 1;
    toy.problem.max_frames = 2;
    assert_int_equal(outcome(&toy).steps, 1 + TOY_INPUTS);
}

static void a_long_hidden_wait_is_sat_out(void **state) {
    (void)state;
    Toy toy;
    toy_create(&toy, 0);
    toy_clear(&toy);
    const uint32_t plain = outcome(&toy).route.frames - toy.start[TOY_TIMER];
    toy.start[TOY_TIMER] = 250;
    assert_int_equal(outcome(&toy).route.frames, plain + 250);
}

static void the_reference_line_is_never_dropped(void **state) {
    (void)state;
    int saved = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
        Toy toy;
        toy_create(&toy, seed);
        SearchResult best = run(&toy, (SearchOptions){0}, 1);
        toy.problem.strategy = SEARCH_BEAM;
        toy.problem.width = 1;
        toy.problem.input_count = 3; // it cannot steer up or down by itself
        toy.problem.reference = best.route.inputs;
        toy.problem.reference_frames = best.route.frames;
        if (best.end == SEARCH_FOUND) {
            SearchResult result = run(&toy, (SearchOptions){0}, 1 + (uint32_t)seed % 3);
            assert_int_equal(result.route.frames, best.route.frames);
            search_result_free(&result);
            saved++;
        }
        search_result_free(&best);
    }
    assert_true(saved >= 5);
}

// A cup of walls opens towards the start, with the goal right behind it.
static void spreading_gets_round_a_wall_that_stops_a_greedy_beam(void **state) {
    (void)state;
    Toy toy;
    uint8_t roles[TOY_SIZE];
    toy_create_endless(&toy, roles);
    toy.start[TOY_X] = 10;
    toy.start[TOY_Y] = toy.goal_y = 8;
    for (int i = 2; i <= 13; i++) {
        toy.map[i][13] = toy.map[2][i] = toy.map[13][i] = 1;
    }
    toy.problem.strategy = SEARCH_BEAM;
    toy.problem.width = 1200;
    toy.problem.max_frames = 100;
    assert_int_equal(outcome(&toy).end, SEARCH_OUT_OF_FRAMES);
    toy.problem.evaluator.has_position = true;
    assert_int_equal(outcome(&toy).end, SEARCH_FOUND);
}

static void exploring_finds_what_can_be_found(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        Toy toy;
        toy_create(&toy, seed);
        toy.problem.strategy = SEARCH_EXPLORE;
        toy.problem.evaluator.has_position = seed % 4 < 2;
        toy.problem.evaluator.reads_depth = seed == 3;
        if (toy_fewest_frames(&toy, 0) != TOY_NO_ROUTE) {
            const SearchResult result = outcome(&toy);
            assert_true(result.end == SEARCH_FOUND && !result.shortest);
        }
    }
}

static void with_time_to_spare_the_beam_widens_until_it_has_a_proof(void **state) {
    (void)state;
    Toy toy;
    toy_create(&toy, 0);
    toy.problem.strategy = SEARCH_BEAM;
    SearchResult result = run(&toy, (SearchOptions){.seconds = 1e6}, 1);
    assert_true(result.shortest);
    assert_int_equal(result.route.frames, toy_fewest_frames(&toy, 0));
    search_result_free(&result);
}

static void a_route_far_longer_than_a_trail_is_traced_whole(void **state) {
    (void)state;
    Toy toy;
    uint8_t roles[TOY_SIZE];
    toy_create_endless(&toy, roles);
    toy.problem.strategy = SEARCH_BEAM;
    toy.problem.evaluator.has_goal = false;
    toy.problem.evaluator.has_position = true;
    toy.problem.width = 12;
    toy.problem.max_frames = 5000;
    const SearchResult result = outcome(&toy);
    assert_int_equal(result.route.frames, 5000);
    assert_in_range(result.log.count, SEARCH_LOG_SIZE / 2, SEARCH_LOG_SIZE);
    assert_true(result.log.samples[result.log.count - 1].memory < 200000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exhaustive_equals_brute_force),
        cmocka_unit_test(a_beam_is_shortest_only_if_it_dropped_nothing),
        cmocka_unit_test(last_input_equals_brute_force),
        cmocka_unit_test(best_score_equals_brute_force),
        cmocka_unit_test(the_route_is_the_same_on_any_threads_lanes_and_ranks),
        cmocka_unit_test(twins_save_steps_and_leave_the_route),
        cmocka_unit_test(a_frontier_that_travels_in_slices_gives_the_same_route),
        cmocka_unit_test(little_memory_narrows_the_beam_alike_everywhere),
        cmocka_unit_test(it_says_why_it_failed),
        cmocka_unit_test(a_frame_that_reads_no_pad_is_stepped_once),
        cmocka_unit_test(a_long_hidden_wait_is_sat_out),
        cmocka_unit_test(the_reference_line_is_never_dropped),
        cmocka_unit_test(spreading_gets_round_a_wall_that_stops_a_greedy_beam),
        cmocka_unit_test(exploring_finds_what_can_be_found),
        cmocka_unit_test(with_time_to_spare_the_beam_widens_until_it_has_a_proof),
        cmocka_unit_test(a_route_far_longer_than_a_trail_is_traced_whole),
    };
    return RUN_TESTS(tests);
}
