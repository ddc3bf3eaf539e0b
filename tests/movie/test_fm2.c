// FCEUX's formats: .fm2 and .fcm.
#include <string.h>

#include "base/encoding.h"
#include "machine/nes/buttons.h"
#include "movie/fixtures.h"
#include "support/vectors.h"

static void reads_columns_by_position(void **state) {
    (void)state;
    Movie movie = movie_of_text("a.fm2", "version 3\nport0 1\nport1 1\n"
                                         "|0|....T...|.....S..||\n"
                                         "|1|xx     x|........||\n"
                                         "|03|..DU..B.|RL......||\n");
    assert_inputs(movie, PAD_START | PAD_SELECT << 16, INPUT_RESET | PAD_RIGHT | PAD_LEFT | PAD_A,
                  INPUT_RESET | INPUT_POWER | PAD_DOWN | PAD_UP | PAD_B | (PAD_RIGHT | PAD_LEFT) << 16);
    movie_free(&movie);
    movie = movie_of_text(
        "a.fm2", "version 3\nfourscore 1\nport0 0\nport1 2\n|0|.......A|......B.|.....S..|....T...||");
    assert_inputs(movie, PAD_A | PAD_B << 16 | PAD_SELECT << 8 | PAD_START << 24);
    assert_true(movie.setup.four_score && !movie.setup.unplugged[0] && !movie.obstacle.text[0]);
    movie_free(&movie);
}

static void reads_text_as_people_save_it(void **state) {
    (void)state;
    static const char *const texts[] = {
        "\xEF\xBB\xBFversion 3\r\nport0 1\r\nport1 0\r\n\r\n|0|.......A|||\r\n|0|......B.|||\r\n\r\n",
        "version 3\rport0 1\rport1 0\r|0|.......A|||\r|0|......B.|||",
        "comment first\nVERSION\t3 \n  |0|.......a|||  \n|0|......b.|||\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Movie movie = movie_of_text("typed.FM2", texts[i]);
        assert_inputs(movie, PAD_A, PAD_B);
        assert_true(movie.setup.unplugged[1]);
        movie_free(&movie);
    }
}

static void reads_the_header(void **state) {
    (void)state;
    static const char *const checksums[] = {"base64:6DgvglcLxhawvMAshDwbeQ==",
                                            "0xE8382F82570BC616B0BCC02C843C1B79"};
    for (size_t i = 0; i < COUNT_OF(checksums); i++) {
        Movie movie =
            movie_of_text("a.fm2", format_text(FM2_HEAD "romChecksum %s\npalFlag 1\nRAMInitOption %zu\n"
                                                        "saveram 0x01000000020000001234\n",
                                               checksums[i], i + 1));
        assert_string_equal(digest_text(&movie.md5).text, "e8382f82570bc616b0bcc02c843c1b79");
        assert_int_equal(movie.setup.region, REGION_PAL);
        assert_int_equal(movie.setup.ram_fill, i ? RAM_FILL_ZEROS : RAM_FILL_ONES);
        assert_string_equal(buffer_text(&movie.setup.save_ram), "\x12\x34");
        movie_free(&movie);
    }
    Movie movie =
        movie_of_text("a.fm2", FM2_HEAD "romChecksum base64:ThisIsNotBase64\nNewPPU 1\nrerecordCount -2\n");
    assert_contains(buffer_text(&movie.warnings), "romChecksum");
    assert_true(movie.setup.foreign_core && movie.notes.rerecords == 0);
    movie_free(&movie);
}

static void reads_binary_records_that_hold_newlines(void **state) {
    (void)state;
    static const char file[] =
        "version 3\nport0 1\nport1 1\nbinary 1\nlength 3\n|\0\n\r\1|\x80\0\x20\x09more";
    write_bytes("a.fm3", file, sizeof file - 1);
    Movie movie = movie_from("a.fm3");
    assert_inputs(movie, 0x0A | 0x0D << 16, INPUT_RESET | '|' | 0x80 << 16, 0x20 | 0x09 << 16);
    movie_free(&movie);
    write_bytes("cut.fm2", file, sizeof file - 6);
    assert_unreadable("cut.fm2", "cut short inside frame 2");
}

static void stops_at_the_stated_length(void **state) {
    (void)state;
    Movie movie = movie_of_text("a.fm2", FM2_HEAD "length 1\n|0|.......A|||\n|0|......B.|||\n");
    assert_inputs(movie, PAD_A);
    assert_contains(buffer_text(&movie.warnings), "from line 6 on are ignored");
    movie_free(&movie);
}

