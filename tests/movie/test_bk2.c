// BizHawk's formats: .bk2, .tasproj and the bare input log.
#include <string.h>
#include <zstd.h>

#include "base/archive.h"
#include "movie/fixtures.h"
#include "movie/formats/formats.h"

static void write_bk2(const char *header, const char *log, const char *settings) {
    write_zip("a.bk2", "Header.txt", header, "Input Log.txt", log, "SyncSettings.json", settings);
}

static Movie bk2_with(const char *header, const char *log, const char *settings) {
    write_bk2(header, log, settings);
    return movie_from("a.bk2");
}

#define PORTS(left, right)                                                                                   \
    "{\"o\":{\"Controls\":{\"NesLeftPort\":\"" left "\",\"NesRightPort\":\"" right "\"}}}"

static void goes_by_the_log_key(void **state) {
    (void)state;
    Movie movie = bk2_with("Platform NES\r\n",
                           "[Input]\r\nLogKey:#Reset|Power|#P1 A|P1 Select|P1 Start|#P2 B|\r\n"
                           "|r.|...|.|\r\n|.P|.S.|.|\r\nnot a frame\r\n|..| .s|x|\r\n[/Input]\r\n",
                           "");
    assert_inputs(movie, INPUT_RESET, INPUT_POWER | PAD_SELECT, PAD_A | PAD_START | PAD_B << 16);
    assert_false(movie.setup.unplugged[1]);
    movie_free(&movie);
    movie = bk2_with("", "LogKey:#P1 A|\n|A|........|\n|.|.......A|\n", "");
    assert_inputs(movie, PAD_A, 0);
    assert_contains(buffer_text(&movie.warnings), "that LogKey does not name");
    movie_free(&movie);
}

static void numbers_players_port_by_port(void **state) {
    (void)state;
    Movie movie = bk2_with("", "LogKey:#P1 A|\n|A|\n", PORTS("UnpluggedNES", "ControllerNES"));
    assert_inputs(movie, PAD_A << 16);
    movie_free(&movie);
    movie = bk2_with("", "LogKey:#P1 A|#P2 A|#P3 A|#P4 A|\n|.|A|.|.|\n|.|.|A|.|\n",
                     PORTS("FourScore", "FourScore"));
    assert_inputs(movie, PAD_A << 8, PAD_A << 16);
    movie_free(&movie);
}

static void a_four_score_may_have_one_port(void **state) {
    (void)state;
    Movie movie =
        bk2_with("", "LogKey:#P1 A|#P2 A|#P3 A|\n|.|A|.|\n|.|.|A|\n", PORTS("ControllerNES", "FourScore"));
    assert_inputs(movie, PAD_A << 16, PAD_A << 24);
    movie_free(&movie);
    assert_int_equal(shell("frameshave convert a.bk2 b.bk2").status, 0);
    assert_contains(zip_member("b.bk2", "Input Log.txt"), "P1 B|P1 A|#P2 A|P2 B|P2 Select|");
    assert_contains(zip_member("b.bk2", "Input Log.txt"), "P3 Right|\r\n|..|........|A.......|........|");
    assert_contains(zip_member("b.bk2", "SyncSettings.json"),
                    "Port\":\"ControllerNES\",\"NesRightPort\":\"FourScore");
}

static void a_famicom_has_no_second_start(void **state) {
    (void)state;
    Movie movie = bk2_with("", "LogKey:#P2 Start|P2 A|\n|SA|\n", "{\"o\":{\"Controls\":{\"Famicom\":true}}}");
    assert_inputs(movie, PAD_A << 16);
    movie.inputs[0] = PAD_START << 16;
    Error error;
    assert_ok(movie_write(&movie, "b.bk2", NULL, NULL, &movie.warnings, &error), error);
    assert_contains(zip_member("b.bk2", "SyncSettings.json"), "\"Famicom\":false");
    movie_free(&movie);
}

