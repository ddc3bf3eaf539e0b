// The commands on libretro cores, through the program.
#include <stdlib.h>
#include <string.h>

#include "rig.h"
#include "support/expect.h"
#include "support/mpi.h"

#define SEARCH "frameshave search mock.lua --json "
#define TO_FIVE "goal = 'u8[1] == 5', strategy = 'exhaustive', max_frames = 12"

static void write_mock_profile(const char *words, const char *fields) {
    write_text("game.mock", words);
    write_text("mock.lua", format_text("return { core = 'mock', rom = 'game.mock', %s }", fields));
}

static void a_search_finds_the_shortest_route_on_any_sound_core(void **state) {
    (void)state;
    static const char *const kinds[] = {"chatter", "late", "noise", "latch"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        write_mock_profile(kinds[i], "inputs = { 'Left', '', 'Right' }, " TO_FIVE);
        const json_t *result = shell_json(SEARCH "-o out.bk2 --threads 2");
        assert_int_equal(json_field(result, "frames"), strcmp(kinds[i], "latch") == 0 ? 6 : 5);
        assert_false(json_field(result, "shortest")); // the core's registers are not in the key
    }
}

static void a_profile_names_only_installed_cores(void **state) {
    (void)state;
    write_text("game.mock", "");
    assert_int_equal(shell("mkdir -p got && cp " MOCK_CORE " got/mock_libretro.so").status, 0);
    static const char *const cores[] = {"./mock_libretro.so", "mock_libretro.so", MOCK_CORE};
    for (size_t i = 0; i < COUNT_OF(cores); i++) {
        write_text("got/a.lua",
                   format_text("return { core = '%s', rom = '../game.mock', inputs = { 'Right' }, %s }",
                               cores[i], TO_FIVE));
        const Outcome outcome = shell("frameshave search got/a.lua -o out.bk2");
        const bool installed = i == 2;
        assert_int_equal(outcome.status, installed ? 0 : 2);
        assert_contains(outcome.err, installed ? "" : "is not an installed core");
        assert_int_equal(shell("frameshave search got/a.lua -o out.bk2 --core got/mock_libretro.so").status,
                         0);
    }
}

// More states live than the beam can hold. With "crash", some steps die.
static void write_crowded_profile(const char *words, const char *strategy) {
    write_mock_profile(
        words,
        format_text(
            "inputs = { 'Left', 'Right', 'A', { 'Down', when = 'frame == 3 and u8[256] == 1' } }, width = 20,"
            "goal = 'u8[1] == 6 and u8[256] == 2', score = 's8[1] + min(u8[256], 2)',"
            "position = { 's8[1]', 'u8[256]' }, max_frames = 14, strategy = '%s'",
            strategy));
    shell_json(SEARCH "-o alone.txt --threads 1 --lanes 1");
}

