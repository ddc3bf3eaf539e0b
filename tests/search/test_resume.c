// Checkpoints: a search that is stopped and resumed finds the same route, and a wrong file is refused.
#include <stdatomic.h>
#include <unistd.h>

#include "base/file.h"
#include "search/threads_as_ranks.h"
#include "search/toy.h"
#include "support/support.h"

static atomic_int levels_left;

static bool is_interrupted(void) {
    return atomic_load(&levels_left) <= 0;
}

static void count_level(void *context, const SearchProgress *progress) {
    (void)context, (void)progress;
    atomic_fetch_sub(&levels_left, 1);
}

static SearchResult run(const Toy *toy, SearchOptions options, uint32_t ranks, int levels) {
    Error error;
    SearchResult result;
    atomic_store(&levels_left, levels);
    options.interrupted = is_interrupted;
    options.watch = count_level;
    assert_ok(search_on_ranks(&toy->problem, options, ranks, &result, &error), error);
    return result;
}

static void make_beam(Toy *toy, uint64_t seed) {
    toy_create(toy, seed);
    toy->problem.strategy = SEARCH_BEAM;
    toy->problem.width = 40;
    toy->problem.max_frames = 70;
    toy->problem.evaluator.has_position = true;
}

static void stopping_again_and_again_changes_nothing(void **state) {
    (void)state;
    static const uint32_t lanes[] = {1, 16, 32, 64};
    for (uint64_t seed = 0; seed < 5; seed++) {
        Toy toy;
        make_beam(&toy, seed);
        toy.problem.evaluator.has_goal = seed != 1;
        toy.problem.coast = seed == 2 ? 5 : 0;
        toy.problem.strategy = seed == 3 ? SEARCH_EXHAUSTIVE : SEARCH_BEAM;
        SearchResult expected = run(&toy, (SearchOptions){0}, 1, INT32_MAX);
        SearchResult result = {0};
        uint32_t runs = 0;
        do {
            search_result_free(&result);
            const SearchOptions options = {.threads = 1 + runs % 2,
                                           .lanes = lanes[runs % COUNT_OF(lanes)],
                                           .checkpoint = format_text("stops%d", (int)seed),
                                           .resume = true};
            result = run(&toy, options, 1 + runs++ % 3, 6);
        } while (result.interrupted && runs < 100);
        assert_in_range(runs, 3, 99);
        assert_same_route(&result.route, &expected.route);
        assert_int_equal(result.shortest, expected.shortest);
        search_result_free(&result);
        search_result_free(&expected);
    }
}

static void a_beam_that_memory_narrows_is_as_wide_after_a_stop(void **state) {
    (void)state;
    Toy toy;
    uint8_t roles[TOY_SIZE];
    toy_create_endless(&toy, roles);
    toy.problem.strategy = SEARCH_BEAM;
    toy.problem.width = 1000000;
    SearchOptions options = {.memory = SEARCH_LEAST_MEMORY};
    SearchResult expected = run(&toy, options, 1, INT32_MAX);
    assert_true(expected.narrowed);
    SearchResult result = {.interrupted = true};
    options.checkpoint = "narrowed";
    options.resume = true;
    for (uint32_t runs = 0; result.interrupted && runs < 100; runs++) {
        search_result_free(&result);
        result = run(&toy, options, 1, 3);
    }
    assert_same_route(&result.route, &expected.route);
    assert_int_equal(result.widest, expected.widest);
    search_result_free(&result);
    search_result_free(&expected);
}

static void exploring_resumes_too(void **state) {
    (void)state;
    Toy toy;
    toy_create(&toy, 0);
    toy.problem.strategy = SEARCH_EXPLORE;
    SearchOptions options = {.seconds = 1e6};
    SearchResult expected = run(&toy, options, 1, 6);
    options = (SearchOptions){.seconds = 1e6, .checkpoint = "cells", .resume = true};
    SearchResult result = run(&toy, options, 1, 2);
    search_result_free(&result);
    options.lanes = 16;
    result = run(&toy, options, 1, 4);
    assert_same_route(&result.route, &expected.route);
    assert_int_equal(result.widest, expected.widest);
    search_result_free(&result);
    search_result_free(&expected);
}