static void reads_logs_that_their_key_does_not_match(void **state) {
    (void)state;
    Movie movie =
        bk2_with("", "LogKey:\n|r.|.......A|\n|.P|U.......|\n", PORTS("ControllerNES", "UnpluggedNES"));
    assert_inputs(movie, INPUT_RESET | PAD_A, INPUT_POWER | PAD_UP);
    movie_free(&movie);
    movie = bk2_with("Core quickerNES", "LogKey:\n|x.|........|....S...|\n", "");
    assert_inputs(movie, INPUT_RESET | PAD_START << 16);
    movie_free(&movie);
    movie = bk2_with("Platform GB", "|....S....|\n", "");
    assert_string_equal(movie_button_name(&movie, movie.inputs[0]), "Start");
    movie_free(&movie);
    movie = bk2_with("", "LogKey:#Power|#P1 A|#P2 A|\n|.|A|\n|.|A||\n|.|.|A|\n",
                     PORTS("ControllerNES", "UnpluggedNES"));
    assert_inputs(movie, PAD_A, PAD_A, 0);
    assert_contains(buffer_text(&movie.warnings), "no such pad");
    movie_free(&movie);
}

static void reads_members_from_a_folder(void **state) {
    (void)state;
    write_zip("a.bk2", "__MACOSX/run v1.2/._Header.txt", "junk", "run v1.2/Header.txt", "Author A",
              "run v1.2\\Input Log.txt", "LogKey:#P1 A|\n|A|\n");
    Movie movie = movie_from("a.bk2");
    assert_inputs(movie, PAD_A);
    assert_string_equal(buffer_text(&movie.notes.authors), "A\n");
    movie_free(&movie);
}

static void convert_carries_a_zapper(void **state) {
    (void)state;
    static const char log[] = "LogKey:#P1 Zapper X|P1 Fire|#P2 A|\n|   80,.|A|\n|   81,F|.|\n";
    Movie movie = bk2_with("", log, PORTS("Zapper", "ControllerNES"));
    assert_inputs(movie, PAD_A << 16, 0);
    movie_free(&movie);
    assert_string_equal(shell("frameshave convert a.bk2 b.tasproj").err, "");
    assert_string_equal(zip_member("b.tasproj", "Input Log.txt"), log);
    assert_contains(zip_member("b.tasproj", "SyncSettings.json"), "\"Zapper\"");
    assert_stderr(0, "cannot hold the Zapper", "frameshave convert a.bk2 b.fm2");
}

static void tells_cores_and_hashes_apart(void **state) {
    (void)state;
    Movie movie = bk2_with("Core quickerNES\nSHA1 811B027EAF99C2DEF7B933C5208636DE\nMD5 26b9ba0c\n", "",
                           "{\"o\":{\"Port1\":1,\"Port2\":0}}");
    assert_int_equal(movie.setup.emulator, EMULATOR_QUICKNES);
    assert_true(movie.setup.unplugged[1] && !movie.sha1.kind);
    assert_string_equal(digest_text(&movie.md5).text, "811b027eaf99c2def7b933c5208636de");
    assert_string_equal(digest_text(&movie.crc32).text, "26b9ba0c");
    movie_free(&movie);
    movie = bk2_with("Core SubNESHawk\nCycleCount 59062500\nClockRate 5369318,18181818\nSHA1 n/a\n",
                     "LogKey:#Reset Cycle|Power|Reset|#P1 A|\n|    0,..|A|\n", "");
    assert_float_equal(movie.stated_seconds, 11.0, 1e-6);
    assert_int_equal(movie.frames, 1);
    assert_unreadable("a.bk2", "SubNESHawk");
    movie_free(&movie);
}

static void reads_only_the_last_line_of_the_settings(void **state) {
    (void)state;
    Movie movie = bk2_with("", "",
                           "junk\r\n{\"o\":{\"a\":\"0x1\\\"\",\"RegionOverride\":2,"
                           "\"InitialWRamStatePattern\":[0xAB,1]}}\r\n\r\n");
    assert_int_equal(movie.setup.region, REGION_PAL);
    assert_int_equal(movie.setup.ram_fill, RAM_FILL_PATTERN);
    assert_string_equal(buffer_text(&movie.setup.ram_pattern), "\xAB\1");
    movie_free(&movie);
    assert_stderr(0, "cannot hold the movie's power-on RAM", "frameshave convert a.bk2 a.fm2");
}

