// Saved states that grow, come late, or lie, and workers that die.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/random.h"
#include "base/threads.h"
#include "rig.h"

enum { SAVE_RAM = MOCK_RAM_SIZE };

static void states_pass_between_machines(void **state) {
    (void)state;
    static const char *const kinds[] = {"", "grow", "shrink", "late", "noise"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        Rig first = rig_open(mock_request(kinds[i], NULL));
        Rig second = rig_open(mock_request(kinds[i], NULL));
        for (uint8_t frames = 0; frames < 7; frames++) {
            rig_keep(&first);
            rig_play(&first, PAD_A, 1);
            rig_load(&second, &first);
            rig_play(&second, PAD_RIGHT, 1);
            assert_int_equal(rig_read(&second, MOCK_FRAMES), frames + 1);
            assert_int_equal(rig_read(&second, MOCK_X), frames + 1);
            assert_int_equal(rig_read(&second, SAVE_RAM), 0);
            rig_load(&first, &first);
            rig_play(&first, PAD_RIGHT, 1);
            assert_memory_equal(first.machine->batch.rows, second.machine->batch.rows,
                                SAVE_RAM + MOCK_SAVE_SIZE);
        }
        rig_close(&first);
        rig_close(&second);
    }
}

static void only_memory_and_the_last_input_are_compared(void **state) {
    (void)state;
    Error error;
    Rig rig = rig_open(mock_request("noise", NULL));
    assert_ok(machine_roles(rig.machine, rig.machine->batch.base, rig.kept, &error), error);
    for (uint32_t row = 0; row < rig.machine->batch.size; row++) {
        const uint32_t end = SAVE_RAM + MOCK_SAVE_SIZE;
        assert_int_equal(rig.kept[row], row < end                   ? ROLE_MEMORY
                                        : row < end + sizeof(Input) ? ROLE_VIDEO
                                                                    : ROLE_HIDDEN);
    }
    rig_close(&rig);
}

static void a_state_that_outgrows_its_room_says_what_to_do(void **state) {
    (void)state;
    Rig rig = rig_open(mock_request("grow", NULL));
    rig_play(&rig, PAD_RIGHT, 8);
    assert_false(rig_try(&rig, PAD_RIGHT));
    assert_contains(machine_failure(rig.machine), "raise the core option host_state_size");
    rig_play(&rig, PAD_LEFT, 8);
    assert_null(memchr(rig.machine->batch.rows + 1024, 0xEE, rig.machine->batch.size - 1024));
    rig_close(&rig);
    rig = rig_open(mock_request("grow", &(LibretroOption){"host_state_size", "64K"}));
    rig_play(&rig, PAD_RIGHT, 60);
    rig_close(&rig);
}

static void reset_and_power_keep_save_ram(void **state) {
    (void)state;
    for (int straight = 0; straight < 2; straight++) {
        Rig rig = rig_open(mock_request("", NULL));
        if (straight) {
            machine_play_straight(rig.machine);
        }
        rig_play(&rig, PAD_A, 3);
        rig_play(&rig, INPUT_RESET, 1);
        assert_int_equal(rig_read(&rig, MOCK_RESETS), 1);
        assert_int_equal(rig_read(&rig, MOCK_FRAMES), 4);
        rig_play(&rig, INPUT_POWER, 1);
        rig_play(&rig, PAD_A, 1);
        assert_int_equal(rig_read(&rig, MOCK_FRAMES), 2);
        assert_int_equal(rig_read(&rig, SAVE_RAM), 4);
        rig_close(&rig);
    }
}

static void straight_play_needs_no_states_and_cannot_go_back(void **state) {
    (void)state;
    Rig rig = rig_open(mock_request("never", NULL));
    machine_play_straight(rig.machine);
    rig_play(&rig, PAD_RIGHT, 1100);
    assert_int_equal(rig_read(&rig, MOCK_X), 1100 % 256);
    rig_keep(&rig);
    rig_play(&rig, 0, 1);
    rig_load(&rig, &rig);
    assert_false(rig_try(&rig, 0));
    assert_contains(machine_failure(rig.machine), "cannot go back");
    rig_close(&rig);
}