static void the_route_is_the_same_on_any_threads_and_lanes(void **state) {
    (void)state;
    static const char *const kinds[][2] = {{"crash noise", "beam"}, {"noise", "explore"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        write_crowded_profile(kinds[i][0], kinds[i][1]);
        assert_int_equal(json_field(shell_json(SEARCH "-o many.txt --threads 3"), "lanes"), LIBRETRO_LANES);
        assert_string_equal(read_bytes("many.txt").data, read_bytes("alone.txt").data);
    }
}

static void ranks_find_that_route_too_if_their_cores_agree(void **state) {
    (void)state;
    mpi_require();
    write_crowded_profile("crash noise", "beam");
#define RANK " -n 1 frameshave-mpi search mock.lua -o ranks.txt --threads 1 --json "
    assert_int_equal(json_field(shell_json(MPIRUN RANK ":" RANK), "ranks"), 2);
    assert_string_equal(read_bytes("ranks.txt").data, read_bytes("alone.txt").data);
    const Outcome mixed = shell(MPIRUN RANK ":" RANK "--core-option mock_speed=2");
    assert_int_equal(mixed.status, 2);
    assert_contains(mixed.err, "do not all have the same");
}

static void options_and_keys_come_from_the_profile(void **state) {
    (void)state;
    write_mock_profile("", "core_options = { mock_speed = 2, host_system = 'SNES' }, keys = { 'LeftShift' },"
                           "inputs = { 'Right+P2 X', 'Key LeftShift' }, goal = 'u8[0x7E0001] == 4 and "
                           "u8[0x7E0007] == 2', max_frames = 8, strategy = 'beam'");
    assert_int_equal(json_field(shell_json(SEARCH "-o out.bk2"), "frames"), 4);
    assert_int_equal(shell("frameshave convert out.bk2 out.txt").status, 0);
    assert_contains((const char *)read_bytes("out.txt").data,
                    "P2 R|#Key LeftShift|\r\n|..|...R........|........X...|");
    const Outcome played =
        shell("frameshave play game.mock out.bk2 --core %s --core-option mock_speed=2 "
              "--core-option host_system=SNES --watch 'u8[0x7E0001] * 10 + u8[0x7E0007]' --json",
              MOCK_CORE);
    assert_contains(format_text("%s%s", played.out, played.err), "[42]");
}

static void a_core_with_the_habits_of_dosbox_searches_with_keys(void **state) {
    (void)state;
    write_mock_profile("maps", "core_options = { host_system = 'DOS' }, inputs = { '', 'Key LeftShift' },"
                               "goal = 'u8[0x1007] == 3 and u8[0x1008] == 2', fail = 'u32[0x10046C] ~= 0',"
                               "strategy = 'exhaustive', max_frames = 8");
    assert_int_equal(json_field(shell_json("MOCK_DOS=1 " SEARCH "-o out.bk2 --threads 2"), "frames"), 5);
}

static void a_crash_costs_a_step_and_the_claim_to_be_shortest(void **state) {
    (void)state;
    static const char *const faults[][2] = {{"crash", "crashed"}, {"hang", "no answer"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_mock_profile(faults[i][0], "core_options = { host_timeout = '1s' }, state = { 1 },"
                                         "inputs = { 'Right', { 'Down', when = 'frame < 4' } }, " TO_FIVE);
        const Outcome outcome = shell(SEARCH "-o out.bk2 --threads 2");
        assert_int_equal(outcome.status, 0);
        assert_contains(outcome.out, "\"frames\": 5, \"shortest\": false");
        assert_contains(outcome.err, faults[i][1]);
    }
}

static void a_core_that_does_not_replay_is_refused(void **state) {
    (void)state;
    write_mock_profile("forget", "inputs = { 'Right' }, " TO_FIVE);
    const Outcome outcome = shell(SEARCH "-o refused.bk2; status=$?; test ! -e refused.bk2 && exit $status");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "does not replay game.mock the same");
}

static void the_start_state_is_on_trial_too(void **state) {
    (void)state;
    write_text("start.txt", "LogKey:#Right|\n|R|\n|.|\n|.|\n");
    write_mock_profile("drift", "start = 'start.txt', inputs = { 'Right' }, " TO_FIVE);
    const Outcome outcome = shell(SEARCH "-o refused.bk2 --threads 1");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "at frame 2, ");
}

static void states_that_are_good_in_one_process_are_refused_by_every_command(void **state) {
    (void)state;
    static const char *const uses[][2] = {
        {"inputs = { 'Right', '' }", "search mock.lua -o refused.txt --threads 1"},
        {"inputs = { 'Right', '' }, strategy = 'explore'", "search mock.lua -o refused.txt --threads 1"},
        {"inputs = { 'Right', '' }, position = { 'u8[1]' }",
         "improve mock.lua slow.txt -o refused.txt --threads 1"},
        {"moves = { parameters = { { name = 'n', from = 1, to = 2 } }, gain = 'u8[1]',"
         "steps = { { hold = 'Right', frames = 'n' } } }",
         "search mock.lua -o refused.txt --threads 1"},
        {"", "learn game.mock slow.txt --core " MOCK_CORE}};
    write_text("slow.txt", "LogKey:#Right|\n|.|\n|R|\n|R|\n");
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        write_mock_profile("single pointer", format_text("goal = 'u8[1] == 2', %s", uses[i][0]));
        const Outcome outcome = shell("frameshave %s", uses[i][1]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, "one process only");
    }
}

static void a_goal_outside_the_cores_memory_is_refused(void **state) {
    (void)state;
    write_mock_profile("", "core_options = { host_system = 'SNES' }, inputs = { 'Right' }, " TO_FIVE);
    const Outcome outcome = shell(SEARCH "-o out.bk2");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "no memory at $1; this game's RAM is $7E0000-$7E00FF");
}