static void reads_a_saved_game_plain_or_packed(void **state) {
    (void)state;
    uint8_t packed[64];
    const Buffer saves[] = {{.data = (uint8_t *)"save", .size = 4},
                            {.data = packed, .size = ZSTD_compress(packed, sizeof packed, "save", 4, 1)}};
    for (size_t i = 0; i < COUNT_OF(saves); i++) {
        const ArchiveMember members[] = {
            {"Header", &(Buffer){.data = (uint8_t *)"StartsFromSaveRam True", .size = 22}},
            {"Input Log", &(Buffer){0}},
            {i ? "MovieSaveRam.bin.zst" : "MovieSaveRam.bin", &saves[i]}};
        Buffer zip = {0};
        Error error;
        assert_ok(archive_build(members, COUNT_OF(members), &zip, &error), error);
        write_bytes("a.bk2", zip.data, zip.size);
        buffer_free(&zip);
        Movie movie = movie_from("a.bk2");
        assert_string_equal(buffer_text(&movie.setup.save_ram), "save");
        movie_free(&movie);
    }
}

static void refuses_with_the_reason(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"StartsFromSavestate True", "", "", "starts from a savestate"},
        {"StartsFromSaveRam True", "", "", "no MovieSaveRam"},
        {"BoardName FDS", "", "", "Disk System"},
        {"IsVS 1", "", "", "Vs. System"},
        {"", "|..|.....|", "", "Input Log.txt: line 1"},
        {"", NES_LOG_KEY "|..|....", "", "line 2: the frame does not have the 10 columns"},
        {"", "LogKey:#P2 Fire|\n|F|", "", "'P2 Fire'"},
        {"", "LogKey:#P2 Paddle|\n|   80,|\n|   81,|", "", "'P2 Paddle'"},
        {"Platform GBA", "LogKey:#Tilt X|\n|   80,|\n|   81,|", "", "analog"},
        {"", "", PORTS("ControllerNES", "ControllerSNES"), "other than the pad"},
        {"", "", "{\"o\":\n{}}", "last line"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_bk2(cases[i][0], cases[i][1], cases[i][2]);
        assert_unreadable("a.bk2", cases[i][3]);
    }
    write_zip("a.bk2", "Header.txt", "");
    assert_unreadable("a.bk2", "no Input Log.txt");
    write_text("a.bk2", "text");
    assert_unreadable("a.bk2", "which is a zip");
    write_text("notes.txt", "hello");
    assert_unreadable("notes.txt", "no LogKey");
}

static void writes_what_bizhawk_reads(void **state) {
    (void)state;
    write_text("in.fm2", FM2_HEAD "RAMInitOption 1\ncomment author A\ncomment author B\ncomment hello\n"
                                  "subtitle 1 Go now\n|1|....T...|||\n|2|R....S.A|||\n");
    assert_stderr(0, "one for one from fceux to neshawk", "frameshave convert in.fm2 out.bk2");
    assert_string_equal(
        zip_member("out.bk2", "Input Log.txt"),
        "[Input]\r\nLogKey:#Power|Reset|#P1 Up|P1 Down|P1 Left|P1 Right|P1 Start|P1 Select|P1 B|P1 A|\r\n"
        "|.r|....S...|\r\n|P.|...R.s.A|\r\n[/Input]\r\n");
    assert_contains(zip_member("out.bk2", "Header.txt"), "Author A, B\r\nPlatform NES\r\nCore NesHawk\r\n");
    assert_string_equal(zip_member("out.bk2", "Subtitles.txt"), "subtitle 1 0 0 300 FFFFFFFF Go now\r\n");
    const char *settings = zip_member("out.bk2", "SyncSettings.json");
    assert_int_equal(strcspn(settings, "\r"), strlen(settings) - 2);
    assert_contains(settings, "{\"o\":{\"$type\":\"BizHawk.Emulation.Cores.Nintendo.NES.NES+NESSyncSettings");
    assert_contains(settings, "\"NesRightPort\":\"UnpluggedNES\"");
    assert_contains(settings, "\"InitialWRamStatePattern\":[255]");
    assert_contains(
        shell("frameshave convert out.bk2 back.fm2 && cat back.fm2").out,
        "RAMInitOption 1\ncomment author A, B\ncomment hello\nsubtitle 1 Go now\n|1|....T...|||\n");
}

