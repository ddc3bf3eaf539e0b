// The editors' projects, .tasproj and .fm3: markers, branches, and files that are cut short.
#include <string.h>
#include <zlib.h>

#include "movie/edit.h"
#include "movie/fixtures.h"
#include "movie/formats/formats.h"

#define OLD_KEY "LogKey:#Reset|Power|#P1 Up|P1 Down|P1 Left|P1 Right|P1 Start|P1 Select|P1 B|P1 A|"

static void write_project(void) {
    static const char log[] = OLD_KEY "\n|..|.......A|\n|r.|........|\n|..|........|\n";
    write_zip("a.tasproj", "BizState 1.0", "2", "Header.txt", "Core NesHawk", "Input Log.txt", log,
              "Markers.txt", "0\tPower on\r\n1\tjump\r\n2\t\r\n\r\n", "Branches\\Header.json",
              "{\"Frame\":1}", "Branches\\Markers.txt", "1\tits own", "Branches\\CoreData.bin", "state",
              "GreenZone", "states");
}

static void a_tasproj_keeps_markers_and_branches(void **state) {
    (void)state;
    write_project();
    assert_string_equal(shell("frameshave convert a.tasproj b.tasproj").err, "");
    assert_contains(zip_member("b.tasproj", "Header.txt"), "MovieVersion BizHawk v2.0 Tasproj v1.1\r\n");
    assert_string_equal(zip_member("b.tasproj", "Markers.txt"), "0\tPower on\r\n1\tjump\r\n2\t\r\n");
    assert_string_equal(zip_member("b.tasproj", "Branches\\CoreData.bin"), "state");
    assert_string_equal(zip_member("b.tasproj", "BizState 1.0"), "2");
    assert_contains(zip_member("b.tasproj", "Input Log.txt"), OLD_KEY);
    assert_null(zip_member("b.tasproj", "GreenZone"));
    assert_contains(shell("frameshave info b.tasproj").out,
                    "markers: frame 1: jump\nmarkers: frame 2: \nbranches: 1\n");
}

static void a_file_that_cannot_hold_them_says_so(void **state) {
    (void)state;
    write_project();
    const Outcome outcome = shell("frameshave convert a.tasproj b.bk2");
    assert_contains(outcome.err, "cannot hold the project's markers");
    assert_contains(outcome.err, "cannot hold the project's branches");
    assert_null(zip_member("b.bk2", "Branches\\CoreData.bin"));
    assert_stderr(0, "cannot hold the project's branches", "frameshave convert a.tasproj b.fm3");
    assert_contains(shell("frameshave info b.fm3").out, "markers: frame 1: jump\n");
    write_game("game.nes", "");
    assert_stderr(0, "cannot hold the project's branches",
                  "frameshave resync game.nes a.tasproj --to quicknes -o b.tasproj");
}

static size_t to_frame(const void *context, size_t frame) {
    return frame == 0 ? 0 : *(const size_t *)context;
}

static void markers_that_meet_are_joined(void **state) {
    (void)state;
    write_zip("a.tasproj", "Header.txt", "", "Input Log.txt", "", "Markers.txt",
              "5\tone\n9\ttwo\n0\tmy start", "Subtitles.txt", "subtitle 7 1 2 60 FF00FF00 Hi");
    Movie movie = movie_from("a.tasproj");
    Error error;
    assert_ok(movie_move_notes(&movie, to_frame, &(size_t){3}, &error) &&
                  movie_write(&movie, "b.tasproj", NULL, NULL, &movie.warnings, &error),
              error);
    assert_string_equal(zip_member("b.tasproj", "Markers.txt"), "0\tmy start\r\n3\tone; two\r\n");
    assert_string_equal(zip_member("b.tasproj", "Subtitles.txt"), "subtitle 3 1 2 60 FF00FF00 Hi\r\n");
    movie_free(&movie);
}

