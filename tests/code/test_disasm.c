#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/random.h"
#include "code/cartridges.h"

enum { BANK = 0x4000, FIXED = 3 * BANK, PRG_SIZE = 4 * BANK };

static void assert_rebuilds(const char *rom, const char *arguments) {
    const Outcome outcome =
        shell("frameshave disasm '%s' %s -o out.s && cl65 -t none -o out.nes out.s && cmp out.nes '%s'", rom,
              arguments, rom);
    if (outcome.status != 0) {
        fail_with(format_text("%s %s: %s%s", rom, arguments, outcome.out, outcome.err), __FILE__, __LINE__);
    }
}

static void the_code_is_followed_and_the_data_is_not(void **state) {
    (void)state;
    build_banked();
    const char *source = shell("frameshave disasm banked.nes").out;
    static const char *const parts[] = {
        "sta $60 ",     "sta $63 ",    "sta $64 ",    "sta $65 ", "sta $66 ",   "sta $67 ",    "sta $68 ",
        "jsr B01_8000", "lda a:$0010", "sta PPUCTRL", "lax $12",  " = * + 1\n", ".addr L_C000"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_contains(source, parts[i]);
    }
    assert_null(strstr(source, "sta $70"));
    assert_null(strstr(source, "sta $61"));
    assert_contains(shell("frameshave disasm banked.nes --frames 3").out, "sta $61 ");
    assert_contains(shell("frameshave disasm banked.nes --entry '2:$8000'").out, "sta $61 ");
    assert_contains(shell("frameshave disasm banked.nes --guess").out, "; 9006  8E 03 05  ?");
    assert_string_equal(shell("frameshave disasm banked.nes --range '1:$8002'").out,
                        "B01_8002:\n    sta $60                     ; 8002  85 60\n    rts                   "
                        "      ; 8004  60\n\n");
    assert_rebuilds("banked.nes", "");
    assert_rebuilds("banked.nes", "--frames 3 --guess");
}

static void any_symbols_give_source_that_builds(void **state) {
    (void)state;
    build_banked();
    write_text(
        "game.mlb",
        "R:0060:x\nR:0063:inc:two\\nlines\nR:0500-0507:letters\nR:0010:L_C000\nR:0011:inc_1\nR:0064:PPUCTRL\n"
        "P:4000:far_away:in bank 1\nP:4001:inside\nP:D000::only a comment\nP:FFFFF:beyond\n");
    write_text("long.nes.ram.nl", format_text("$0065#a%0200d#\n$0066#a%0201d#\n", 0, 0));
    assert_rebuilds("banked.nes", "--symbols game.mlb --symbols long.nes.ram.nl");
    const char *source = (const char *)read_bytes("out.s").data;
    assert_contains(source, "jsr far_away");
    assert_contains(source, "; in bank 1\nfar_away:\ninside = * + 1\n");
    assert_contains(source, "sta letters+2");
    assert_contains(source, "; two\n; lines\n");
    assert_contains(shell("frameshave disasm banked.nes --symbols game.mlb --range far_away").out,
                    "lda #$11");
}

static void noise_rebuilds_on_every_board(void **state) {
    (void)state;
    static const uint8_t mappers[] = {0, 0, 1, 2, 4, 7, 9, 30, 66, 5};
    Random random = {3};
    for (size_t i = 0; i < COUNT_OF(mappers); i++) {
        const uint8_t banks = (uint8_t)(i < 2 ? i + 1 : 2 + random_below(&random, 4));
        const bool trainer = i % 3 == 0;
        const size_t size = 16 + trainer * 512U + banks * (size_t)BANK + i % 2 * 0x2000 + i % 4;
        static uint8_t bytes[6 * BANK];
        for (size_t at = 0; at < size; at++) {
            bytes[at] = (uint8_t)random_next(&random);
        }
        memcpy(bytes,
               (uint8_t[16]){'N', 'E', 'S', 0x1A, banks, i % 2, (uint8_t)(mappers[i] << 4 | trainer << 2),
                             mappers[i] & 0xF0},
               16);
        write_bytes("noise.nes", bytes, size);
        write_bytes("noise.cdl", bytes + 17, banks * (size_t)BANK);
        assert_rebuilds("noise.nes", "--guess");
        assert_rebuilds("noise.nes", "--cdl noise.cdl");
    }
}

static void a_replay_writes_fceuxs_flags(void **state) {
    (void)state;
    build_banked();
    const json_t *played = shell_json("frameshave disasm banked.nes --frames 3 --cdl-out run.cdl --json");
    const Buffer log = read_bytes("run.cdl");
    assert_int_equal(log.size, PRG_SIZE);
    assert_memory_equal(log.data + (size_t)2 * BANK, ((uint8_t[]){1, 1, 1, 1, 1, 0}), 6);
    assert_int_equal(log.data[0], 0);
    assert_int_equal(log.data[FIXED], 0x09);
    const uint8_t *prg = read_bytes("banked.nes").data + 16;
    const uint8_t *two = (const uint8_t *)memmem(prg, PRG_SIZE, "\0\1\2\3\2", 5) + 4;
    assert_int_equal(log.data[two - prg], 0x0A);
    assert_int_equal(log.data[FIXED + two[1]], 0x19);  // reached by an indirect jump
    assert_non_null(memchr(log.data, 0x2A, log.size)); // read through a pointer

    const json_t *loaded =
        shell_json("frameshave disasm banked.nes --cdl run.cdl --cdl-out again.cdl --json");
    assert_true(json_equal(played, loaded));
    assert_int_equal(shell("cmp run.cdl again.cdl").status, 0);
}