static void names_the_core_as_bizhawk_does(void **state) {
    (void)state;
    write_text("a.sol", "|.r|.......A|\n");
    assert_int_equal(shell("frameshave convert a.sol b.bk2").status, 0);
    assert_contains(zip_member("b.bk2", "Header.txt"), "Core quickerNES\r\n");
    assert_contains(zip_member("b.bk2", "Input Log.txt"), "LogKey:#Reset|Power|#P1 Up|");
    write_bk2("Core QuickNes\nPAL True", NES_LOG_KEY, "");
    assert_int_equal(shell("frameshave convert a.bk2 b.bk2").status, 0);
    assert_contains(zip_member("b.bk2", "Header.txt"), "Core QuickNes\r\nPAL 1\r\n");
}

static void names_no_core_that_did_not_find_the_route(void **state) {
    (void)state;
    for (int libretro = 0; libretro < 2; libretro++) {
        Movie movie = bk2_with("Core NesHawk", NES_LOG_KEY, "");
        libretro ? movie_set_libretro(&movie) : movie_set_emulator(&movie, EMULATOR_CONSOLE);
        Error error;
        assert_ok(movie_write(&movie, "b.bk2", NULL, NULL, &movie.warnings, &error), error);
        movie_free(&movie);
        assert_null(strstr(zip_member("b.bk2", "Header.txt"), "Core"));
        movie = movie_from("b.bk2");
        assert_true(libretro ? movie.setup.foreign_core : movie.setup.emulator == EMULATOR_CONSOLE);
        movie_free(&movie);
    }
}

// One frame of the RetroPad's A and Start, on each system.
static void writes_each_cores_own_columns(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"GBC", "Platform GB\r\nIsCGBMode 1\r\n",
         "LogKey:#Up|Down|Left|Right|Start|Select|B|A|Power|\r\n|....S..A.|"},
        {"GBA", "Platform GBA",
         "|Light Sensor|Up|Down|Left|Right|Start|Select|B|A|L|R|Power|\r\n|    0,    0,    0,    "
         "0,....S..A...|"},
        {"SNES", "Platform SNES", "P1 Select|P1 Start|P1 Y|P1 B|P1 X|P1 A|P1 L|P1 R|\r\n|..|.....S...A..|"},
        {"GEN", "Platform GEN", "P1 Right|P1 A|P1 B|P1 C|P1 Start|\r\n|..|......CS|"},
        {"SMS", "Platform SMS",
         "LogKey:#Reset|Pause|#P1 Up|P1 Down|P1 Left|P1 Right|P1 B1|P1 B2|\r\n|.P|.....B|"},
        {"PCE", "Platform PCE", "P1 Select|P1 Run|P1 B2|P1 B1|\r\n|.....R.B|"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        Movie movie;
        movie_init(&movie);
        movie_name_set(movie.system, span_of(cases[i / 2][0]));
        Error error;
        // Reading it back compares the buttons.
        assert_ok(movie_append(&movie, &(Input){PAD_A | PAD_START}, 1, &error) &&
                      movie_write(&movie, i % 2 ? "b.txt" : "b.bk2", NULL, NULL, &movie.warnings, &error),
                  error);
        assert_contains(zip_member("b.bk2", "Header.txt"), cases[i / 2][1]);
        assert_contains(zip_member("b.bk2", "Input Log.txt"), cases[i / 2][2]);
        movie_free(&movie);
    }
    assert_string_equal(bk2_system_of_rom("Sonic.MD"), "GEN");
}