static void the_trial_refuses_what_does_not_replay(void **state) {
    (void)state;
    static const char *const good[] = {"", "late", "noise", "maps", "crash"};
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_string_equal(rig_trial(mock_request(good[i], NULL), (MachineTrial){0}), "");
    }
    static const char *const bad[][2] = {{"forget", "does not replay game.mock the same"},
                                         {"drift", "host_reload=always"},
                                         {"clock", "$A is"},
                                         {"pointer", "crashed"},
                                         {"never", "cannot save states"},
                                         {"incomplete", "states are incomplete"},
                                         {"single pointer", "one process only"}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_contains(rig_trial(mock_request(bad[i][0], NULL), (MachineTrial){0}), bad[i][1]);
    }
    const LibretroOption reload = {"host_reload", "always"};
    assert_string_equal(rig_trial(mock_request("drift", &reload), (MachineTrial){0}), "");
    assert_contains(rig_trial(mock_request("forget", &reload), (MachineTrial){0}), "does not replay");
}

static void a_crash_or_hang_costs_one_step(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"crash", "crashed"}, {"quit", "exit status 3"}, {"hang", "no answer for 1 s"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        Rig rig = rig_open(mock_request(faults[i][0], &(LibretroOption){"host_timeout", "1s"}));
        rig_play(&rig, PAD_RIGHT, 2);
        assert_null(machine_failure(rig.machine));
        rig_keep(&rig);
        assert_false(rig_try(&rig, PAD_DOWN));
        assert_contains(machine_failure(rig.machine), faults[i][1]);
        assert_memory_equal(rig.machine->batch.rows, rig.kept, rig.machine->batch.size);
        rig_play(&rig, PAD_RIGHT, 1);
        assert_int_equal(rig_read(&rig, MOCK_X), 3);
        rig_close(&rig);
    }
}

// The active lanes, on random inputs, against a machine of one lane. Returns the lanes that crashed.
static LaneSet check_step(const Rig *wide, const Rig *alone, Random *random) {
    static const Input choices[] = {PAD_RIGHT, PAD_RIGHT | PAD_A, PAD_LEFT | PAD_RIGHT, PAD_DOWN};
    const Batch *batch = &wide->machine->batch;
    const LaneSet active = random_next(random) & lanes_first(batch->lanes);
    uint8_t *expected = test_malloc((size_t)batch->lanes * batch->size);
    Input inputs[LANES_LIMIT];
    uint8_t video[LANES_LIMIT] = {0};
    LaneSet crashed = 0;
    for (uint32_t lane = 0; lane < batch->lanes; lane++) {
        inputs[lane] = choices[random_below(random, COUNT_OF(choices))];
        batch_get(batch, lane, alone->kept);
        rig_load(alone, alone);
        crashed |= (LaneSet)(active >> lane & 1 && !rig_try(alone, inputs[lane])) << lane;
        batch_get(&alone->machine->batch, 0, expected + (size_t)lane * batch->size);
        video[lane] = rig_read(alone, MOCK_VIDEO + offsetof(MockVideo, x));
    }
    assert_int_equal(machine_step(wide->machine, inputs, active).crashed, crashed);
    for (uint32_t lane = 0; lane < batch->lanes; lane++) {
        batch_get(batch, lane, wide->kept);
        assert_memory_equal(wide->kept, expected + (size_t)lane * batch->size, MOCK_RAM_SIZE);
        assert_int_equal(machine_read(wide->machine, lane, MOCK_VIDEO + offsetof(MockVideo, x)), video[lane]);
    }
    test_free(expected);
    return crashed;
}

static void each_lane_plays_and_crashes_as_it_would_alone(void **state) {
    (void)state;
    static const char *const kinds[] = {"maps crash grow", "maps crash shrink latch"};
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        Rig wide = rig_open_lanes(mock_request(kinds[i], NULL), LIBRETRO_LANES);
        Rig alone = rig_open(mock_request(kinds[i], NULL));
        assert_int_equal(wide.machine->batch.lanes, LIBRETRO_LANES);
        const Input waiting[LANES_LIMIT] = {0};
        machine_step(wide.machine, waiting, lanes_first(LIBRETRO_LANES));
        LaneSet crashed = 0;
        for (int round = 0; round < 8; round++) {
            crashed |= check_step(&wide, &alone, &random);
        }
        assert_int_not_equal(crashed, 0);
        rig_close(&wide);
        rig_close(&alone);
    }
}

static void slow_lanes_do_not_add_up_to_a_hang(void **state) {
    (void)state;
    Rig rig = rig_open_lanes(mock_request("slow", &(LibretroOption){"host_timeout", "1s"}), LIBRETRO_LANES);
    Input inputs[LIBRETRO_LANES];
    for (uint32_t lane = 0; lane < LIBRETRO_LANES; lane++) {
        inputs[lane] = PAD_RIGHT;
    }
    assert_int_equal(machine_step(rig.machine, inputs, lanes_first(LIBRETRO_LANES)).crashed, 0);
    assert_int_equal(machine_read(rig.machine, LIBRETRO_LANES - 1, MOCK_X), 1);
    rig_close(&rig);
}