static void refuses_with_the_reason(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "not an .fm2"},
        {"hello\nworld\n", "not an .fm2"},
        {"\1\2\3", "not the text"},
        {"\xFF\xFEv", "UTF-16"},
        {"version 2\n", "version 3"},
        {FM2_HEAD "savestate base64:AAAA\n", "starts from a savestate"},
        {FM2_HEAD "saveram 0x0100000009000000\n", "saveram is damaged"},
        {FM2_HEAD "RAMInitOption 3\n", "random power-on RAM"},
        {FM2_HEAD "FDS 1\n|4|........|||\n", "Disk System"},
        {FM2_HEAD "|0|........|||\n|0|...", "line 5: pad 1 has 3 columns"},
        {"version 3\nport0 1\nport1 1\n|0|........|||\n", "line 4: pad 2 has 0 columns"},
        {FM2_HEAD "|x|........|||\n", "line 4: the command"},
        {FM2_HEAD "length 2\n|0|........|||\n", "cut short"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("bad.fm2", cases[i][0]);
        assert_unreadable("bad.fm2", cases[i][1]);
    }
    write_text("movie.avi", "");
    assert_unreadable("movie.avi", ".fm2");
}

static void ignores_what_fceux_ignores(void **state) {
    (void)state;
    static const char *const texts[] = {
        FM2_HEAD "microphone 1\n|1|.......A|||\n",
        FM2_HEAD "port2 3\nFDS 1\n|1|.......A|||\n",
        FM2_HEAD "|17|.......A|||\n",
        FM2_HEAD "|1|.......A|R.......||\n",
        "version 3\nport0 1\nport1 1\nmicrophone 1\n|1|.......A|....T...||\n",
        "version 3\nport0 1\nport1 2\n|1|.......A|010 020 1 0 5||\n",
        "version 3\nport0 1\nport1 3\n|1|.......A|||\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Movie movie = movie_of_text("a.fm2", texts[i]);
        assert_inputs(movie, INPUT_RESET | PAD_A);
        assert_string_equal(movie.obstacle.text, "");
        movie_free(&movie);
    }
}

static void convert_carries_what_cannot_be_played(void **state) {
    (void)state;
    static const char frames[] = "|4|.......A|010 020 1 0 5||\n|0|........|011 020 0 4 77||\n";
    write_text("in.fm2", format_text("version 3\r\nport0 1\nport1 2\nFDS 1\nRAMInitOption 3\n%s", frames));
    const Outcome outcome =
        shell("frameshave convert in.fm2 z.fm3 && frameshave convert z.fm3 z.fm2 && cat z.fm2");
    assert_string_equal(outcome.err, "");
    assert_contains(outcome.out,
                    format_text("port1 2\nport2 0\nFDS 1\nNewPPU 0\nRAMInitOption 3\n%s", frames));
    assert_stderr(0, "cannot hold the Zapper", "frameshave convert in.fm2 a.bk2");
    static const char binary[] =
        "version 3\nport0 1\nport1 2\nbinary 1\nlength 1\n|\0\1xy\1\5\n\0\0\0\0\0\0\0";
    write_bytes("in.fm2", binary, sizeof binary - 1);
    assert_int_equal(shell("frameshave convert in.fm2 b.fm2").status, 0);
    const Buffer out = read_bytes("b.fm2");
    assert_memory_equal(out.data + out.size - 33, binary + sizeof binary - 34, 33);
}

static void a_rewrite_keeps_every_line(void **state) {
    (void)state;
    static const char text[] =
        "version 3\nemuVersion 22020\nrerecordCount 12\npalFlag 1\nromFilename Game (E)\n"
        "romChecksum base64:6DgvglcLxhawvMAshDwbeQ==\nguid 097CCF4D-9013-FC3D-8ADD-84C8D4D45B62\nfourscore "
        "0\n"
        "microphone 0\nport0 1\nport1 0\nport2 0\nFDS 0\nNewPPU 1\nRAMInitOption 1\nRAMInitSeed 5\n"
        "futureKey some value\ncomment author A\ncomment author B\ncomment a | remark\nsubtitle 1 Go now\n"
        "saveram base64:AQAAAAIAAAASNAAAAAAAAAAAAAAAAA==\n|1|RLDUTSBA|||\n|2|........|||\n";
    write_text("in.fm2", format_text("\xEF\xBB\xBF%s", text));
    assert_string_equal(shell("frameshave convert in.fm2 out.fm2").err, "");
    const Buffer out = read_bytes("out.fm2");
    assert_string_equal(buffer_text(&out), text);
}

