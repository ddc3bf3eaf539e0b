// `search`, through the program.
#include <stdlib.h>

#include "base/file.h"
#include "base/vectors.h"
#include "search/profiles.h"
#include "support/expect.h"

static const char endless[] = "goal = false, score = 'x', state = false, max_frames = 1000000";

static void the_movie_reaches_the_goal_on_its_last_frame_at_any_width(void **state) {
    (void)state;
    write_profile("gem", "");
    const json_t *result = shell_json("frameshave search gem.lua -o gem.fm2 --json");
    const int64_t frames = json_field(result, "frames");
    assert_true(json_field(result, "found") && !json_field(result, "shortest"));
    assert_int_equal(watched("gem.fm2", "u8[$18]", frames), 1);
    assert_int_equal(watched("gem.fm2", "u8[$18]", frames - 1), 0);
    static const int lanes[] = {1, 16, 32, 64};
    for (int i = 0; i < (int)COUNT_OF(lanes); i++) {
        shell_json("frameshave search gem.lua -o again.fm2 --lanes %d --threads %d --json", lanes[i], i + 1);
        assert_same_inputs("gem.fm2", "again.fm2");
    }
}

static void narrower_vectors_can_be_asked_for_and_give_the_same_route(void **state) {
    (void)state;
    static const char *const names[] = {"plain", " AVX2", "avx512", ""};
    write_profile("gem", "");
    for (Vectors asked = VECTORS_PLAIN; asked < COUNT_OF(names); asked++) {
        const json_t *result = shell_json(
            "FRAMESHAVE_VECTORS='%s' frameshave search gem.lua -o %d.fm2 --json", names[asked], (int)asked);
        if (asked <= vectors_widest()) {
            assert_string_equal(json_string_value(json_object_get(result, "vectors")), vectors_name(asked));
        }
        assert_same_inputs("0.fm2", format_text("%d.fm2", (int)asked));
    }
    assert_says(2, "FRAMESHAVE_VECTORS is 'sse'; unset it, or make it one of: plain, avx2, avx512",
                "FRAMESHAVE_VECTORS=sse frameshave search gem.lua -o none.fm2");
}

// A reset among the inputs, even one that is never tried, makes every child run its whole frame.
static void sharing_the_start_of_a_frame_changes_nothing(void **state) {
    (void)state;
    static const char *const emulators[] = {"fceux", "neshawk", "quicknes", "console"};
    static const char inputs[] =
        "inputs = { '', 'A', 'Left', 'Right', { 'Left+A', when = 'x > 45' }, 'Right+A'";
    write_profile("shared", format_text("%s }", inputs));
    write_profile("whole", format_text("%s, { 'Reset', when = '0' } }", inputs));
    for (size_t i = 0; i < COUNT_OF(emulators); i++) {
        const char *line = format_text("--full-key --emulator %s --json", emulators[i]);
        const json_t *shared = shell_json("frameshave search shared.lua -o shared.fm2 %s", line);
        const json_t *whole = shell_json("frameshave search whole.lua -o whole.fm2 %s", line);
        assert_int_equal(json_field(shared, "steps"), json_field(whole, "steps"));
        assert_int_equal(json_field(shared, "state_bytes"), json_field(whole, "state_bytes"));
        assert_same_inputs("shared.fm2", "whole.fm2");
    }
}

static void a_proof_names_its_inputs_and_key(void **state) {
    (void)state;
    write_profile("near", "goal = 'x > 50', strategy = 'exhaustive'");
    assert_says(
        0, "the shortest\n  with the inputs Left, Right, Left+A, Right+A\n  and states told apart by $10-$1D",
        "frameshave search near.lua -o near.fm2");
}

static void stages_are_passed_in_order(void **state) {
    (void)state;
    write_profile("back", "stages = { { goal = 'x > 60', score = 'x' } }, goal = 'x < 45', score = '-x'");
    const int64_t frames = json_field(shell_json("frameshave search back.lua -o back.fm2 --json"), "frames");
    assert_true(watched("back.fm2", "u8[$10]", frames) < 45);
    assert_says(
        0, ",61",
        "frameshave play demo.nes back.fm2 --watch 'min(u8[$10], 61)' --watch-out x.csv && cat x.csv");
}

