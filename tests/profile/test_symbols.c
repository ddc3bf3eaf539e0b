#include <inttypes.h>
#include <string.h>

#include "profile/symbols.h"
#include "support/support.h"

static Symbols parse(const char *path, const char *text) {
    Error error;
    Symbols symbols = {0};
    assert_ok(symbols_parse(&symbols, path, text, strlen(text), &error), error);
    return symbols;
}

// Each symbol as "name address offset size type;". Frees the set.
static void expect_listing(Symbols symbols, const char *expected) {
    Buffer listing = {0};
    for (size_t i = 0; i < symbols.count; i++) {
        const Symbol *symbol = &symbols.items[i];
        buffer_format(&listing, "%s %" PRId64 " %" PRId64 " %u %s;", symbol->name, symbol->address,
                      symbol->rom_offset, symbol->size, expr_type_name(symbol->type));
    }
    assert_string_equal(buffer_text(&listing), expected);
    buffer_free(&listing);
    symbols_free(&symbols);
}

static void refuse(const char *path, const char *text, const char *message) {
    Error error;
    Symbols symbols = {0};
    assert_false(symbols_parse(&symbols, path, text, strlen(text), &error));
    assert_contains(error.text, message);
    symbols_free(&symbols);
}

static void both_kinds_of_watch_list_are_read(void **state) {
    (void)state;
    expect_listing(parse("a.WCH", "\r\n2\r\n00000\t0070\tb\ts\t0\tPlayer X\r\n00001\t0000\tS\tS\t0\t\r\n"
                                  "00002\t6000\tw\th\t1\t1st (raw)\r\n"),
                   "Player_X 112 -1 1 s8;_1st_raw 24576 -1 2 u16be;");
    expect_listing(
        parse("a.wch", "SystemID NES\n0010\td\tu\t0\tWRAM\tRNG?\n0\tS\t_\t1\t\t\n11\tb\tu\t1\tRAM\tRNG\n"),
        "RNG 24592 -1 4 u32;RNG_0011 17 -1 1 u8;");
    expect_listing(parse("a.wch", "SystemID GB\n10\tb\tu\t0\tWRAM\tand\n"), "and_ 49168 -1 1 u8;");
    expect_listing(parse("a.wch", "SystemID NES\n1F\tb\tu\t0\tRAM\t\n"), "ram_001F 31 -1 1 u8;");
    Symbols symbols = parse("a.wch", "SystemID NES\n1\tb\tu\t0\tOAM\ta\n2\tb\tu\t0\tRAM\tb\n");
    assert_contains(buffer_text(&symbols.warnings), "line 2 is left out");
    expect_listing(symbols, "b 2 -1 1 u8;");
    refuse("a.wch", "hello\n", "no line of it is a watch");
}