static void no_other_expression_reads_zeros_there(void **state) {
    (void)state;
    static const char *const fields[] = {
        "inputs = { 'Right' }, position = { 'u8[$1800]' }",
        "inputs = { { 'Right', when = 'u8[$1800] == 0' } }",
        ("moves = { parameters = { { name = 'n', from = 1, to = 2 } }, steps = { { frames = 'n' } }, "
         "gain = 'u8[$1800]' }")};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        write_mock_profile("maps", format_text("goal = 'u8[$1001] == 5', %s", fields[i]));
        assert_says(2, "no memory at $1800", SEARCH "-o out.bk2");
    }
    static const char *const commands[] = {"play game.mock --watch 'u8[$1800]'",
                                           "ram game.mock --watch '$1800'",
                                           "ram game.mock right.txt --filter '1: new == u8[$1800]'",
                                           "rng identify game.mock --frames 9 --watch 'u8[$1800]'"};
    write_text("right.txt", "LogKey:#Right|\n|.|\n|R|\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_says(2, "no memory at $1800", "frameshave %s --core mock", commands[i]);
    }
}

static void a_checkpoint_resumes_only_on_the_same_core(void **state) {
    (void)state;
    write_mock_profile(
        "", "inputs = { 'Left', 'Right', 'A' }, goal = 'u8[1] == 120', score = 's8[1]', width = 100");
    shell_json(SEARCH "-o whole.txt --threads 1");
    shell(SEARCH "-o part.txt --checkpoint saved --checkpoint-every 0.01s & "
                 "until test -n \"$(ls saved | grep -v part)\"; do sleep 0.01; done; kill -9 $!; wait");
    const Outcome other = shell(SEARCH "-o part.txt --checkpoint saved --resume --core-option mock_speed=2");
    assert_int_equal(other.status, 2);
    assert_contains(other.err, "checkpoint");
    shell_json(SEARCH "-o part.txt --checkpoint saved --resume --threads 2");
    assert_string_equal(read_bytes("part.txt").data, read_bytes("whole.txt").data);
}

static void moves_are_searched_and_replayed(void **state) {
    (void)state;
    write_mock_profile(
        "", "vars = { x = 'u8[1]' }, goal = 'x == 6', moves = {"
            "parameters = { { name = 'to', from = 1, to = 9 } },"
            "steps = { { steer = { { value = 'x', to = 'to', more = 'Right', less = 'Left' } } } },"
            "limit = 40, gain = 'x == 6' }");
    assert_int_equal(
        json_field(shell_json(SEARCH "-o found.txt --moves-out list.txt --report page.html --threads 2"),
                   "frames"),
        6);
    shell_json("frameshave moves mock.lua list.txt -o again.txt --json");
    assert_string_equal(read_bytes("again.txt").data, read_bytes("found.txt").data);
}

static void moves_tell_of_a_crash_and_of_a_missing_checkpoint(void **state) {
    (void)state;
    write_mock_profile("crash",
                       "goal = 'u8[1] == 4', width = 1, moves = { gain = 'u8[1] - start(u8[1])',"
                       "parameters = { { name = 'n', from = 0, to = 1 } },"
                       "steps = { { hold = 'Right', frames = 2 }, { hold = 'Down', frames = 'n' } } }");
    const Outcome outcome = shell(SEARCH "-o out.txt --checkpoint empty --resume");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "states on which the core died were dropped");
    assert_contains(outcome.err, "empty held no checkpoint");
    assert_null(strstr(shell(SEARCH "-o out.txt --checkpoint empty --resume").err, "held no checkpoint"));
}

static void improve_shortens_a_movie(void **state) {
    (void)state;
    write_mock_profile("latch",
                       "inputs = { 'Left', '', 'Right' }, goal = 'u8[1] == 3', position = { 'u8[1]' }");
    write_text("slow.txt", "LogKey:#Right|\n|.|\n|R|\n|.|\n|.|\n|R|\n|.|\n|R|\n|.|\n");
    const json_t *result =
        shell_json("frameshave improve mock.lua slow.txt -o fast.txt --report page.html --threads 2 --json");
    assert_int_equal(json_field(result, "before"), 8);
    assert_int_equal(json_field(result, "after"), 4);
    const Outcome played =
        shell("frameshave play game.mock fast.txt --core %s --watch 'u8[1]' --json", MOCK_CORE);
    assert_contains(played.out, "[3]");
}

