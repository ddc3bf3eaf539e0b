// `cut`, `splice`, `press`, `inputs`, `compare` and `search --from`.
#include <stdlib.h>

#include "base/file.h"
#include "base/random.h"
#include "movie/diff.h"
#include "movie/fixtures.h"
#include "movie/input_text.h"

static const char *pressed_in(const char *path) {
    return shell("frameshave inputs %s --for press", path).out;
}

static void write_project(void) {
    static const char log[] =
        NES_LOG_KEY "|..|U.......|\n|..|.D......|\n|..|..L.....|\n|..|...R....|\n|..|.......A|\n";
    write_zip("a.tasproj", "Header.txt", "Core NesHawk", "Input Log.txt", log, "Markers.txt",
              "1\tdown\n3\tright", "Subtitles.txt", "subtitle 9 0 0 60 FFFFFFFF credits",
              "Branches\\Header.json", "{}");
}

static void cut_moves_the_notes_and_keeps_the_branches(void **state) {
    (void)state;
    write_project();
    assert_stderr(0, "left out with the frames from 1 on: 1",
                  "frameshave cut a.tasproj --from 1 --to 2 -o b.tasproj");
    assert_string_equal(pressed_in("b.tasproj"), "Up, Right, A\n");
    assert_contains(shell("frameshave info b.tasproj").out,
                    "subtitles: frame 7: credits\nmarkers: frame 1: right\nbranches: 1\n");
    assert_stderr(0, "frames from 4 on: 1", "frameshave cut a.tasproj --from 2 --to 3 --keep -o c.tasproj");
    assert_string_equal(pressed_in("c.tasproj"), "Left, Right\n");
    assert_string_equal(zip_member("c.tasproj", "Markers.txt"), "0\tPower on\r\n1\tright\r\n");
}

static void splice_brings_the_parts_notes(void **state) {
    (void)state;
    write_project();
    assert_string_equal(shell("frameshave splice a.tasproj a.tasproj --at 1 --from 3 -o d.tasproj").err, "");
    assert_string_equal(pressed_in("d.tasproj"), "Up, Right, A, Down, Left, Right, A\n");
    assert_string_equal(zip_member("d.tasproj", "Markers.txt"),
                        "0\tPower on\r\n1\tright\r\n3\tdown\r\n5\tright\r\n");
    assert_string_equal(shell("frameshave press a.tasproj B --at 1 --replace 2 -o e.tasproj").err, "");
    assert_string_equal(pressed_in("e.tasproj"), "Up, B, Right, A\n");
    assert_string_equal(zip_member("e.tasproj", "Markers.txt"), "0\tPower on\r\n1\tdown\r\n2\tright\r\n");
    assert_int_equal(shell("frameshave press a.tasproj B --at 2 --replace rest -o f.bk2").status, 0);
    assert_string_equal(pressed_in("f.bk2"), "Up, Down, B\n");
}

static void other_systems_go_by_the_buttons_names(void **state) {
    (void)state;
    write_zip("x.bk2", "Header.txt", "Platform SNES", "Input Log.txt", "LogKey:#P1 X|P1 Y|\n|X.|\n");
    write_zip("y.bk2", "Header.txt", "Platform SNES", "Input Log.txt", "LogKey:#P1 X|P1 Y|\n|.Y|\n|XY|\n");
    assert_int_equal(shell("frameshave splice x.bk2 y.bk2 -o xy.bk2").status, 0);
    assert_int_equal(shell("frameshave press xy.bk2 '2 x, 2 x x, 2 x+y' -o more.bk2").status, 0);
    assert_string_equal(pressed_in("more.bk2"), "X, Y, X+Y, 4 x X, 2 x X+Y\n");
    write_project();
    assert_stderr(2, "is a SNES movie", "frameshave splice a.tasproj x.bk2 -o no.bk2");
}

