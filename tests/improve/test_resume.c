// The result of `improve` owes nothing to threads, lanes or interruptions.
#include <stdatomic.h>

#include "search/improve/improve.h"
#include "search/task.h"
#include "support/expect.h"

#define IMPROVE "frameshave improve demo.lua demo.fm2 --width 20 --window 150 --passes 2"

static atomic_int patience;

static bool runs_out_of_patience(void) {
    return atomic_fetch_sub(&patience, 1) <= 0;
}

// The demo game's movie, as a request.
typedef struct {
    Profile *profile;
    Game *game;
    Workspace workspace;
    SearchTask task;
    ImproveRequest request;
} Demo;

static void demo_open(Demo *demo) {
    Error error;
    assert_says(0, "demo.lua", "frameshave demo --files .");
    demo->profile = profile_load("demo.lua", NULL, &error);
    assert_ok(demo->profile, error);
    demo->game = game_open(&(GameRequest){.rom = "demo.nes", .movie = "demo.fm2"}, &error);
    assert_ok(demo->game, error);
    demo->request = (ImproveRequest){.problem = &demo->task.problem,
                                     .inputs = demo->game->movie.inputs,
                                     .frames = (uint32_t)demo->game->movie.frames,
                                     .window = 150,
                                     .passes = 2};
    demo->game->movie.frames = 0;
    assert_ok(workspace_open(&demo->workspace, demo->game, &(SearchOptions){0}, &error), error);
    assert_ok(task_open(&demo->task, demo->profile, &demo->workspace, &error), error);
    demo->task.problem.width = 20;
}

static void demo_close(Demo *demo) {
    task_close(&demo->task);
    workspace_close(&demo->workspace);
    profile_free(demo->profile);
}

static void interruptions_change_nothing(void **state) {
    (void)state;
    Error error;
    Demo demo;
    ImproveResult straight;
    ImproveResult resumed = {0};
    demo_open(&demo);
    assert_ok(improve_run(&demo.request, &(SearchOptions){.threads = 2}, &straight, &error), error);
    assert_true(straight.search.route.frames < straight.old_frames);
    SearchOptions options = {
        .threads = 1, .checkpoint = "saved", .resume = true, .interrupted = runs_out_of_patience};
    int runs = 0;
    do {
        improve_result_free(&resumed);
        options.lanes = runs % 2 ? 16 : 32;
        patience = 400 + 100 * runs++;
        assert_ok(improve_run(&demo.request, &options, &resumed, &error), error);
        assert_true(resumed.search.route.frames <= resumed.old_frames);
    } while (resumed.search.end == SEARCH_INTERRUPTED);
    assert_true(runs > 3);
    assert_int_equal(resumed.frames, straight.frames);
    assert_memory_equal(resumed.inputs, straight.inputs, straight.frames * sizeof(Input));
    improve_result_free(&straight);
    improve_result_free(&resumed);
    demo_close(&demo);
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

// It was written after one pass over the demo.
static void a_version_1_checkpoint_still_opens(void **state) {
    (void)state;
    Error error;
    Demo demo;
    ImproveResult result;
    demo_open(&demo);
    demo.task.problem.fingerprint = 1;
    assert_says(0, "",
                "mkdir v1 && base64 -d " SOURCE_DIR "/tests/improve/version-1.base64 >v1/improve.checkpoint");
    const SearchOptions options = {.checkpoint = "v1", .resume = true, .interrupted = runs_out_of_patience};
    patience = 0;
    assert_ok(improve_run(&demo.request, &options, &result, &error), error);
    assert_int_equal(result.passes, 1);
    assert_int_equal(result.search.route.frames, 555);
    improve_result_free(&result);
    demo_close(&demo);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interruptions_change_nothing),
        cmocka_unit_test(a_checkpoint_is_for_one_job),
        cmocka_unit_test(a_version_1_checkpoint_still_opens),
    };
    return RUN_TESTS(tests);
}
