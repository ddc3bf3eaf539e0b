// `play` and `info`, and results as searches write them.
#include "movie/fixtures.h"
#include "movie/replay.h"
#include "movie/result.h"
#include "nes/cartridge.h"

static int64_t watched(const char *arguments, const char *expression) {
    const json_t *result = shell_json("frameshave play %s --watch '%s' --json", arguments, expression);
    return json_integer_value(json_array_get(json_object_get(result, "watch"), 0));
}

static void write_presses(const char *path, const char *header, const char *last_lines) {
    write_random_fm2(path, header, 10);
    assert_int_equal(shell("printf '%s' >> %s", last_lines, path).status, 0);
}

static void watches_and_dumps_each_frame(void **state) {
    (void)state;
    write_game("game.nes", "");
    write_presses("a.fm2", "", "|0|.......A|||\\n|0|RL......|||\\n");
    const json_t *result = shell_json("frameshave play game.nes a.fm2 -w 'u8[$10]' -w 'max(frame, 0)' "
                                      "--ram-out ram --watch-out w.csv --json");
    assert_int_equal(json_field(result, "frames"), 12);
    assert_string_equal(json_text_field(result, "emulator"), "fceux");
    const Buffer ram = read_bytes("ram");
    assert_int_equal(ram.size, 12 * 2048);
    assert_int_equal(ram.data[10 * 2048 + 0x10], 0x80);
    assert_int_equal(ram.data[11 * 2048 + 0x10], 0x03);
    assert_string_equal(shell("head -n 1 w.csv; tail -n 2 w.csv").out,
                        "frame,lag,u8[$10],\"max(frame, 0)\"\n10,0,128,10\n11,0,3,11\n");
    assert_int_equal(watched("game.nes a.fm2 --frames 11", "u8[$10]"), 0x80);
    assert_int_equal(watched("game.nes a.fm2 --frames 20", "u8[$12] + u8[$10]"),
                     ram.data[11 * 2048 + 0x12] + 8);
    assert_string_equal(json_text_field(shell_json("frameshave play game.nes --json"), "emulator"),
                        "console");
}

static void follows_the_header(void **state) {
    (void)state;
    write_game("game.nes", "");
    write_presses("usual.fm2", "", "");
    assert_int_equal(watched("game.nes usual.fm2", "u16[$303]"), 0xFF00);
    write_presses("ones.fm2", "RAMInitOption 1\nsaveram 0x01000000010000005A\n", "");
    assert_int_equal(watched("game.nes ones.fm2", "u16[$303]"), 0xFFFF);
    assert_int_equal(watched("game.nes ones.fm2", "u8[$13]"), 0x5A);
    write_presses("reset.fm2", "", "|1|........|||\\n");
    assert_true(watched("game.nes usual.fm2", "u8[$12]") > 0);
    assert_int_equal(watched("game.nes reset.fm2", "u8[$12]"), 0);
    write_presses("new.fm2", "NewPPU 1\n", "");
    assert_stderr(2, "made on NewPPU", "frameshave play game.nes new.fm2");
    assert_int_equal(shell("frameshave play game.nes new.fm2 --emulator console").status, 0);
}

static void a_jammed_cpu_still_reports(void **state) {
    (void)state;
    Rom rom = cartridge_assemble((Board){.prg_size = 32 << 10, .chr_size = 8 << 10},
                                 "reset: lda #7\n sta $10\n .byte 2\n");
    write_bytes("jam.nes", rom.file.data, rom.file.size);
    rom_free(&rom);
    assert_int_equal(watched("jam.nes --frames 5", "u8[$10]"), 7);
    assert_stderr(0, "jammed in frame 0", "frameshave play jam.nes --frames 5");
}