static void an_input_is_tried_only_when_its_condition_holds(void **state) {
    (void)state;
    write_profile("late", "inputs = { '', { 'Right', when = 'frame >= 29' } }, goal = 'x > 50', score = 'x'");
    shell_json("frameshave search late.lua -o late.fm2 --json");
    assert_string_equal(shell("grep '^|' late.fm2 | grep -n -m 1 R | cut -d: -f1").out, "31\n");
}

static void the_last_input_objective_lets_go_early(void **state) {
    (void)state;
    write_profile("loose", "goal = 'x > 50', strategy = 'exhaustive', inputs = { '', 'Right' }, "
                           "objective = 'last_input', coast = 40");
    const json_t *result = shell_json("frameshave search loose.lua -o loose.fm2 --json");
    const int64_t end = json_field(result, "frames") + json_field(result, "coast");
    assert_true(json_field(result, "coast") > 0 && json_field(result, "shortest"));
    assert_true(watched("loose.fm2", "u8[$10]", end) > 50 && watched("loose.fm2", "u8[$10]", end - 1) <= 50);
    assert_contains(shell("tail -n 1 loose.fm2").out, "R");
}

static void exploring_needs_no_score(void **state) {
    (void)state;
    write_profile("roam", "strategy = 'explore', goal = 'gems == 3', position = { 'x', 'y', 'gems' }");
    const int64_t frames = json_field(shell_json("frameshave search roam.lua -o roam.fm2 --json"), "frames");
    assert_int_equal(watched("roam.fm2", "u8[$18]", frames), 3);
}

static void a_failure_says_why_and_writes_nothing(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"fail = 'frame > 9'", "every state failed"},
        {"inputs = { 'Left' }", "ran out of new states. The goal is unreachable with these inputs"},
        {"max_frames = 12", "reached 'max_frames'"},
        {"max_frames = 40, position = false, width = 2", "add a 'position'"},
        {"strategy = 'exhaustive', state = false, goal = 'gems == 3'", "Raise --memory"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_profile("lost", cases[i][0]);
        assert_says(1, cases[i][1], "frameshave search lost.lua -o lost.fm2 --memory 16M");
        assert_false(file_exists("lost.fm2"));
    }
    assert_says(1, "\"found\": false",
                "frameshave search lost.lua -o lost.fm2 --memory 16M --keep-best --json");
    assert_true(file_exists("lost.fm2"));
}

static void bad_input_is_refused_by_name(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"inputs = { 'Jump' }", "", "Jump"},
        {"inputs = false", "", "needs 'inputs'"},
        {"goal = false, score = 'x'", "", "'max_frames'"},
        {"goal = 'speeed > 1'", "", "speeed"},
        {"strategy = 'greedy'", "", "greedy"},
        {"state = { '$9000' }", "", "$9000 is not in this game's RAM"},
        {"width = 2000000000", "", "over the limit"},
        {"max_frames = 20000000", "", "over the limit"},
        {"rom = false", "", "--rom"},
        {"rom = 'cut.nes'", "", "cut.nes"},
        {"strategy = 'explore', objective = 'last_input'", "", "explore"},
        {"", "--lanes 8", "--lanes"},
        {"", "--memory 1M", "at least 16M"},
        {"", "--time 0", "--time"},
        {"", "--resume", "--checkpoint"},
        {"", "--start bad.lua", "bad.lua"},
        {"", "--checkpoint demo.nes/in", "demo.nes/in"},
        {"", "-o nowhere/out.fm2", "nowhere/out.fm2"},
        {"start = 'demo.fm2'", "-o demo.fm2", "would replace"},
        {"symbols = { 'demo.labels' }", "-o labels.fm2", "would replace"},
        {"", "-o full.fm2", "full.fm2"},
    };
    write_profile("bad", "");
    assert_int_equal(
        shell("head -c 9000 demo.nes >cut.nes && ln -s /dev/full full.fm2 && ln -s demo.labels labels.fm2")
            .status,
        0);
    write_text("old.fm2", "mine");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_profile("bad", cases[i][0]);
        assert_says(2, cases[i][2], "frameshave search bad.lua -o old.fm2 %s", cases[i][1]);
        assert_string_equal(read_bytes("old.fm2").data, "mine");
    }
}

// Sends a signal as soon as the first checkpoint is there.
static Outcome signal_search(const char *signal, const char *arguments) {
    return shell("frameshave search %s --checkpoint-every 0.02s --checkpoint %s &\n"
                 "while kill -0 $! && ! test -f %s/frames.checkpoint; do sleep 0.01; done\n"
                 "kill -%s $!; wait $!",
                 arguments, signal, signal, signal);
}