static void very_large_states_get_one_lane(void **state) {
    (void)state;
    Rig rig = rig_open_lanes(mock_request("", &(LibretroOption){"host_state_size", "5M"}), LIBRETRO_LANES);
    assert_int_equal(rig.machine->batch.lanes, 1);
    rig_close(&rig);
}

// After a step, on the mock with "maps".
static pid_t worker_of(const Rig *rig) {
    uint32_t process = 0;
    for (uint32_t i = 0; i < sizeof process; i++) {
        process |= (uint32_t)rig_read(rig, MOCK_VIDEO + i) << 8 * i;
    }
    assert_true(process > 1);
    return (pid_t)process;
}

static void a_worker_ignores_ctrl_c_and_is_replaced_if_killed(void **state) {
    (void)state;
    Rig rig = rig_open(mock_request("maps", NULL));
    rig_play(&rig, PAD_RIGHT, 1);
    const pid_t first = worker_of(&rig);
    assert_int_not_equal(getpgid(first), getpgrp());
    kill(first, SIGINT);
    rig_play(&rig, PAD_RIGHT, 1);
    assert_int_equal(worker_of(&rig), first);
    kill(first, SIGKILL);
    rig_play(&rig, PAD_RIGHT, 1);
    const pid_t second = worker_of(&rig);
    assert_int_not_equal(second, first);
    assert_int_equal(rig_read(&rig, MOCK_RAM + MOCK_X), 3);
    rig_close(&rig);
    assert_int_equal(kill(second, 0), -1);
}

static void a_hung_worker_ends_with_its_parent(void **state) {
    (void)state;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const pid_t parent = fork();
    if (parent == 0) {
        Rig rig = rig_open(mock_request("hang", NULL));
        rig_play(&rig, PAD_RIGHT, 2);
        ualarm(200000, 0);
        _exit(rig_try(&rig, PAD_DOWN));
    }
    int status = 0;
    assert_int_equal(waitpid(parent, &status, 0), parent);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM);
    // The orphan is ours now.
    alarm(60);
    assert_true(wait(&status) > 0 && WIFEXITED(status));
    alarm(0);
}

static void open_and_play(void *context, uint32_t index) {
    Error error;
    Rig *rig = (Rig *)context + index;
    rig->machine = libretro_machine_open(rig->setup, 1, &error);
    for (uint32_t i = 0; rig->machine && i < index; i++) {
        rig_try(rig, PAD_RIGHT);
    }
}

static void machines_outlive_the_threads_that_open_them(void **state) {
    (void)state;
    enum { THREADS = 6 };
    Error error;
    Rig owner = rig_open(mock_request("maps", NULL));
    Rig rigs[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        rigs[i] = (Rig){.setup = owner.setup};
    }
    Threads *workers = threads_start(THREADS, &error);
    assert_ok(workers, error);
    threads_run(workers, open_and_play, rigs);
    threads_stop(workers);
    for (size_t i = 0; i < THREADS; i++) {
        assert_present(rigs[i].machine);
        const pid_t before = i > 0 ? worker_of(&rigs[i]) : 0;
        rig_play(&rigs[i], PAD_RIGHT, 1);
        assert_true(i == 0 || worker_of(&rigs[i]) == before);
        assert_int_equal(rig_read(&rigs[i], MOCK_RAM + MOCK_X), i + 1);
        machine_close(rigs[i].machine);
    }
    rig_close(&owner);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(states_pass_between_machines),
        cmocka_unit_test(only_memory_and_the_last_input_are_compared),
        cmocka_unit_test(a_state_that_outgrows_its_room_says_what_to_do),
        cmocka_unit_test(reset_and_power_keep_save_ram),
        cmocka_unit_test(straight_play_needs_no_states_and_cannot_go_back),
        cmocka_unit_test(the_trial_refuses_what_does_not_replay),
        cmocka_unit_test(a_crash_or_hang_costs_one_step),
        cmocka_unit_test(each_lane_plays_and_crashes_as_it_would_alone),
        cmocka_unit_test(slow_lanes_do_not_add_up_to_a_hang),
        cmocka_unit_test(very_large_states_get_one_lane),
        cmocka_unit_test(a_worker_ignores_ctrl_c_and_is_replaced_if_killed),
        cmocka_unit_test(a_hung_worker_ends_with_its_parent),
        cmocka_unit_test(machines_outlive_the_threads_that_open_them),
    };
    return RUN_TESTS(tests);
}