// Each change stands for a build in which the same inputs play differently.
static void change_game(Toy *toy, uint32_t change) {
    Toy other;
    toy_create(&other, change);
    if (change % 4 == 0) {
        toy->start[TOY_TIMER] += 2;
    } else if (change % 4 == 1) {
        toy->start[TOY_VX] = 1;
    } else if (change % 4 == 2) {
        memcpy(toy->map, other.map, sizeof toy->map);
    } else {
        toy->goal_x = toy->goal_y = 2;
        toy->map[2][2] = toy->map[0][0];
    }
}

static void a_game_that_plays_differently_gives_only_true_results(void **state) {
    (void)state;
    uint32_t unproved = 0;
    for (uint32_t n = 0; n < 36; n++) {
        Toy toy;
        uint8_t end[TOY_SIZE];
        toy_create(&toy, n % 5);
        toy.problem.strategy = n % 3 == 2 ? SEARCH_EXPLORE : SEARCH_EXHAUSTIVE;
        toy.problem.coast = n % 3 == 1 ? 5 : 0;
        const bool explores = toy.problem.strategy == SEARCH_EXPLORE;
        SearchOptions options = {.threads = 1, .checkpoint = format_text("changed%u", n), .resume = true};
        // With a coast, it stops in the second pass, which follows a stored route.
        const int levels = explores ? 2 : toy.problem.coast > 0 ? toy_fewest_frames(&toy, 0) + 10 : 12;
        SearchResult result = run(&toy, options, 1, levels);
        search_result_free(&result);
        change_game(&toy, n);
        options.lanes = n % 2 ? 16 : 1;
        result = run(&toy, options, explores ? 1 : 1 + n / 3 % 3, INT32_MAX);
        assert_true(result.resumed);
        toy.problem.strategy = SEARCH_EXHAUSTIVE;
        SearchResult fresh = run(&toy, (SearchOptions){.threads = 1}, 1, INT32_MAX);
        assert_int_equal(result.end == SEARCH_FOUND, toy_fewest_frames(&toy, 0) != TOY_NO_ROUTE);
        if (result.end == SEARCH_FOUND) {
            assert_int_equal(toy_play(&toy, &result.route, end), result.route.frames + result.route.coast);
            assert_int_equal(result.route.score, toy_score(&toy, end));
            assert_true(!result.shortest || result.route.frames == fresh.route.frames);
            unproved += !explores && result.route.frames > fresh.route.frames;
        }
        search_result_free(&fresh);
        search_result_free(&result);
    }
    assert_true(unproved > 0);
}

static void a_folder_that_cannot_be_written_is_found_at_the_start(void **state) {
    (void)state;
    Error error;
    SearchResult result;
    Toy toy;
    make_beam(&toy, 0);
    // Permissions do not stop every user, but nobody can write to a folder as if it were a file.
    assert_int_equal(shell("mkdir shut && mkdir shut/frames.checkpoint.%d.part", (int)getpid()).status, 0);
    assert_int_equal(shell("touch shut/frames.checkpoint.%d.part/full", (int)getpid()).status, 0);
    assert_false(search_run(&toy.problem, &(SearchOptions){.checkpoint = "shut"}, &result, &error));
    assert_contains(error.text, "shut/frames.checkpoint: cannot write");
    assert_int_equal(result.steps, 0);
    search_result_free(&result);
}

static const char *refusal(const Toy *toy, bool resume) {
    Error error;
    SearchResult result;
    const Buffer before = read_bytes("saved/frames.checkpoint");
    assert_false(search_run(&toy->problem, &(SearchOptions){.checkpoint = "saved", .resume = resume}, &result,
                            &error));
    search_result_free(&result);
    const Buffer after = read_bytes("saved/frames.checkpoint");
    assert_int_equal(after.size, before.size);
    assert_memory_equal(after.data, before.data, before.size);
    assert_contains(error.text, "saved/frames.checkpoint");
    return format_text("%s", error.text);
}