static void no_line_is_dropped_without_a_word(void **state) {
    (void)state;
#define WCH(row) "SystemID NES\n" row "\n2\tb\tu\t0\tRAM\tb\n"
#define DBG(row) "version\tmajor=2,minor=0\n" row "\nsym\tname=\"b\",val=2\nspan\tid=0\n"
    static const char *const files[][3] = {
        {"a.wch", WCH("\033[32m1\tb\tu\t0\tRAM\ta\033[0m"), "'?[32m1' is not a hexadecimal address"},
        {"a.wch", WCH("1\ts\t0\tRAM\ta"), "a row needs an address, a tab, and the size"},
        {"a.wch", WCH("1\tb\t\033[32ms\t0\tRAM\ta"), "after the size come"},
        {"a.wch", WCH("0010"), "a row needs an address"},
        {"a.dbg", DBG("\033[32msym\tname=\"a\",val=1"), "it does not begin with a word"},
        {"a.mlb", "NesChrRom:0:tile\nNesInternalRan:1:a\nR:2:b\n",
         "there is no address for its place in NesInternalRan"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const Symbols symbols = parse(files[i][0], files[i][1]);
        const char *warnings = buffer_text(&symbols.warnings);
        assert_contains(warnings, format_text("line 2 is left out: %s", files[i][2]));
        assert_ptr_equal(strchr(warnings, '\n'), strrchr(warnings, '\n'));
        expect_listing(symbols, "b 2 -1 1 u8;");
    }
    refuse("a.dbg", DBG("sym\tname=\"a\",va"), "a.dbg:2: this symbol is not an import");
    refuse("a.nl", "\033[32m$1#a#\n", "a.nl:1:");
    refuse("a.labels", "\033[32mal 1 .a\n", "a.labels:1:");
}

static void written_watch_lists_read_back(void **state) {
    (void)state;
    static const char *const texts[] = {[WATCH_BIZHAWK] = "SystemID NES\n0010\tw\ts\t1\tSystem Bus\tspeed\n",
                                        [WATCH_FCEUX] = "\n1\n00000\t0010\tw\ts\t1\tspeed\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Error error;
        Buffer text = {0};
        Symbols symbols = parse("a.wch", texts[1 - i]);
        assert_ok(symbols_format_wch(&symbols, (WatchDialect)i, "NES", &text, &error), error);
        assert_string_equal(buffer_text(&text), texts[i]);
        buffer_free(&text);
        symbols_free(&symbols);
    }
}

static void name_lists_have_hex_sizes_and_banks(void **state) {
    (void)state;
    Symbols symbols = parse("dir.1/g.nes.ram.nl", "$0300/10#balls#first\n\\second\n$0010##note\n");
    assert_string_equal(symbols_at(&symbols, 0x30F)->comment, "first\nsecond");
    assert_null(symbols_at(&symbols, 0x310));
    expect_listing(symbols, "balls 768 -1 16 u8; 16 -1 1 u8;");
    expect_listing(parse("g.nes.1A.nl", "$C001#reset#\n"), "reset 49153 425985 1 u8;");
    refuse("g.nl", "$1#a#\n$XY#b#\n", "g.nl:2: '$XY' is not a hexadecimal address");
}

static void mesen_labels_are_offsets(void **state) {
    (void)state;
    Symbols symbols =
        parse("a.mlb", "\xEF\xBB\xBFP:7FF0:last:a: b\\nc\nNesPrgRom:10:banked\nNesSaveRam:0001-0002:hp\n"
                       "NesChrRom:0:tile\nG:2000:control\n");
    assert_string_equal(symbols.items[0].comment, "a: b\nc");
    symbols_place(&symbols, &(Rom){.mapper = 2, .prg_size = 0x8000});
    expect_listing(symbols, "last 65520 32752 1 u8;banked -1 16 1 u8;hp 24577 -1 2 u8;control 8192 -1 1 u8;");
    refuse("a.mlb", "R:20-10:a", "a.mlb:1: the range ends");
}

static void ld65_files_agree_with_the_rom_that_it_links(void **state) {
    (void)state;
    write_text(
        "a.cfg",
        "MEMORY { Z: start=16, size=9, file=\"\"; H: start=0, size=16, fill=yes;\n"
        "A: start=$8000, size=$4000, fill=yes; B: start=$8000, size=$4000, fill=yes; C: start=0, size=9; }\n"
        "SEGMENTS { ZEROPAGE: load=Z, type=zp; CODE: load=A, type=ro; RODATA: load=B, type=ro;\n"
        "TILES: load=C, type=ro; }\n");
    write_text("a.s", "LIVES = 3\n.zeropage\nspeed: .res 2\n.code\nnop\nmain: lda #LIVES\n@loop: bne @loop\n"
                      ".rodata\n.byte 0, 0\nfar: .byte $5A\n.segment \"TILES\"\ntile: .byte 0\n");
    assert_int_equal(shell("ca65 -g a.s && ld65 -C a.cfg -o a.nes --dbgfile a.dbg -Ln a.labels a.o").status,
                     0);
    Error error;
    Symbols symbols = {0};
    assert_ok(symbols_load(&symbols, "a.dbg", &error), error);
    assert_int_equal(read_bytes("a.nes").data[ROM_HEADER_SIZE + symbols_find(&symbols, "far")->rom_offset],
                     0x5A);
    assert_int_equal(symbols_find(&symbols, "far")->address, 0x8002);
    assert_int_equal(symbols_find(&symbols, "speed")->rom_offset, SYMBOL_NOWHERE);
    assert_string_equal(symbols_at(&symbols, 17)->name, "speed");
    assert_true(symbols_find(&symbols, "LIVES")->equate && symbols_find(&symbols, "_loop")->local);
    assert_null(symbols_find(&symbols, "tile"));
    symbols_free(&symbols);
    assert_ok(symbols_load(&symbols, "a.labels", &error), error);
    assert_int_equal(symbols_find(&symbols, "main")->address, 0x8001);
    symbols_free(&symbols);
    expect_listing(parse("vice.lbl", "al C:0801 .go\nal C:0801 .go\n"), "go 2049 -1 1 u8;");
    refuse("old.dbg", "version\tmajor=1,minor=2\n", "version 2");
    refuse("notes.txt", "hello\n", "notes.txt:1: this is not a label");
}

static void published_files_are_read(void **state) {
    (void)state;
    static const struct {
        const char *file;
        const char *name;
        int64_t address;
    } samples[] = {
        {"zelda-fceux.wch", "Fairy_Conter", 0x627}, {"smb2-ram-map.wch", "Is_On_Ground", 0x5A},
        {"monopoly.wch", "RNG_05F2", 0x5F2},        {"lupin.nes.ram.nl", "vRenderActive", 0x19},
        {"main.nes.0.nl", "chr_data", 0x8810},      {"dragon-warrior-4.mlb", "PpuMask_2001", 0x2001},
        {"example.nes.dbg", "nmi", 0x8058},         {"nesdoug-full-game.labels.txt", "_BoxGuy1", 0x4F0}};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        const char *path = corpus_path(format_text("symbols/%s", samples[i].file));
        Error error;
        Symbols symbols = {0};
        assert_ok(symbols_load(&symbols, path, &error), error);
        assert_int_equal(symbols_find(&symbols, samples[i].name)->address, samples[i].address);
        symbols_free(&symbols);
    }
}