static void write_fcm(const char *path, uint8_t flags, uint32_t frames, const char *stream) {
    uint8_t file[128] = "FCM\x1A\2";
    const uint32_t length = (uint32_t)strlen(stream) / 2;
    const uint32_t fields[] = {flags, frames, 0, length, 0, 56};
    for (size_t i = 0; i < 4 * COUNT_OF(fields); i++) {
        file[8 + i] = (uint8_t)(fields[i / 4] >> 8 * (i % 4));
    }
    assert_true(hex_decode(span_of(stream), file + 56));
    write_bytes(path, file, 56 + length);
}

// As "COUNT*COMMAND:PADS".
static const char *runs_of(const Movie *movie) {
    const char *runs = "";
    for (size_t start = 0, end = 0; start < movie->frames; start = end) {
        const Input input = movie->inputs[start];
        while (end < movie->frames && movie->inputs[end] == input) {
            end++;
        }
        runs = format_text("%s%s%zu*%d:%02X%02X%02X%02X", runs, start ? " " : "", end - start,
                           (int)(input >> 62), nes_pad(input, 0), nes_pad(input, 1), nes_pad(input, 2),
                           nes_pad(input, 3));
    }
    return runs;
}

static void decodes_fcm_streams_as_fceux_does(void **state) {
    (void)state;
    VECTORS_EACH("movie/vectors/fcm-stream.tsv", row) {
        write_fcm("a.fcm", vector_number(row, "from_reset") ? 2 : 8, (uint32_t)vector_number(row, "frames"),
                  vector_text(row, "stream"));
        Movie movie = movie_from("a.fcm");
        assert_string_equal(runs_of(&movie), vector_text(row, "runs"));
        assert_string_equal(movie.obstacle.text, "");
        movie_free(&movie);
    }
}

static void refuses_bad_fcm(void **state) {
    (void)state;
    write_fcm("anchored.fcm", 0x10, 1, "A001");
    assert_unreadable("anchored.fcm", "starts from a savestate");
    write_fcm("delay.fcm", 8, 9, "4101");
    assert_unreadable("delay.fcm", "cut short");
    write_fcm("long.fcm", 8, UINT32_MAX, "A001");
    assert_unreadable("long.fcm", "limit");
    write_bytes("cut.fcm", read_bytes("long.fcm").data, 57);
    assert_unreadable("cut.fcm", "calls for 58 bytes, but it has 57");
}

static void real_movies_agree_in_three_formats(void **state) {
    (void)state;
    static const char *const names[] = {"back-to-the-future", "monopoly-acmlm", "monopoly-fractalfusion"};
    const char *folder = corpus_path("movies/triples");
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
        Movie fm2 = movie_from(format_text("%s/%s.fm2", folder, names[i / 2]));
        Movie other = movie_from(format_text("%s/%s.%s", folder, names[i / 2], i % 2 ? "bk2" : "fcm"));
        // BizHawk's importer put the first frame's Power in the column that its LogKey calls Reset.
        other.inputs[0] = i % 2 && other.inputs[0] == INPUT_RESET ? INPUT_POWER : other.inputs[0];
        check_inputs(&other, fm2.inputs, fm2.frames);
        assert_true(fm2.md5.kind && digest_equal(&fm2.md5, &other.md5));
        assert_string_equal(buffer_text(&other.notes.authors), buffer_text(&fm2.notes.authors));
        assert_int_equal(other.notes.rerecords, fm2.notes.rerecords);
        movie_free(&fm2);
        movie_free(&other);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_columns_by_position),
        cmocka_unit_test(reads_text_as_people_save_it),
        cmocka_unit_test(reads_the_header),
        cmocka_unit_test(reads_binary_records_that_hold_newlines),
        cmocka_unit_test(stops_at_the_stated_length),
        cmocka_unit_test(refuses_with_the_reason),
        cmocka_unit_test(ignores_what_fceux_ignores),
        cmocka_unit_test(convert_carries_what_cannot_be_played),
        cmocka_unit_test(a_rewrite_keeps_every_line),
        cmocka_unit_test(decodes_fcm_streams_as_fceux_does),
        cmocka_unit_test(refuses_bad_fcm),
        cmocka_unit_test(real_movies_agree_in_three_formats),

    };
    return RUN_TESTS(tests);
}