static void a_wrong_or_damaged_checkpoint_is_refused_and_left(void **state) {
    (void)state;
    Toy toy;
    make_beam(&toy, 0);
    SearchResult result = run(&toy, (SearchOptions){.checkpoint = "saved"}, 1, 12);
    search_result_free(&result);
    assert_contains(refusal(&toy, false), "add --resume");
    toy.problem.fingerprint++;
    assert_contains(refusal(&toy, true), "another ROM");
    toy.problem.fingerprint--;

    const Buffer good = read_bytes("saved/frames.checkpoint");
    for (size_t at = 0; at < good.size; at += at < 40 || at + 40 > good.size ? 3 : 97) {
        good.data[at] ^= 0x10;
        write_bytes("saved/frames.checkpoint", good.data, good.size);
        assert_contains(refusal(&toy, true), "damaged");
        good.data[at] ^= 0x10;
        write_bytes("saved/frames.checkpoint", good.data, at);
        assert_contains(refusal(&toy, true), "damaged");
    }
}

static void the_half_written_file_of_a_killed_search_is_cleared_away(void **state) {
    (void)state;
    Toy toy;
    make_beam(&toy, 0);
    assert_int_equal(
        shell("mkdir killed && touch killed/frames.checkpoint.123.part killed/notes.part").status, 0);
    SearchResult result = run(&toy, (SearchOptions){.checkpoint = "killed", .resume = true}, 1, 3);
    search_result_free(&result);
    assert_string_equal(shell("ls killed").out, "frames.checkpoint\nnotes.part\n");
}

// The samples were saved by version 1, on the toy game of seed 0, a few frames in.
static void checkpoints_of_version_1_still_open(void **state) {
    (void)state;
    static const char *const kinds[] = {[SEARCH_EXHAUSTIVE] = "frames", [SEARCH_EXPLORE] = "cells"};
    assert_int_equal(shell("mkdir old").status, 0);
    for (SearchStrategy strategy = SEARCH_EXHAUSTIVE; strategy <= SEARCH_EXPLORE; strategy++) {
        Toy toy;
        uint8_t end[TOY_SIZE];
        toy_create(&toy, 0);
        toy.problem.strategy = strategy;
        assert_int_equal(shell("base64 -d %s/tests/search/samples/%s-1.base64 >old/%s.checkpoint", SOURCE_DIR,
                               kinds[strategy], kinds[strategy])
                             .status,
                         0);
        SearchResult result = run(&toy, (SearchOptions){.checkpoint = "old", .resume = true}, 1, INT32_MAX);
        assert_true(result.resumed);
        assert_false(result.shortest); // what another release dropped is not known
        assert_int_equal(toy_play(&toy, &result.route, end), result.route.frames);
        assert_true(strategy == SEARCH_EXPLORE || (int)result.route.frames == toy_fewest_frames(&toy, 0));
        search_result_free(&result);
    }
}

// The sample was saved after four rounds of tying off, with dead links among the living.
static void a_long_history_of_version_1_opens_on_any_ranks(void **state) {
    (void)state;
    Toy toy;
    make_beam(&toy, 1);
    toy.problem.evaluator.has_goal = false;
    toy.problem.max_frames = 100;
    SearchResult expected = run(&toy, (SearchOptions){0}, 1, INT32_MAX);
    for (uint32_t ranks = 1; ranks <= 3; ranks++) {
        assert_int_equal(shell("mkdir -p long && base64 -d %s/tests/search/samples/long-frames-1.base64 "
                               ">long/frames.checkpoint",
                               SOURCE_DIR)
                             .status,
                         0);
        SearchResult result =
            run(&toy, (SearchOptions){.checkpoint = "long", .resume = true}, ranks, INT32_MAX);
        assert_true(result.resumed);
        assert_same_route(&result.route, &expected.route);
        search_result_free(&result);
    }
    search_result_free(&expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stopping_again_and_again_changes_nothing),
        cmocka_unit_test(checkpoints_of_version_1_still_open),
        cmocka_unit_test(a_long_history_of_version_1_opens_on_any_ranks),
        cmocka_unit_test(a_beam_that_memory_narrows_is_as_wide_after_a_stop),
        cmocka_unit_test(exploring_resumes_too),
        cmocka_unit_test(a_game_that_plays_differently_gives_only_true_results),
        cmocka_unit_test(a_folder_that_cannot_be_written_is_found_at_the_start),
        cmocka_unit_test(a_wrong_or_damaged_checkpoint_is_refused_and_left),
        cmocka_unit_test(the_half_written_file_of_a_killed_search_is_cleared_away),
    };
    return RUN_TESTS(tests);
}