static void assignments_are_labels(void **state) {
    (void)state;
    expect_listing(parse("a.inc", "; RAM\r\ngems = $18\r\nx=0x10 ; a = b\ny := x + 1\nlives EQU 50\n"
                                  "clock: .equ $20\nal 00C000 .reset\nmask = %0101\n"),
                   "gems 24 -1 1 u8;x 16 -1 1 u8;y 17 -1 1 u8;lives 50 -1 1 u8;clock 32 -1 1 u8;"
                   "reset 49152 -1 1 u8;");
    refuse("a.txt", "gems = $18\nlda gems\n", "a.txt:2: this is not a label such as 'lives = $18'");
}

static void mesen_labels_of_other_systems_get_their_addresses(void **state) {
    (void)state;
    expect_listing(parse("a.mlb", "SnesPrgRom:10:code\nSnesWorkRam:10094-10095:x\nWORK:19:power\n"),
                   "x 8323220 -1 2 u8;power 8257561 -1 1 u8;");
    expect_listing(parse("a.mlb", "GbWorkRam:202:x\nGbWorkRam:2000:banked\nGbHighRam:1:pad\n"),
                   "x 49666 -1 1 u8;pad 65409 -1 1 u8;");
    expect_listing(parse("a.mlb", "GbaIntWorkRam:10:x\nPceWorkRam:0:y\n"), "x 50331664 -1 1 u8;");
    const Outcome outcome = shell("frameshave demo --files . && echo GbWorkRam:0:x >gb.mlb && "
                                  "frameshave ram demo.nes --symbols gb.mlb");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "gb.mlb: these labels are for the Game Boy, but the game is for the NES");
    write_text("snes.wch", "SystemID SNES\n000094\tw\tu\t0\tWRAM\tx\n");
    assert_contains(shell("frameshave ram demo.nes --symbols snes.wch").err, "these labels are for the SNES");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_kinds_of_watch_list_are_read),
        cmocka_unit_test(no_line_is_dropped_without_a_word),
        cmocka_unit_test(written_watch_lists_read_back),
        cmocka_unit_test(name_lists_have_hex_sizes_and_banks),
        cmocka_unit_test(mesen_labels_are_offsets),
        cmocka_unit_test(ld65_files_agree_with_the_rom_that_it_links),
        cmocka_unit_test(published_files_are_read),
        cmocka_unit_test(assignments_are_labels),
        cmocka_unit_test(mesen_labels_of_other_systems_get_their_addresses),
    };
    return RUN_TESTS(tests);
}