static void ram_and_pictures_work_on_a_core(void **state) {
    (void)state;
    write_text("game.mock", "maps chatter");
    write_text("right.txt", "LogKey:#Right|\n|.|\n|R|\n|.|\n|R|\n");
    const json_t *found =
        shell_json("frameshave ram game.mock right.txt --core %s --json --filter '1: new == 1' "
                   "--filter '2: new == old' --filter '3: new == 2'",
                   MOCK_CORE);
    const json_t *addresses = json_object_get(found, "addresses");
    assert_int_equal(json_array_size(addresses), 1);
    assert_int_equal(json_integer_value(json_array_get(addresses, 0)), MOCK_RAM + MOCK_X);
    shell_json("frameshave play game.mock right.txt --core %s --screenshot end.png --json", MOCK_CORE);
    assert_memory_equal(read_bytes("end.png").data + 16, "\0\0\0\4\0\0\0\2", 8);
}

// The whole searches take longer than a test should, so each has a nearer goal, exactly `frames` away.
static void check_shipped(const char *folder, const char *profile, const char *rom, const char *goal,
                          uint64_t frames) {
    const char *path = corpus_path(rom);
    const char *shipped =
        (const char *)read_bytes(format_text("%s/games/%s/%s", SOURCE_DIR, folder, profile)).data;
    write_text(
        "near.lua",
        format_text("local p = (function() %s end)()\np.goal, p.stages, p.width = '%s', nil, 4\nreturn p",
                    shipped, goal));
    const json_t *result =
        shell_json("frameshave search near.lua --rom %s --start %s/games/%s/start.txt -o near.bk2 --json",
                   path, SOURCE_DIR, folder);
    assert_int_equal(json_field(result, "frames"), frames);
}

static void the_game_boy_profile_searches(void **state) {
    (void)state;
    check_shipped("blastah", "five-hits.lua", "other/blastah.gb", "hits == 1", 17);
}

static void the_game_boy_advance_profile_searches(void **state) {
    (void)state;
    check_shipped("anguna", "cell.lua", "other/anguna.gba", "y >= 37", 5);
}

static void the_snes_profile_searches(void **state) {
    (void)state;
    check_shipped("uwol", "platform.lua", "other/uwol.sfc", "x >= 36", 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_finds_the_shortest_route_on_any_sound_core),
        cmocka_unit_test(a_profile_names_only_installed_cores),
        cmocka_unit_test(the_route_is_the_same_on_any_threads_and_lanes),
        cmocka_unit_test(options_and_keys_come_from_the_profile),
        cmocka_unit_test(a_core_with_the_habits_of_dosbox_searches_with_keys),
        cmocka_unit_test(a_crash_costs_a_step_and_the_claim_to_be_shortest),
        cmocka_unit_test(a_core_that_does_not_replay_is_refused),
        cmocka_unit_test(the_start_state_is_on_trial_too),
        cmocka_unit_test(states_that_are_good_in_one_process_are_refused_by_every_command),
        cmocka_unit_test(a_goal_outside_the_cores_memory_is_refused),
        cmocka_unit_test(no_other_expression_reads_zeros_there),
        cmocka_unit_test(a_checkpoint_resumes_only_on_the_same_core),
        cmocka_unit_test(moves_are_searched_and_replayed),
        cmocka_unit_test(moves_tell_of_a_crash_and_of_a_missing_checkpoint),
        cmocka_unit_test(improve_shortens_a_movie),
        cmocka_unit_test(ram_and_pictures_work_on_a_core),
        cmocka_unit_test(the_game_boy_profile_searches),
        cmocka_unit_test(the_game_boy_advance_profile_searches),
        cmocka_unit_test(the_snes_profile_searches),
        cmocka_unit_test(ranks_find_that_route_too_if_their_cores_agree),
    };
    setenv("LIBRETRO_DIRECTORY", BUILD_DIR "/tests", true);
    return RUN_TESTS(tests);
}