static void checks_that_the_movie_is_for_the_rom(void **state) {
    (void)state;
    write_game("game.nes", "");
    write_game("other.nes", "TWICE = 1");
    write_presses("bare.fm2", "", "");
    assert_int_equal(shell("frameshave convert bare.fm2 named.fm2 --rom game.nes").status, 0);
    assert_stderr(2, "named.fm2: it was made for another ROM", "frameshave play other.nes named.fm2");
    assert_stderr(0, "another ROM", "frameshave play other.nes named.fm2 --any-rom");
    const Outcome patched = shell("frameshave patch create other.nes game.nes -o fix.bps && frameshave play "
                                  "other.nes named.fm2 --patch fix.bps");
    assert_int_equal(patched.status, 0);
    assert_string_equal(patched.err, "");
    write_zip("data.bk2", "Input Log.txt", "", "Header.txt",
              format_text("SHA1 %.40s", shell("tail -c +17 game.nes | sha1sum").out));
    assert_string_equal(
        json_text_field(shell_json("frameshave info game.nes data.bk2 --json"), "hash_matches"),
        "PRG and CHR");
    write_zip("gb.bk2", "Input Log.txt", "", "Header.txt", "Platform GB");
    assert_stderr(2, "--core", "frameshave play game.nes gb.bk2");
}

static void refuses_bad_usage_and_writes_nothing(void **state) {
    (void)state;
    write_game("game.nes", "");
    assert_stderr(2, "--watch", "frameshave play game.nes --watch nonsense --ram-out never");
    assert_stderr(2, "would replace the input",
                  "frameshave play game.nes --ram-out never --screenshot game.nes");
    assert_stderr(2, "named twice", "frameshave play game.nes --ram-out never --gif ./never");
    assert_stderr(2, "--gif-from needs --gif", "frameshave play game.nes --gif-from 5");
    assert_stderr(2, "no picture", "frameshave play game.nes --frames 0 --gif never");
    assert_stderr(2, "fceux", "frameshave play game.nes --emulator mesen");
    assert_stderr(2, "cannot write", "frameshave play game.nes --ram-out never --screenshot no/such.png");
    write_random_fm2("run.fm2.txt", "", 3);
    assert_stderr(2, "end its name in .fm2", "frameshave play game.nes run.fm2.txt");
    assert_stderr(2, "the ROM comes first", "frameshave play run.fm2.txt game.nes");
    assert_stderr(2, "gzip", "gzip <game.nes >game.gz; frameshave play game.gz");
    assert_string_equal(shell("ls | grep never").out, "");
}

static void info_gives_exact_time_and_lag(void **state) {
    (void)state;
    write_game("game.nes", "TWICE = 1");
    write_random_fm2("hour.fm2", "comment author Andr\xE9\n", 216356);
    const json_t *facts = shell_json("frameshave info hour.fm2 --json");
    assert_string_equal(json_text_field(facts, "time"), "1:00:00.004");
    assert_string_equal(json_string_value(json_array_get(json_object_get(facts, "authors"), 0)),
                        "Andr\xC3\xA9");
    write_random_fm2("pal.fm2", "palFlag 1\n", 50007);
    assert_string_equal(json_text_field(shell_json("frameshave info pal.fm2 --json"), "time"), "16:40.000");

    write_presses("idle.fm2", "", "");
    write_presses("lag.fm2", "", "|0|......B.|||\\n|0|........|||\\n|0|........|||\\n|0|........|||\\n");
    const int64_t boot = json_field(shell_json("frameshave info game.nes idle.fm2 --json"), "lag_frames");
    facts = shell_json("frameshave info lag.fm2 --rom game.nes --json");
    assert_int_equal(json_field(facts, "lag_frames"), boot + 2);
    assert_int_equal(json_field(facts, "frames_with_several_latches"), 14 - boot - 2);
    assert_int_equal(json_field(facts, "frames_to_last_input"), 11);
}

// It never reads its pads. After every fourth NMI it works for a frame and a half.
static const char slow_game[] = "reset: bit $2002\n : bit $2002\n bpl :-\n : bit $2002\n bpl :-\n"
                                " lda #0\n sta $14\n lda #$80\n sta $2000\n"
                                "main: lda $14\n : cmp $14\n beq :-\n"
                                " lda $14\n and #3\n bne main\n"
                                " ldx #0\n ldy #16\n : inc $20\n dex\n bne :-\n dey\n bne :-\n jmp main\n"
                                "nmi: inc $14\n rti\n";