static void a_tasproj_loses_what_a_submission_must_not_have(void **state) {
    (void)state;
    write_zip("a.tasproj", "Header.txt",
              "MovieVersion BizHawk v2.0 Tasproj v1.1\nCycleCount 5\nBoardName NROM\n", "Input Log.txt",
              "LogKey:#P1 A|\n|A|\n", "GreenZone", "x", "Markers.txt", "x", "Subtitles.txt",
              "subtitle 0 10 20 60 FF00FF00 Hi");
    assert_int_equal(json_field(shell_json("frameshave convert a.tasproj a.bk2 --json"), "frames"), 1);
    assert_null(zip_member("a.bk2", "GreenZone"));
    assert_null(zip_member("a.bk2", "Markers.txt"));
    const char *header = zip_member("a.bk2", "Header.txt");
    assert_contains(header, "BoardName NROM");
    assert_true(!strstr(header, "CycleCount") && !strstr(header, "Tasproj"));
    assert_contains(zip_member("a.bk2", "Subtitles.txt"), "0 10 20 60 FF00FF00 Hi");
}

static void carries_other_systems_by_button_names(void **state) {
    (void)state;
    write_bk2("Platform GBA\n", "LogKey:#Tilt X|Up|L|Key Comma|Power|\n|    0,U.,.|\n|    0,.l.P|\n", "");
    assert_stderr(2, "write this GBA movie as a .bk2", "frameshave convert a.bk2 a.fm2");
    assert_int_equal(shell("frameshave convert a.bk2 b.bk2 && frameshave convert b.bk2 b.txt").status, 0);
    assert_contains(zip_member("b.bk2", "Header.txt"), "Platform GBA");
    Movie movie = movie_from("b.txt");
    Error error;
    assert_false(movie_use_buttons(&movie, (const char *const[INPUT_BUTTON_BITS]){"Up", "L"}, &error));
    assert_contains(error.text, "'Key Comma'");
    assert_ok(movie_use_buttons(&movie,
                                (const char *const[INPUT_BUTTON_BITS]){"L", [4] = "Up", [40] = "Key Comma"},
                                &error),
              error);
    assert_inputs(movie, 16 | (Input)1 << 40, 1 | INPUT_POWER);
    movie_free(&movie);
}

static void reads_real_movies(void **state) {
    (void)state;
    const char *folder = corpus_path("movies/real");
    Movie bk2 = movie_from(format_text("%s/golf.bk2", folder));
    assert_int_equal(bk2.setup.ram_fill, RAM_FILL_ONES);
    movie_free(&bk2);
    const Outcome outcome =
        shell("for f in %s/*.bk2 %s/*.fm2; do frameshave convert $f a.bk2 && frameshave convert a.bk2 a.fm2 "
              "&& frameshave info $f || exit 1; done",
              folder, folder);
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "authors: adelikat");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(goes_by_the_log_key),
        cmocka_unit_test(numbers_players_port_by_port),
        cmocka_unit_test(a_four_score_may_have_one_port),
        cmocka_unit_test(a_famicom_has_no_second_start),
        cmocka_unit_test(reads_logs_that_their_key_does_not_match),
        cmocka_unit_test(reads_members_from_a_folder),
        cmocka_unit_test(convert_carries_a_zapper),
        cmocka_unit_test(names_the_core_as_bizhawk_does),
        cmocka_unit_test(names_no_core_that_did_not_find_the_route),
        cmocka_unit_test(writes_each_cores_own_columns),
        cmocka_unit_test(tells_cores_and_hashes_apart),
        cmocka_unit_test(reads_only_the_last_line_of_the_settings),
        cmocka_unit_test(reads_a_saved_game_plain_or_packed),
        cmocka_unit_test(refuses_with_the_reason),
        cmocka_unit_test(writes_what_bizhawk_reads),
        cmocka_unit_test(a_tasproj_loses_what_a_submission_must_not_have),
        cmocka_unit_test(carries_other_systems_by_button_names),
        cmocka_unit_test(reads_real_movies),

    };
    return RUN_TESTS(tests);
}
