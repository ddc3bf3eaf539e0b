// The checkpoints of release 0.1.0 go on in this build, whatever has become of the machine's rows and
// timings.
//
// The sample is a .tar.xz of the example games, some profiles, and a folder KIND-EMULATOR for each command
// below. That release wrote each when it was interrupted on the way.
#include "base/file.h"
#include "support/expect.h"
#include "support/mpi.h"

typedef struct {
    const char *kind;
    const char *file;
    const char *command;
    const char *work; // the field that counts what this run did
} Sample;

enum { BEAM, EXPLORE, IMPROVE, MOVES };

static const Sample samples[] = {
    [BEAM] = {"beam", "frames", "search beam.lua --start start.fm2", "steps"},
    [EXPLORE] = {"explore", "cells", "search explore.lua --start start.fm2", NULL},
    [IMPROVE] = {"improve", "improve", "improve demo.lua demo.fm2 --width 8 --window 150 --passes 2", NULL},
    [MOVES] = {"moves", "moves", "search pool.lua", "shots_tried"},
};

// Puts a sample in the folder "saved", and returns the command that resumes it.
static const char *resuming(const Sample *sample, const char *emulator) {
    if (!file_exists("beam.lua")) {
        assert_says(0, "",
                    "base64 -d " SOURCE_DIR "/tests/search/samples/release-1.base64 >all.tar.xz && "
                    "cmake -E tar xf all.tar.xz");
    }
    assert_says(0, "", "rm -rf saved && cp -r %s-%s saved", sample->kind, emulator);
    return format_text("%s --emulator %s -o out.fm2 --checkpoint saved --resume --threads 1", sample->command,
                       emulator);
}

static void every_kind_goes_on_under_every_timing(void **state) {
    (void)state;
    static const char *const emulators[] = {"fceux", "neshawk", "quicknes"};
    for (size_t n = 0; n < COUNT_OF(emulators) * COUNT_OF(samples); n++) {
        const Sample *sample = &samples[n % COUNT_OF(samples)];
        const char *emulator = emulators[n / COUNT_OF(samples)];
        const Outcome outcome = shell("frameshave %s --checkpoint-every 0.01s", resuming(sample, emulator));
        check_says(outcome, 0, "", __FILE__, __LINE__);
        assert_null(strstr(outcome.err, "afresh"));
        // The old file is not lost, and the new one goes on too.
        assert_says(
            0, "",
            "cmp %s-%s/%s.checkpoint saved/%s.version-1 || cmp %s-%s/%s.checkpoint saved/%s.checkpoint",
            sample->kind, emulator, sample->file, sample->file, sample->kind, emulator, sample->file,
            sample->file);
    }
}

static void the_stored_work_is_not_done_again(void **state) {
    (void)state;
    for (const Sample *sample = samples; sample < samples + COUNT_OF(samples); sample++) {
        if (sample->work) {
            const json_t *resumed = shell_json("frameshave %s --json", resuming(sample, "fceux"));
            const json_t *whole =
                shell_json("frameshave %s -o whole.fm2 --threads 1 --json", sample->command);
            assert_true(json_field(resumed, sample->work) < json_field(whole, sample->work) * 9 / 10);
            assert_int_equal(json_field(resumed, "frames"), json_field(whole, "frames"));
        }
    }
}

static void ranks_resume_it_too(void **state) {
    (void)state;
    mpi_require();
    const json_t *alone = shell_json("frameshave %s --json", resuming(&samples[BEAM], "neshawk"));
    const json_t *ranks = shell_json("mv out.fm2 alone.fm2 && " MPIRUN " -n 3 frameshave-mpi %s --json",
                                     resuming(&samples[BEAM], "neshawk"));
    assert_int_equal(json_field(ranks, "steps"), json_field(alone, "steps"));
    assert_string_equal(shell("grep '^|' out.fm2").out, shell("grep '^|' alone.fm2").out);
}

static void another_problem_is_refused(void **state) {
    (void)state;
    static const struct {
        int sample;
        const char *emulator;
        const char *change; // to the files, by sed
        const char *options;
    } cases[] = {
        {BEAM, "fceux", "", "--rom pool.nes --any-rom"},
        {BEAM, "neshawk", "", "--rom pool.nes --any-rom"},
        {BEAM, "fceux", "s/\"Left\", \"Right\"/\"Right\", \"Left\"/", ""},
        {BEAM, "fceux", "s/gems \\* 1000 + x/y/", ""},
        {BEAM, "fceux", "s/mode == 1/x > 60/", ""},
        {BEAM, "fceux", "30,40{/^|/d}", ""},
        {EXPLORE, "quicknes", "", "--rom pool.nes --any-rom"},
        {EXPLORE, "fceux", "s/x >> 2/x + 1/", ""},
        {EXPLORE, "fceux", "s/mode == 1/gems == 1/", ""},
        {IMPROVE, "fceux", "s/mode == 2/gems == 2/", ""},
        {IMPROVE, "fceux", "", "--from 300"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Sample *sample = &samples[cases[i].sample];
        const char *command = resuming(sample, cases[i].emulator);
        assert_says(2, "is for another ROM", "sed -i '%s' *.lua start.fm2 && frameshave %s %s",
                    cases[i].change, command, cases[i].options);
        assert_says(0, "", "diff -r %s-%s saved && rm beam.lua", sample->kind, cases[i].emulator);
    }
}

// Here every shot ends three frames later than the checkpoint says, as it might under a corrected timing.
static void shots_that_play_differently_are_searched_again(void **state) {
    (void)state;
    const char *command = resuming(&samples[MOVES], "fceux");
    assert_says(0, "now play differently",
                "sed -i 's/{ tap = \"B\" },/{ frames = 3 }, &/' pool.lua && frameshave %s --width 1",
                command);
    shell_json("frameshave search pool.lua -o whole.fm2 --threads 1 --width 1 --json && rm beam.lua");
    assert_string_equal(shell("grep '^|' out.fm2").out, shell("grep '^|' whole.fm2").out);
}

// A folder is in the way of the copy that each save makes first.
static void moves_go_on_when_the_checkpoint_cannot_be_saved(void **state) {
    (void)state;
    assert_says(0, "a checkpoint was not saved",
                "mkdir saved/moves.version-1 && frameshave %s --width 2 --checkpoint-every 0.001s",
                resuming(&samples[MOVES], "fceux"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_goes_on_under_every_timing),
        cmocka_unit_test(the_stored_work_is_not_done_again),
        cmocka_unit_test(ranks_resume_it_too),
        cmocka_unit_test(another_problem_is_refused),
        cmocka_unit_test(shots_that_play_differently_are_searched_again),
        cmocka_unit_test(moves_go_on_when_the_checkpoint_cannot_be_saved),
    };
    return RUN_TESTS(tests);
}
