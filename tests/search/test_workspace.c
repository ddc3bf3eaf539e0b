// The pool that lasts from search to search, and the greenzone.
#include "base/memory.h"
#include "base/random.h"
#include "search/greenzone.h"
#include "search/pool.h"
#include "search/toy.h"
#include "support/support.h"

static void a_lasting_pool_gives_what_a_fresh_one_does(void **state) {
    (void)state;
    Error error;
    Toy toy;
    uint8_t roles[TOY_SIZE];
    toy_create_endless(&toy, roles);
    WorkerPool pool;
    assert_ok(pool_open(&pool, &toy.spec, &(SearchOptions){.threads = 3, .lanes = 16}, &error), error);
    for (uint32_t n = 0; n < 12; n++) {
        SearchProblem problem = toy.problem;
        problem.roles = n % 2 ? roles : NULL;
        problem.strategy = SEARCH_BEAM;
        problem.evaluator.has_goal = n % 3 != 0;
        problem.width = 5 + 7 * n;
        problem.max_frames = 30;
        SearchResult fresh;
        SearchResult reused;
        assert_ok(search_run(&problem, &(SearchOptions){.threads = 3, .lanes = 16}, &fresh, &error), error);
        assert_ok(search_run(&problem, &(SearchOptions){.pool = &pool}, &reused, &error), error);
        assert_int_equal(reused.end, fresh.end);
        assert_int_equal(reused.widest, fresh.widest);
        assert_int_equal(reused.steps, fresh.steps);
        assert_int_equal(reused.route.frames, fresh.route.frames);
        assert_memory_equal(reused.route.inputs, fresh.route.inputs, fresh.route.frames * sizeof(Input));
        search_result_free(&fresh);
        search_result_free(&reused);
    }
    pool_close(&pool);
}

enum { FRAMES = 400 };

static void assert_plain_replay_agrees(const Toy *toy, const Greenzone *greenzone, const Input *movie) {
    Error error;
    Machine *machine = machine_open(&toy->spec, 1, &error);
    assert_ok(machine, error);
    batch_fill(&machine->batch, toy->start);
    for (uint32_t frame = 0; frame < greenzone->at; frame++) {
        machine_step(machine, &movie[frame], 1);
    }
    uint8_t expected[TOY_SIZE];
    batch_get(&machine->batch, 0, expected);
    assert_memory_equal(greenzone_state(greenzone), expected, TOY_SIZE);
    machine_close(machine);
}

static void a_greenzone_follows_every_edit(void **state) {
    (void)state;
    Error error;
    Toy toy;
    toy_create(&toy, 1);
    for (uint32_t savestates = 0; savestates < 40; savestates += 7) {
        Random random = {savestates};
        Input movie[FRAMES + 1] = {0};
        Greenzone greenzone;
        assert_ok(greenzone_open(&greenzone, &toy.spec, toy.start, (uint64_t)savestates * TOY_SIZE, &error),
                  error);
        for (int edit = 0; edit < 100; edit++) {
            movie[random_below(&random, FRAMES)] = toy.problem.inputs[random_below(&random, TOY_INPUTS)];
            const uint32_t frames = random_below(&random, FRAMES + 1);
            assert_ok(greenzone_load(&greenzone, movie, frames, &error), error);
            assert_plain_replay_agrees(&toy, &greenzone, movie);
            const uint32_t frame = random_below(&random, frames + 1);
            greenzone_seek(&greenzone, frame);
            const bool keeps_rest = frame < frames && edit % 2;
            movie[frame] ^= keeps_rest ? 0 : PAD_DOWN;
            assert_ok(greenzone_step(&greenzone, movie[frame], NULL, &error), error);
            assert_int_equal(greenzone.at, frame + 1);
            assert_int_equal(greenzone.frames, keeps_rest ? frames : frame + 1);
            assert_plain_replay_agrees(&toy, &greenzone, movie);
            assert_true(greenzone.saved <= MAX(savestates, 2));
        }
        greenzone_close(&greenzone);
    }
}

static void a_seek_replays_only_from_the_nearest_savestate(void **state) {
    (void)state;
    Error error;
    Toy toy;
    toy_create(&toy, 1);
    static const Input movie[FRAMES];
    Greenzone greenzone;
    assert_ok(greenzone_open(&greenzone, &toy.spec, toy.start, (uint64_t)10 * TOY_SIZE, &error), error);
    assert_ok(greenzone_load(&greenzone, movie, FRAMES, &error), error);
    greenzone_seek(&greenzone, FRAMES);
    for (uint32_t frame = 0; frame < FRAMES; frame += 97) {
        const uint64_t before = greenzone.worker.steps;
        greenzone_seek(&greenzone, frame);
        assert_true(greenzone.worker.steps - before < 2 * FRAMES / 10);
    }
    greenzone_close(&greenzone);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lasting_pool_gives_what_a_fresh_one_does),
        cmocka_unit_test(a_greenzone_follows_every_edit),
        cmocka_unit_test(a_seek_replays_only_from_the_nearest_savestate),
    };
    return RUN_TESTS(tests);
}