static void edits_lose_nothing(void **state) {
    (void)state;
    write_project();
    write_text("zap.fm2", "version 3\nport0 1\nport1 2\n|0|........|1 2 1 0 0||\n");
    write_bytes("a.r08", "\0\0", 2);
    static const char *const cases[][2] = {
        {"cut a.tasproj -o no.bk2", "say which frames"},
        {"cut a.tasproj --from 5 -o no.bk2", "has frames 0 to 4"},
        {"cut a.tasproj --from 2 --to 1 -o no.bk2", "--to"},
        {"cut a.tasproj --from 1 -o no.fm2", "neshawk timing"},
        {"cut a.tasproj --from 1 -o a.tasproj", "a.tasproj"},
        {"cut zap.fm2 --from 0 -o no.fm2", "leaves out the Zapper"},
        {"cut a.r08 --from 0 -o no.bk2", "only with --rom"},
        {"splice a.tasproj a.r08 -o no.bk2", "`convert` it"},
        {"press a.tasproj A --at 6 -o no.bk2", "--at"},
        {"press a.tasproj A --replace 1 -o no.bk2", "--at"},
        {"press a.tasproj 'P2 A' -o no.bk2", "cannot hold"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_stderr(2, cases[i][1], format_text("frameshave %s", cases[i][0]));
    }
    assert_false(file_exists("no.bk2") || file_exists("no.fm2"));
    assert_int_equal(shell("frameshave press A -o one.fm2 && frameshave press B -o one.fm2 && "
                           "frameshave convert a.tasproj one.fm2 && frameshave convert a.tasproj one.fm2")
                         .status,
                     0);
    assert_string_equal(pressed_in("one.old.fm2"), "A\n");
    assert_string_equal(pressed_in("one.old-2.fm2"), "B\n");
    assert_false(file_exists("one.old-3.fm2"));
}

static void reads_inputs_as_people_type_them(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"Start, 30 x Right", "Start, 30 x Right"},
        {"\xEF\xBB\xBF start ;30x right + b\r\n\r\n2*nothing,", "Start, 30 x B+Right, 2 x wait"},
        {"$10 \xC3\x97 P1 A, 0x2 p2 a, 1 Reset", "16 x A, 2 x P2 A, Reset"},
        {"2 x (A, 2(B, -)), Up", "A, B, wait, B, wait, A, B, wait, B, wait, Up"},
        {"Right x 3", "no button 'Right x 3'"},
        {"30", "no button ''"},
        {"A+", "no button ''"},
        {"0 x A", "out of range"},
        {"A (B)", "only a count"},
        {"(A", "not closed"},
        {"A)", "has no ("},
        {" , ", "no inputs"},
        {"4000 x (4000 x A)", "longer than the limit"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Movie movie;
        movie_init(&movie);
        Error error;
        Buffer text = {0};
        if (input_text_read(&movie, span_of(cases[i][0]), &error)) {
            input_text_write(&movie, movie.inputs, movie.frames, &text);
            assert_string_equal(buffer_text(&text), cases[i][1]);
        } else {
            assert_contains(error.text, cases[i][1]);
        }
        buffer_free(&text);
        movie_free(&movie);
    }
}

static void prints_what_the_editors_paste(void **state) {
    (void)state;
    assert_int_equal(shell("frameshave press 'Up, Start+Select, wait, P2 B+Reset' -o p.fm2").status, 0);
    const Outcome fceux = shell("frameshave inputs p.fm2 --from 1");
    assert_string_equal(fceux.out, "TAS 3\nST\n\n|B\n");
    assert_contains(fceux.err, "does not paste Reset");
    assert_string_equal(shell("frameshave inputs p.fm2 --from 1 --for tastudio | tee clip.txt").out,
                        "|..|....Ss..|........|\n|..|........|........|\n|.r|........|......B.|\n");
    assert_string_equal(shell("frameshave splice p.fm2 clip.txt --at 1 --replace rest -o q.fm2").err, "");
    assert_contains(shell("frameshave compare p.fm2 q.fm2").out, "Their inputs are the same.");
}

