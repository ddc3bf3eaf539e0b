// The auto strategy, on seeded mazes whose shortest routes are known by brute force.
#include <stdatomic.h>

#include "search/auto/novelty_guide.h"
#include "search/threads_as_ranks.h"
#include "search/toy.h"
#include "support/support.h"

enum { MAZES = 4 };

static atomic_int reports_left;
static atomic_uint best_shown;

static bool is_interrupted(void) {
    return atomic_load(&reports_left) <= 0;
}

static void count_report(void *context, const SearchProgress *progress) {
    (void)context;
    atomic_fetch_sub(&reports_left, progress->pass > 0);
    atomic_store(&best_shown, progress->best_frames);
}

static SearchResult run(const Toy *toy, SearchOptions options, uint32_t ranks, int reports) {
    Error error;
    SearchResult result;
    atomic_store(&reports_left, reports);
    options.interrupted = is_interrupted;
    options.watch = count_report;
    assert_ok(search_on_ranks(&toy->problem, options, ranks, &result, &error), error);
    return result;
}

// The next maze that has a route. Noise in the key puts it beyond a proof.
static int make_maze(Toy *toy, uint8_t *roles, uint64_t *seed) {
    int fewest = TOY_NO_ROUTE;
    while (fewest == TOY_NO_ROUTE) {
        toy_create(toy, (*seed)++);
        fewest = toy_fewest_frames(toy, 0);
    }
    memset(roles, ROLE_HIDDEN, TOY_SIZE);
    memset(roles, ROLE_MEMORY, TOY_NOISE + 1);
    toy->problem.roles = roles;
    toy->problem.strategy = SEARCH_AUTO;
    toy->problem.width = 256;
    toy->problem.evaluator.has_position = true;
    return fewest;
}

static void it_finds_the_shortest_route_and_claims_no_proof(void **state) {
    (void)state;
    uint64_t seed = 0;
    for (int maze = 0; maze < MAZES; maze++) {
        Toy toy;
        uint8_t roles[TOY_SIZE];
        uint8_t last[TOY_SIZE];
        const int fewest = make_maze(&toy, roles, &seed);
        SearchResult result = run(&toy, (SearchOptions){0}, 1, INT32_MAX);
        assert_int_equal(result.end, SEARCH_FOUND);
        assert_int_equal(result.route.frames, fewest);
        assert_int_equal(toy_play(&toy, &result.route, last), fewest);
        assert_int_equal(atomic_load(&best_shown), fewest);
        assert_false(result.shortest);
        assert_true(result.findings[TOY_NOISE] & BYTE_MAKES_TWINS);
        assert_true(result.findings[TOY_VX] & BYTE_STEERS);
        search_result_free(&result);
    }
}

static void threads_lanes_ranks_and_stops_change_nothing(void **state) {
    (void)state;
    static const uint32_t lanes[] = {1, 16, 32, 64};
    uint64_t seed = 10;
    for (uint32_t maze = 0; maze < 2; maze++) {
        Toy toy;
        uint8_t roles[TOY_SIZE];
        make_maze(&toy, roles, &seed);
        SearchResult expected = run(&toy, (SearchOptions){.threads = 1}, 1, INT32_MAX);
        SearchResult result = {.interrupted = true};
        const char *folder = format_text("saved%u", maze);
        uint32_t runs = 0;
        for (; result.interrupted; runs++) {
            search_result_free(&result);
            const SearchOptions options = {.threads = 1 + runs % 3,
                                           .lanes = lanes[(runs + maze) % 4],
                                           .checkpoint = folder,
                                           .resume = true};
            const uint32_t ranks = 1 + runs % 2;
            result = run(&toy, options, ranks, (int)(ranks * (runs + 1) * expected.route.frames * 3 / 2));
            assert_int_equal(result.end, SEARCH_FOUND);
            assert_int_equal(result.resumed, runs > 0);
        }
        assert_true(runs > 1);
        assert_same_route(&result.route, &expected.route);
        search_result_free(&result);
        search_result_free(&expected);
    }
}

static void a_reference_route_is_the_first_route(void **state) {
    (void)state;
    Toy toy;
    uint8_t roles[TOY_SIZE];
    make_maze(&toy, roles, &(uint64_t){20});
    SearchResult good = run(&toy, (SearchOptions){0}, 1, INT32_MAX);
    toy.problem.reference = good.route.inputs;
    toy.problem.reference_frames = good.route.frames;
    toy.problem.width = 1;
    SearchResult result = run(&toy, (SearchOptions){0}, 1, INT32_MAX);
    assert_int_equal(result.route.frames, good.route.frames);
    search_result_free(&result);
    search_result_free(&good);
}

// All that the puck's future depends on, but its position.
static void give_pose(WrapperInstance *instance, Evaluation *evaluation) {
    (void)instance;
    static const uint32_t rows[] = {TOY_VX, TOY_VY, TOY_TIMER, TOY_LAG};
    FOR_EACH_LANE(lane, evaluation->active) {
        for (size_t i = 0; i < COUNT_OF(rows); i++) {
            evaluation->pose[lane] =
                evaluation->pose[lane] * 61 + batch_row(&evaluation->machine->batch, rows[i])[lane];
        }
    }
}

// Without poses, the noise would make 5 times as many states on each frame.
static void a_beam_by_areas_keeps_one_state_of_each_pose(void **state) {
    (void)state;
    uint64_t seed = 0;
    for (int maze = 0; maze < MAZES; maze++) {
        Toy toy;
        uint8_t roles[TOY_SIZE];
        uint8_t last[TOY_SIZE];
        const int fewest = make_maze(&toy, roles, &seed);
        const Evaluator plain = toy.problem.evaluator;
        EvaluatorWrapper poser = {.inner = &plain, .amend = give_pose};
        Evaluator posed = evaluator_wrap(&poser);
        posed.has_pose = true;
        NoveltyGuide guide;
        toy.problem.evaluator = novelty_guide_open(&guide, &posed, (NoveltyStyle){.area_shift = 2}, 1 << 20);
        toy.problem.strategy = SEARCH_BEAM;
        toy.problem.width = 1 << 16;
        SearchResult result = run(&toy, (SearchOptions){0}, 1, INT32_MAX);
        assert_int_equal(toy_play(&toy, &result.route, last), fewest);
        assert_in_range(result.widest, 1, TOY_SIDE * TOY_SIDE * 25);
        search_result_free(&result);
        novelty_guide_close(&guide);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_the_shortest_route_and_claims_no_proof),
        cmocka_unit_test(threads_lanes_ranks_and_stops_change_nothing),
        cmocka_unit_test(a_beam_by_areas_keeps_one_state_of_each_pose),
        cmocka_unit_test(a_reference_route_is_the_first_route),
    };
    return RUN_TESTS(tests);
}