static void info_counts_late_frames_apart_from_lag(void **state) {
    (void)state;
    Rom rom = cartridge_assemble((Board){.prg_size = 32 << 10, .chr_size = 8 << 10}, slow_game);
    write_bytes("slow.nes", rom.file.data, rom.file.size);
    rom_free(&rom);
    write_random_fm2("short.fm2", "", 10);
    write_random_fm2("long.fm2", "", 50);
    const int64_t early = json_field(shell_json("frameshave info slow.nes short.fm2 --json"), "late_frames");
    const json_t *facts = shell_json("frameshave info slow.nes long.fm2 --json");
    assert_int_equal(json_field(facts, "lag_frames"), 50);
    assert_int_equal(json_field(facts, "late_frames"), early + 10);

    // This one lags by waiting, which is not being late.
    write_game("game.nes", "");
    facts = shell_json("frameshave info game.nes long.fm2 --json");
    assert_true(json_field(facts, "lag_frames") > 10);
    assert_int_equal(json_field(facts, "late_frames"), 0);

    rom = cartridge_assemble((Board){.prg_size = 32 << 10, .chr_size = 8 << 10},
                             "reset: asl $10\n rol $11\n jmp reset");
    write_bytes("busy.nes", rom.file.data, rom.file.size);
    rom_free(&rom);
    assert_null(json_object_get(shell_json("frameshave info busy.nes long.fm2 --json"), "late_frames"));
}

static void no_output_replaces_a_zip_or_another_input(void **state) {
    (void)state;
    write_game("game.nes", "");
    zip_file("set.zip", "game.nes", "game.nes");
    write_text("names.nl", "$0012#clock#\n");
    const char *const lines[] = {
        "play set.zip#game.nes --ram-out set.zip",
        "disasm set.zip#game.nes -o set.zip",
        "ram set.zip#game.nes --watch 1 --wch set.zip",
        "rng identify set.zip#game.nes --frames 50 --watch 'u8[$12]' -o set.zip",
        "rng identify game.nes --frames 50 --symbols names.nl --watch clock -o names.nl",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        assert_stderr(2, "would replace the input", format_text("frameshave %s", lines[i]));
    }
}

static void a_core_plays_a_zipped_game(void **state) {
    (void)state;
    zip_file("blastah.zip", "roms/blastah.gb", corpus_path("other/blastah.gb"));
    const char *line = "mkdir -p tmp; TMPDIR=tmp frameshave play --core gambatte --frames 200";
    assert_int_equal(shell("%s '%s' --ram-out plain", line, corpus_path("other/blastah.gb")).status, 0);
    assert_int_equal(shell("%s blastah.zip --ram-out zipped && cmp plain zipped", line).status, 0);
    assert_int_equal(shell("%s blastah.zip#blastah.gb --ram-out named && cmp plain named", line).status, 0);
    assert_stderr(2, "holds no other.gb", format_text("%s blastah.zip#other.gb", line));
    assert_string_equal(shell("ls tmp").out, "");
}

static void json_takes_text_that_is_not_utf8(void **state) {
    (void)state;
    write_game("game.nes", "");
    write_text("game.nes.ram.nl", "$0012#clock#Z\xE4hler\n");
    assert_contains(
        json_text_field(shell_json("frameshave disasm game.nes --symbols game.nes.ram.nl --json"), "source"),
        "Z\xC3\xA4hler");
}

static void warns_of_a_watch_that_reads_nothing_and_of_a_doubtful_patch(void **state) {
    (void)state;
    write_game("game.nes", "");
    assert_stderr(0, "write 'u8[$12]'", "frameshave play game.nes --frames 1 --watch '$12'");
    write_text("padded.ips", "PATCHEOF     ");
    assert_stderr(0, "padded.ips: 5 bytes after the end mark",
                  "frameshave play game.nes --frames 1 --patch padded.ips");
}

typedef struct {
    size_t played;
    int count;
} Checks;

static bool ends_with_a(void *context, Machine *machine, const Movie *movie, Error *error) {
    Checks *checks = context;
    checks->count++;
    return replay_rest(machine, movie, checks->played, error) &&
           (machine_read(machine, 0, 0x10) == 0x80 || FAIL(error, "the goal was missed"));
}