static void compare_says_which_is_ahead(void **state) {
    (void)state;
    assert_int_equal(
        shell("frameshave press 'Start, 9 x Right, A, B, Up, Down, 5 x wait, A' -o slow.fm2 && "
              "frameshave press 'Start, 6 x Right, A, B, Up, Down, 2 x wait, Left, A' -o fast.fm2")
            .status,
        0);
    assert_string_equal(
        shell("frameshave compare slow.fm2 fast.fm2").out,
        "A: slow.fm2, 20 frames to the last input\nB: fast.fm2, 15 frames to the last input\n\n"
        "  A  7-9: 3 x Right\n  B  nothing, before frame 7\n  then B is 3 ahead\n\n"
        "  A  16-18: 3 x wait\n  B  13-13: Left\n  then B is 5 ahead\n");
    const json_t *changes =
        json_object_get(shell_json("frameshave compare fast.fm2 slow.fm2 --json"), "changes");
    assert_int_equal(json_field(json_array_get(changes, 1), "lead"), -5);
}

static Movie random_movie(Random *random, size_t frames) {
    Movie movie;
    movie_init(&movie);
    Error error;
    for (Input input = 0; movie.frames < frames;) {
        input = random_below(random, 2) ? input : random_below(random, 4);
        assert_ok(movie_append(&movie, &input, 1, &error), error);
    }
    return movie;
}

// The changes turn one movie into the other, and are not much larger than the edits that were made.
static void a_diff_finds_random_edits(void **state) {
    (void)state;
    Random random = {3};
    for (size_t round = 0; round < 200; round++) {
        Movie a = random_movie(&random, round < 20 ? round : 3000);
        Movie part = random_movie(&random, 300);
        Movie b;
        Error error;
        assert_ok(movie_copy(&b, &a, a.frames, &error), error);
        size_t edited = 0;
        for (size_t edit = 0; edit < round % 4; edit++) {
            const size_t at = random_below(&random, (uint32_t)b.frames + 1);
            const size_t removed = random_below(&random, 300);
            const FrameRange replaced = {at, removed < b.frames - at ? removed : b.frames - at};
            const FrameRange taken = {edit * 100, random_below(&random, 100)};
            assert_ok(movie_splice(&b, replaced, &part, taken, &b.warnings, &error), error);
            edited += replaced.count + taken.count;
        }
        MovieDiff diff = {0};
        assert_ok(movie_diff(&a, &b, &diff, &error), error);
        size_t changed = 0;
        for (size_t i = diff.count; i-- > 0;) {
            assert_ok(movie_splice(&a, diff.changes[i].a, &b, diff.changes[i].b, &a.warnings, &error), error);
            changed += diff.changes[i].a.count + diff.changes[i].b.count;
        }
        check_inputs(&a, b.inputs, b.frames);
        assert_in_range(changed, 0, edited + 50 * (round % 4));
        free(diff.changes);
        movie_free(&a);
        movie_free(&b);
        movie_free(&part);
    }
}

static void search_goes_on_from_a_frame(void **state) {
    (void)state;
    write_game("game.nes", "");
    write_text("a.lua",
               "return { rom = 'game.nes', inputs = { '', 'A' }, goal = 'u8[$10] == $80', width = 4 }");
    assert_int_equal(shell("frameshave press '20 x Up, 20 x Down' --rom game.nes -o long.fm2").status, 0);
    assert_int_equal(shell("frameshave search a.lua --start long.fm2 --from 25 -o tail.fm3").status, 0);
    assert_string_equal(pressed_in("tail.fm3"), "20 x Up, 5 x Down, A\n");
    assert_stderr(2, "has only 40 frames", "frameshave search a.lua --start long.fm2 --from 41 -o no.fm2");
    assert_stderr(2, "name one with --start", "frameshave search a.lua --from 1 -o no.fm2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cut_moves_the_notes_and_keeps_the_branches),
        cmocka_unit_test(splice_brings_the_parts_notes),
        cmocka_unit_test(other_systems_go_by_the_buttons_names),
        cmocka_unit_test(edits_lose_nothing),
        cmocka_unit_test(reads_inputs_as_people_type_them),
        cmocka_unit_test(prints_what_the_editors_paste),
        cmocka_unit_test(compare_says_which_is_ahead),
        cmocka_unit_test(a_diff_finds_random_edits),
        cmocka_unit_test(search_goes_on_from_a_frame),
    };
    return RUN_TESTS(tests);
}
