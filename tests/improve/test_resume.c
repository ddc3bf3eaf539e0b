// The result of `improve` owes nothing to threads, lanes or interruptions.
#include <stdatomic.h>

#include "search/improve/improve.h"
#include "support/expect.h"
#include "support/mpi.h"

#define IMPROVE "frameshave improve demo.lua demo.fm2 --width 20 --window 150 --passes 2"

static atomic_int patience;

static bool runs_out_of_patience(void) {
    return atomic_fetch_sub(&patience, 1) <= 0;
}

typedef struct {
    SearchJob job;
    ImproveResult result;
} Run;

// Improves the demo game's movie. `profile` may be NULL.
static void run_open(Run *run, const char *profile, SearchOptions options) {
    Error error;
    const JobRequest request = {.profile = profile,
                                .game = {.rom = "demo.nes", .output = "new.fm2"},
                                .whole = "demo.fm2",
                                .width = 20,
                                .options = options};
    assert_ok(job_open(&run->job, &request, &error), error);
    assert_ok(improve_run(&run->job, &(ImproveSettings){.to = INT32_MAX, .window = 150, .passes = 2},
                          &run->result, &error),
              error);
    assert_true(run->job.result.route.frames <= run->result.old_frames);
}

static void run_close(Run *run) {
    improve_result_free(&run->result);
    job_close(&run->job);
}

static void assert_resumes(const char *profile, const char *folder) {
    Run straight;
    Run resumed;
    assert_says(0, "demo.lua", "frameshave demo --files .");
    run_open(&straight, profile, (SearchOptions){.threads = 2});
    assert_true(straight.job.result.route.frames < straight.result.old_frames);
    SearchOptions options = {
        .threads = 1, .checkpoint = folder, .resume = true, .interrupted = runs_out_of_patience};
    int runs = 0;
    for (;; run_close(&resumed)) {
        options.lanes = runs % 2 ? 16 : 32;
        patience = 600 + 100 * runs++;
        run_open(&resumed, profile, options);
        if (resumed.job.result.end != SEARCH_INTERRUPTED) {
            break;
        }
    }
    assert_true(runs > 2);
    assert_int_equal(resumed.result.frames, straight.result.frames);
    assert_memory_equal(resumed.result.inputs, straight.result.inputs,
                        straight.result.frames * sizeof(Input));
    run_close(&straight);
    run_close(&resumed);
}

static void interruptions_change_nothing(void **state) {
    (void)state;
    assert_resumes("demo.lua", "with-goal");
}

static void nor_do_they_without_a_profile(void **state) {
    (void)state;
    assert_resumes(NULL, "whole");
}

static void a_checkpoint_is_for_one_job(void **state) {
    (void)state;
    assert_says(0, "demo.lua", "frameshave demo --files .");
    assert_says(0, "down from 667", IMPROVE " -o first.fm2 --checkpoint kept");
    const Buffer saved = read_bytes("kept/improve.checkpoint");
    assert_says(2, "add --resume", IMPROVE " -o again.fm2 --checkpoint kept");
    assert_says(2, "kept/improve.checkpoint", IMPROVE " -o again.fm2 --checkpoint kept --resume --from 9");
    assert_memory_equal(read_bytes("kept/improve.checkpoint").data, saved.data, saved.size);
    assert_says(0, "", IMPROVE " -o again.fm2 --checkpoint kept --resume && cmp first.fm2 again.fm2");
    write_bytes("kept/improve.checkpoint", saved.data, saved.size - 1);
    assert_says(2, "damaged", IMPROVE " -o again.fm2 --checkpoint kept --resume");
}

static void ranks_go_on_from_a_checkpoint(void **state) {
    (void)state;
    mpi_require();
    assert_says(0, "demo.lua", "frameshave demo --files .");
    Run run;
    patience = 600;
    run_open(&run, NULL,
             (SearchOptions){.threads = 1, .checkpoint = "shared", .interrupted = runs_out_of_patience});
    assert_int_equal(run.job.result.end, SEARCH_INTERRUPTED);
    run_close(&run);
    const char *job = "improve demo.nes demo.fm2 --width 20 --window 150 --passes 2 --threads 1";
    assert_says(0, "down from", "frameshave %s -o alone.fm2", job);
    assert_says(0, "down from", MPIRUN " -n 2 frameshave-mpi %s -o ranks.fm2 --checkpoint shared --resume",
                job);
    assert_says(0, "down from", "frameshave %s -o after.fm2 --checkpoint shared --resume", job);
    assert_says(0, "", "cmp alone.fm2 ranks.fm2 && cmp alone.fm2 after.fm2");
}

// It was written after one pass over the demo.
static void a_version_1_checkpoint_still_opens(void **state) {
    (void)state;
    assert_says(0, "demo.lua", "frameshave demo --files .");
    assert_says(0, "",
                "mkdir v1 && base64 -d " SOURCE_DIR "/tests/improve/version-1.base64 >v1/improve.checkpoint");
    const json_t *result = shell_json(IMPROVE " --passes 1 -o new.fm2 --checkpoint v1 --resume --json");
    assert_int_equal(json_field(result, "passes"), 1);
    assert_int_equal(json_field(result, "after"), 555);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interruptions_change_nothing),       cmocka_unit_test(nor_do_they_without_a_profile),
        cmocka_unit_test(a_checkpoint_is_for_one_job),        cmocka_unit_test(ranks_go_on_from_a_checkpoint),
        cmocka_unit_test(a_version_1_checkpoint_still_opens),
    };
    return RUN_TESTS(tests);
}