static void a_cut_project_gives_what_is_left(void **state) {
    (void)state;
    write_random_fm2("in.fm2", "", 2000);
    assert_int_equal(shell("frameshave convert in.fm2 whole.tasproj").status, 0);
    Movie whole = movie_from("whole.tasproj");
    const Buffer zip = read_bytes("whole.tasproj");
    size_t most = 0;
    size_t partial = 0;
    for (size_t size = 0; size < zip.size; size += 37) {
        Movie movie;
        Error error;
        if (movie_parse(&movie, whole.format, "cut.tasproj", zip.data, size, &error)) {
            assert_contains(buffer_text(&movie.warnings), "cut short");
            assert_true(movie.frames >= most);
            check_inputs(&movie, whole.inputs, movie.frames);
            most = movie.frames;
            partial = most < whole.frames ? size : partial;
            movie_free(&movie);
        }
    }
    assert_int_equal(most, whole.frames);
    write_bytes("cut.bk2", zip.data, partial);
    assert_unreadable("cut.bk2", "cut short inside Input Log.txt");
    movie_free(&whole);
}

static void a_large_greenzone_is_no_obstacle(void **state) {
    (void)state;
    write_project();
    const Outcome outcome = shell("truncate -s 1G a.tasproj && frameshave info a.tasproj");
    assert_string_equal(outcome.err, "");
    assert_contains(outcome.out, "frames: 3\n");
}

static void append_packed(Buffer *out, const void *bytes, size_t size) {
    uint8_t packed[64];
    uLongf length = sizeof packed;
    assert_int_equal(compress(packed, &length, bytes, size), Z_OK);
    append_word(out, length);
    buffer_append(out, packed, length);
}

// Three frames, with a marker on the last.
static void append_markers(Buffer *out) {
    append_word(out, 3);
    append_packed(out, (const uint8_t[12]){[8] = 1}, 12);
    buffer_append(out, "\2\0\0\0\11\0\0\0Power on\0\5\0\0\0door", 26);
}

// Laid out as TAS Editor saves it, with a bookmark in slot 1.
static Buffer fm3_with_a_bookmark(size_t *bookmarks_at) {
    static const uint8_t zeros[473] = {0};
    Buffer out = {0};
    buffer_append_text(&out, FM2_HEAD "binary 1\nlength 3\n|");
    buffer_append(&out, "\0\1\0\n\0\0\3\0\0\0\3\0\0\0\6\0\0\0", 18);
    const size_t offsets = out.size;
    buffer_append(&out, zeros, 24);
    out.data[offsets] = (uint8_t)out.size;
    buffer_append(&out, "MARKERS", 8);
    append_markers(&out);
    *bookmarks_at = out.data[offsets + 4] = (uint8_t)out.size;
    buffer_append(&out, "BOOKMARKS\0\0\1", 12);
    buffer_append(&out, zeros, 24);
    buffer_append(&out, "\01012:00:00\3\0\0\0\0", 14);
    append_packed(&out, zeros, 3);
    append_packed(&out, zeros, 3);
    buffer_append(&out, zeros, 5);
    append_markers(&out);
    buffer_append(&out, "\5\0\0\0state\4\0\0\0shot", 17);
    buffer_append(&out, zeros, 8);
    buffer_append(&out, zeros, sizeof zeros);
    return out;
}

static void an_fm3_keeps_markers_and_bookmarks(void **state) {
    (void)state;
    size_t bookmarks_at = 0;
    Buffer in = fm3_with_a_bookmark(&bookmarks_at);
    write_bytes("a.fm3", in.data, in.size);
    const Outcome outcome = shell("frameshave convert a.fm3 c.fm3 && frameshave info c.fm3");
    assert_string_equal(outcome.err, "");
    assert_contains(outcome.out, "markers: frame 2: door\nbranches: 1\n");
    const Buffer out = read_bytes("c.fm3");
    const size_t kept = in.size - bookmarks_at;
    assert_memory_equal(out.data + out.size - kept, in.data + bookmarks_at, kept - 473);
    write_bytes("cut.fm3", in.data, in.size - 500);
    assert_stderr(0, "its inputs are whole", "frameshave convert cut.fm3 b.fm3");
    buffer_free(&in);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tasproj_keeps_markers_and_branches),
        cmocka_unit_test(a_file_that_cannot_hold_them_says_so),
        cmocka_unit_test(markers_that_meet_are_joined),
        cmocka_unit_test(a_cut_project_gives_what_is_left),
        cmocka_unit_test(a_large_greenzone_is_no_obstacle),
        cmocka_unit_test(an_fm3_keeps_markers_and_bookmarks),
    };
    return RUN_TESTS(tests);
}
