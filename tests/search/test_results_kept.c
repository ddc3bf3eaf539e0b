// No search destroys an earlier result, or loses its own.
#include <string.h>

#include "base/file.h"
#include "search/job.h"
#include "search/profiles.h"
#include "support/expect.h"

static int files_like(const char *pattern) {
    int count = 0;
    for (const char *at = shell("ls %s", pattern).out; *at; at++) {
        count += *at == '\n';
    }
    return count;
}

static void the_library_does_the_whole_job(void **state) {
    (void)state;
    write_profile("near", "goal = 'x > 60', score = 'x'");
    Error error;
    SearchJob job;
    const JobRequest request = {.profile = "near.lua", .game.output = "library.fm2"};
    assert_ok(job_open(&job, &request, &error) && job_search(&job, &error) && job_write(&job, &error), error);
    assert_int_equal(json_field(shell_json("frameshave search near.lua -o command.fm2 --json"), "frames"),
                     job.result.route.frames);
    assert_same_inputs("library.fm2", "command.fm2");
    job_close(&job);
}

static void a_route_so_far_gives_way_to_the_whole(void **state) {
    (void)state;
    write_profile("near", "goal = 'x > 60', score = 'x'");
    for (int present = 0; present < 2; present++) {
        shell("rm -f h.*; %s", present ? "echo mine >h.sol" : "");
        Error error;
        SearchJob job;
        assert_ok(job_open(&job, &(JobRequest){.profile = "near.lua", .game.output = "h.sol"}, &error),
                  error);
        for (uint32_t frames = 30; frames < 33; frames++) {
            SearchProblem problem = job.task.problem;
            problem.max_frames = frames;
            SearchResult part;
            assert_ok(search_run(&problem, &job.options, &part, &error) && job_save(&job, &part, &error),
                      error);
            search_result_free(&part);
            assert_string_equal(shell("echo h.*").out, present ? "h.sol h.unfinished.sol\n" : "h.sol\n");
        }
        assert_ok(job_search(&job, &error) && job_write(&job, &error), error);
        assert_string_equal(shell("echo h.*").out, present ? "h.old.sol h.sol\n" : "h.sol\n");
        job_close(&job);
    }
}

static void an_unfinished_route_goes_beside_the_file(void **state) {
    (void)state;
    write_profile("short", "max_frames = 9");
    write_text("a.fm2", "precious");
    assert_says(1, "a.unfinished.fm2", "frameshave search short.lua -o a.fm2 --keep-best");
    assert_says(1, "a.unfinished-2.fm2", "frameshave search short.lua -o a.fm2 --keep-best");
    assert_string_equal(shell("cat a.fm2").out, "precious");
    write_text("a.html", "precious");
    assert_says(1, "a.unfinished.html", "frameshave search short.lua -o a.fm2 --report a.html");
    assert_string_equal(shell("cat a.html").out, "precious");

    // Where no file is, it takes the name, and gives way to the finished route.
    assert_says(1, "wrote b.fm2", "frameshave search short.lua -o b.fm2 --keep-best");
    write_profile("long", "");
    assert_says(0, "wrote b.fm2", "frameshave search long.lua -o b.fm2");
    assert_int_equal(files_like("b.*"), 1);
}

static void a_movie_is_kept_unless_the_new_one_is_as_good(void **state) {
    (void)state;
    static const char *const kinds[] = {"fm2", "bk2"};
    write_profile("door", "goal = 'gems == 2', score = 'gems'");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *search = format_text("frameshave search door.lua --json -o c.%s --width", kinds[i]);
        const int64_t poor = json_field(shell_json("%s 100", search), "frames");
        assert_true(json_field(shell_json("%s 1000", search), "frames") < poor);
        shell_json("%s 1000", search);
        assert_int_equal(files_like(format_text("c.*%s", kinds[i])), 1);
        shell("cp c.%s good", kinds[i]);
        assert_says(0, format_text("kept as c.old.%s", kinds[i]), "%s 100", search);
        assert_int_equal(shell("cmp good c.old.%s", kinds[i]).status, 0);
    }
}

static void a_shorter_route_does_not_outdo_another_goal_or_an_edit(void **state) {
    (void)state;
    static const char *const changes[] = {
        "sed -i s/gems.==.1/x\\ \\>\\ 60/ gem.lua",
        "echo '|0|.......A|........||' >>d.fm2",
        "sed -i '2i subtitle 5 mine' d.fm2",
        "echo 'not a movie' >d.fm2",
    };
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        write_profile("gem", "");
        assert_says(0, "", "rm -f d.*; frameshave search gem.lua -o d.fm2 --width 4 && %s", changes[i]);
        assert_says(0, "", "cp d.fm2 before; frameshave search gem.lua -o d.fm2 && cmp before d.old.fm2");
    }
}

static void what_cannot_be_written_is_found_at_the_start(void **state) {
    (void)state;
    write_profile("endless", "goal = false, score = 'x', state = false, max_frames = 1000000");
    assert_says(2, "read-only", "echo mine >e.fm2; chmod a-w e.fm2; frameshave search endless.lua -o e.fm2");
    assert_string_equal(shell("cat e.fm2").out, "mine\n");
    assert_says(2, "/proc/self", "frameshave search endless.lua -o f.fm2 --checkpoint /proc/self");
}

static void a_failed_checkpoint_does_not_cost_the_route(void **state) {
    (void)state;
    static const char *const strategies[] = {"width = 3000", "strategy = 'explore', position = false",
                                             "strategy = 'auto'"};
    for (size_t i = 0; i < COUNT_OF(strategies); i++) {
        write_profile("saving", strategies[i]);
        assert_says(
            0, "a checkpoint was not saved",
            "trap '' XFSZ; ulimit -f 8; frameshave search saving.lua -o g%zu.fm2 --checkpoint saved%zu "
            "--checkpoint-every 0.001s",
            i, i);
        assert_true(file_exists(format_text("g%zu.fm2", i)));
    }
}

static void a_long_start_keeps_the_limits_or_is_refused(void **state) {
    (void)state;
    write_profile("later", "goal = false, score = 'x', max_frames = 2");
    assert_says(0, "", "{ grep -v '^|' demo.fm2; yes '|0|........|||' | head -n 650000; } >long.fm2");
    assert_says(2, "650000 frames needs --memory 62M",
                "frameshave search later.lua --start long.fm2 -o i.fm2 --memory 20M");
    assert_false(file_exists("i.fm2"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_does_the_whole_job),
        cmocka_unit_test(a_route_so_far_gives_way_to_the_whole),
        cmocka_unit_test(an_unfinished_route_goes_beside_the_file),
        cmocka_unit_test(a_movie_is_kept_unless_the_new_one_is_as_good),
        cmocka_unit_test(a_shorter_route_does_not_outdo_another_goal_or_an_edit),
        cmocka_unit_test(what_cannot_be_written_is_found_at_the_start),
        cmocka_unit_test(a_long_start_keeps_the_limits_or_is_refused),
        cmocka_unit_test(a_failed_checkpoint_does_not_cost_the_route),
    };
    return RUN_TESTS(tests);
}