static void a_request_to_stop_writes_the_best_route_so_far(void **state) {
    (void)state;
    write_profile("long", endless);
    const Outcome outcome = signal_search("TERM", "long.lua -o part.fm2 --json");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "interrupted. Add --resume");
    json_t *result = json_loads(outcome.out, 0, NULL);
    assert_int_equal(watched("part.fm2", "u8[$10]", json_field(result, "frames")),
                     json_field(result, "score"));
    json_decref(result);
}

static void a_killed_search_resumes_to_the_same_route(void **state) {
    (void)state;
    write_profile("wide", "goal = false, score = 'x - y', max_frames = 200, width = 1500");
    const json_t *straight = shell_json("frameshave search wide.lua -o straight.fm2 --json");
    assert_int_equal(signal_search("KILL", "wide.lua -o resumed.fm2").status, 128 + 9);
    assert_says(2, "add --resume", "frameshave search wide.lua -o resumed.fm2 --checkpoint KILL");
    assert_says(2, "another ROM",
                "frameshave search wide.lua -o resumed.fm2 --checkpoint KILL --resume --width 9");
    const json_t *resumed = shell_json(
        "frameshave search wide.lua -o resumed.fm2 --checkpoint KILL --resume --lanes 32 --threads 3 --json");
    assert_true(json_field(resumed, "steps") < json_field(straight, "steps"));
    assert_same_inputs("straight.fm2", "resumed.fm2");
}

static void memory_is_kept_in_a_wide_search_and_in_a_long_one(void **state) {
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip(); // the sanitizer's own memory would count
#endif
    static const char *const cases[] = {"width = 1000000, max_frames = 45", "width = 6, max_frames = 100000"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_profile("big", format_text("goal = false, score = 'x', ignore = { '$7FF' }, state = false, "
                                         "inputs = { 'Left', 'Right+A' }, %s",
                                         cases[i]));
        shell_json("command time -f %%M -o peak frameshave search big.lua -o big.fm2 --memory 24M --json");
        assert_in_range(strtol((const char *)read_bytes("peak").data, NULL, 10), 1024, 24 * 1024);
    }
}

static void a_terminal_gets_a_progress_line(void **state) {
    (void)state;
    write_profile("long", endless);
    assert_says(1, "M steps/s  best score",
                "script -qec 'frameshave search long.lua -o x.fm2 --checkpoint tty "
                "--checkpoint-every 0.5s & until test -f tty/frames.checkpoint; do sleep 0.05; done; kill "
                "$!; wait $!' /dev/null");
}

// The count of steps is that of JaffarPlus, and of a separate model of the game's rules.
static void sprilo_takes_42_frames(void **state) {
    (void)state;
    const char *rom = corpus_path("games/sprilo.nes");
    const json_t *result =
        shell_json("frameshave search %s/games/sprilo/short.lua --rom %s --start %s -o short.fm2 --json",
                   SOURCE_DIR, rom, corpus_path("sprilo/race4-short-start.fm2"));
    assert_int_equal(json_field(result, "frames"), 42);
    assert_int_equal(json_field(result, "steps"), 835020);
    assert_true(json_field(result, "shortest"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_movie_reaches_the_goal_on_its_last_frame_at_any_width),
        cmocka_unit_test(narrower_vectors_can_be_asked_for_and_give_the_same_route),
        cmocka_unit_test(sharing_the_start_of_a_frame_changes_nothing),
        cmocka_unit_test(a_proof_names_its_inputs_and_key),
        cmocka_unit_test(stages_are_passed_in_order),
        cmocka_unit_test(an_input_is_tried_only_when_its_condition_holds),
        cmocka_unit_test(the_last_input_objective_lets_go_early),
        cmocka_unit_test(exploring_needs_no_score),
        cmocka_unit_test(a_failure_says_why_and_writes_nothing),
        cmocka_unit_test(bad_input_is_refused_by_name),
        cmocka_unit_test(a_request_to_stop_writes_the_best_route_so_far),
        cmocka_unit_test(a_killed_search_resumes_to_the_same_route),
        cmocka_unit_test(memory_is_kept_in_a_wide_search_and_in_a_long_one),
        cmocka_unit_test(a_terminal_gets_a_progress_line),
        cmocka_unit_test(sprilo_takes_42_frames),
    };
    return RUN_TESTS(tests);
}