static void a_result_is_replayed_from_its_file(void **state) {
    (void)state;
    static const char *const paths[] = {"route.fm2", "route.bk2", "route.sol", "route.r08"};
    write_game("game.nes", "");
    write_presses("start.fm2", "comment author Someone\n", "|0|....T...|||\\n");
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Error error;
        Game *game =
            game_open(&(GameRequest){.rom = "game.nes", .movie = "start.fm2", .output = paths[i]}, &error);
        assert_ok(game, error);
        Checks checks = {.played = game->movie.frames};
        ResultRequest request = {.path = paths[i],
                                 .inputs = (const Input[]){PAD_A, 0},
                                 .count = 1,
                                 .comment = "a remark",
                                 .check = ends_with_a,
                                 .context = &checks};
        assert_ok(result_write(game, &request, &error), error);
        request.count = 2;
        assert_false(result_write(game, &request, &error));
        assert_int_equal(checks.count, 2);
        assert_int_equal(watched(format_text("game.nes %s", paths[i]), "u8[$10]"), 0x80);
        game_close(game);
    }
    assert_contains(
        shell("cat route.fm2").out,
        "comment author Someone\ncomment a remark\ncomment frameshave made this for fceux timing\n");
    assert_contains(zip_member("route.bk2", "Header.txt"),
                    format_text("SHA1 %.40s", shell("sha1sum game.nes | tr a-f A-F").out));
}

static bool note_machine(void *context, Machine *machine, const Movie *movie, Error *error) {
    (void)movie, (void)error;
    *(const Machine **)context = machine;
    return true;
}

static void a_replay_goes_on_only_if_the_file_begins_as_the_game_did(void **state) {
    (void)state;
    // A .sol has no header, so it loses the start movie's RAM.
    static const struct {
        const char *header, *path;
        bool goes_on;
    } cases[] = {{"RAMInitOption 2\n", "on.fm2", true},
                 {"", "on.sol", true},
                 {"RAMInitOption 2\n", "anew.sol", false}};
    write_game("game.nes", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        write_presses("start.fm2", cases[i].header, "");
        Game *game = game_open(
            &(GameRequest){
                .rom = "game.nes", .movie = "start.fm2", .has_emulator = true, .emulator = EMULATOR_FCEUX},
            &error);
        assert_ok(game, error);
        Machine *played = replay_open(&game->spec, &error);
        assert_ok(played && replay_run(played, &game->movie, game->movie.frames, NULL, NULL, &error), error);
        const Machine *checked = NULL;
        const ResultRequest request = {
            .path = cases[i].path, .check = note_machine, .context = &checked, .played = played};
        assert_ok(result_write(game, &request, &error), error);
        assert_int_equal(checked == played, cases[i].goes_on);
        machine_close(played);
        game_close(game);
    }
}

static void published_movies_finish(void **state) {
    (void)state;
    const char *games = corpus_path("games");
    assert_int_equal(watched(format_text("%s/sprilo.nes %s --frames 4615", games,
                                         corpus_path("movies/sprilo.anyPercent.sol")),
                             "u8[$16]"),
                     3);
    assert_int_equal(
        watched(format_text("%s/sprilo.nes %s --frames 4617", games, corpus_path("sprilo/anypercent.fm2")),
                "u8[$16]"),
        3);
    assert_int_equal(
        watched(format_text("%s/sprilo.nes %s --frames 4700", games, corpus_path("movies/r08/sprilo.r08")),
                "u8[$16]"),
        3);
    assert_int_equal(
        watched(format_text("%s/nova.nes %s", games, corpus_path("movies/nova.anyPercent.sol")), "u8[$A8]"),
        40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(watches_and_dumps_each_frame),
        cmocka_unit_test(follows_the_header),
        cmocka_unit_test(a_jammed_cpu_still_reports),
        cmocka_unit_test(checks_that_the_movie_is_for_the_rom),
        cmocka_unit_test(refuses_bad_usage_and_writes_nothing),
        cmocka_unit_test(info_gives_exact_time_and_lag),
        cmocka_unit_test(info_counts_late_frames_apart_from_lag),
        cmocka_unit_test(no_output_replaces_a_zip_or_another_input),
        cmocka_unit_test(a_core_plays_a_zipped_game),
        cmocka_unit_test(json_takes_text_that_is_not_utf8),
        cmocka_unit_test(warns_of_a_watch_that_reads_nothing_and_of_a_doubtful_patch),
        cmocka_unit_test(a_result_is_replayed_from_its_file),
        cmocka_unit_test(a_replay_goes_on_only_if_the_file_begins_as_the_game_did),
        cmocka_unit_test(published_movies_finish),

    };
    return RUN_TESTS(tests);
}