static void mesens_flags_are_translated(void **state) {
    (void)state;
    build_banked();
    static uint8_t file[9 + PRG_SIZE] = "CDLv2";
    uint8_t *flags = file + 9;
    // Read as FCEUX's, these would put bank 2 at $C000.
    memcpy(flags + (size_t)2 * BANK, (uint8_t[]){0x09, 0x09, 0x05, 0x09, 0x09, 0x02}, 6);
    flags[FIXED + 0x3000] = 0x80;
    write_bytes("other.cdl", file, sizeof file);
    const uint32_t sum = (uint32_t)crc32(0, read_bytes("banked.nes").data + 16, PRG_SIZE);
    memcpy(file + 5, &sum, sizeof sum);
    flags[(size_t)2 * BANK + 1] = flags[(size_t)2 * BANK + 3] = 0x01;
    write_bytes("mesen.cdl", file, sizeof file);

    const Outcome outcome =
        shell("frameshave disasm banked.nes --cdl mesen.cdl --cdl-out fceux.cdl --range '2:$8000-$8010'");
    assert_string_equal(outcome.err, "");
    assert_contains(outcome.out, "; 8002  85 61\n");
    assert_contains(outcome.out, "; 8005  data\n");
    assert_contains(outcome.out, "; 8006\n"); // unmarked is unknown
    const uint8_t *written = read_bytes("fceux.cdl").data;
    assert_memory_equal(written + (size_t)2 * BANK, ((uint8_t[]){1, 1, 1, 1, 1, 2, 0}), 7);
    assert_int_equal(written[FIXED + 0x3000], 0x4E);
    assert_contains(shell("frameshave disasm banked.nes --cdl other.cdl").err, "checksum");
}

static void a_log_says_where_a_bank_was_mapped(void **state) {
    (void)state;
    static uint8_t rom[16 + PRG_SIZE] = {'N', 'E', 'S', 0x1A, 4, 0, 0x40};
    static uint8_t flags[PRG_SIZE];
    flags[0x2000] = 0x05;
    for (size_t i = 0; i < 4; i++) {
        memcpy(rom + 16 + 0x4000 + 3 * i, (uint8_t[]){0x4C, 0x20, 0xA0}, 3);
    }
    write_bytes("mmc3.nes", rom, sizeof rom);
    write_bytes("mmc3.cdl", flags, sizeof flags);
    assert_contains(shell("frameshave disasm mmc3.nes --cdl mmc3.cdl --json -o out.s").out,
                    "[32768, 40960, 40960, 32768, 32768, 32768, 49152, 57344]");
}

static void bad_calls_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"--cdl short.cdl", "short.cdl: the log covers 4 bytes"},
        {"-o banked.nes", "would replace"},
        {"--cdl-out banked.nes", "would replace"},
        {"-o same --cdl-out same", "twice"},
        {"--range '$8000'", "say which"},
        {"--range '4:$8000'", "the bank"},
        {"--range '$0300'", "not in ROM"},
        {"--entry nowhere", "nowhere"},
        {"--core nestopia", "built-in"},
    };
    build_banked();
    write_text("short.cdl", "abcd");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Outcome outcome = shell("frameshave disasm banked.nes %s", cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
        assert_int_equal(outcome.status, 2);
    }
}

static void every_corpus_game_rebuilds(void **state) {
    (void)state;
    glob_t games;
    assert_int_equal(glob(corpus_path("games/*.nes"), 0, NULL, &games), 0);
    for (size_t i = 0; i < games.gl_pathc; i++) {
        const char *name = strrchr(games.gl_pathv[i], '/') + 1;
        assert_rebuilds(games.gl_pathv[i], format_text("--guess '%s/%.*s.fm2'", corpus_path("starts"),
                                                       (int)strlen(name) - 4, name));
    }
    globfree(&games);
    assert_rebuilds(corpus_path("games/nesdoug-full-game.nes"),
                    format_text("--symbols '%s'", corpus_path("symbols/nesdoug-full-game.labels.txt")));
}

// Their games are not here, so blank cartridges of the same size stand in.
static void real_logs_keep_their_flags(void **state) {
    (void)state;
    const char *tennis = corpus_path("symbols/tennis.cdl");
    const char *warrior = corpus_path("symbols/dragon-warrior-4.cdl");
    static uint8_t rom[16 + 32 * BANK] = {'N', 'E', 'S', 0x1A, 1, 1};
    write_bytes("blank.nes", rom, 16 + BANK + 0x2000);
    assert_int_equal(
        shell("frameshave disasm blank.nes --cdl '%s' --cdl-out out.cdl && cmp out.cdl '%s'", tennis, tennis)
            .status,
        0);
    memcpy(rom + 4, (uint8_t[]){32, 0, 0x10}, 3);
    write_bytes("blank.nes", rom, sizeof rom);
    assert_int_equal(shell("frameshave disasm blank.nes --cdl '%s' --cdl-out out.cdl", warrior).status, 0);
    const uint8_t *given = read_bytes(warrior).data + 9;
    const Buffer written = read_bytes("out.cdl");
    for (size_t i = 0; i < written.size; i++) {
        assert_int_equal(written.data[i] & 0x43, (given[i] & 3) | (given[i] & 0x80 ? 0x42 : 0));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_code_is_followed_and_the_data_is_not),
        cmocka_unit_test(any_symbols_give_source_that_builds),
        cmocka_unit_test(noise_rebuilds_on_every_board),
        cmocka_unit_test(a_replay_writes_fceuxs_flags),
        cmocka_unit_test(mesens_flags_are_translated),
        cmocka_unit_test(a_log_says_where_a_bank_was_mapped),
        cmocka_unit_test(bad_calls_are_refused),
        cmocka_unit_test(every_corpus_game_rebuilds),
        cmocka_unit_test(real_logs_keep_their_flags),
    };
    return RUN_TESTS(tests);
}
