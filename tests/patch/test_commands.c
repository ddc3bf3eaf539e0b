// Patch files through the program: apply, create, info and merge, and --patch.
#include "base/archive.h"
#include "patch/executables.h"
#include "support/expect.h"

#define CRC_OF(file)                                                                                         \
    json_text_field(shell_json("frameshave patch apply " file " none.ips -o copy --json"), "crc32")

static void succeed(const char *line) {
    const Outcome outcome = shell("%s", line);
    assert_string_equal(outcome.status == 0 ? "" : format_text("%s%s.", outcome.out, outcome.err), "");
}

// game.nes, and hack.nes with one byte changed.
static int write_games(void **state) {
    (void)state;
    succeed("frameshave demo --files . && cp demo.nes game.nes");
    const Buffer rom = read_bytes("game.nes");
    rom.data[rom.size - 1] ^= 0xFF;
    write_bytes("hack.nes", rom.data, rom.size);
    write_text("none.ips", "PATCHEOF");
    return 0;
}

static void an_address_that_could_be_hex_is_refused(void **state) {
    (void)state;
    assert_stderr(2, "write $08000 if", "frameshave patch where game.nes 08000");
    assert_stderr(2, "write $0100 if", "frameshave patch where game.nes --offset 0100");
}

static void each_format_goes_there_and_back(void **state) {
    (void)state;
    static const char *const formats[] = {"IPS", "IPS32", "BPS", "UPS"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        succeed(format_text("frameshave patch create game.nes hack.nes -o p.%s", formats[i]));
        assert_string_equal(
            json_text_field(shell_json("frameshave patch info p.%s --json", formats[i]), "format"),
            formats[i]);
        assert_contains(shell("frameshave patch apply game.nes p.%s -o new", formats[i]).out,
                        CRC_OF("hack.nes"));
        assert_same_file("new", "hack.nes");
    }
    assert_contains(shell("frameshave patch info p.BPS").out, CRC_OF("game.nes"));
    succeed("frameshave patch apply hack.nes p.UPS --reverse -o old");
    assert_same_file("old", "demo.nes");
    assert_refused(1, "only a UPS", "frameshave patch apply hack.nes p.BPS --reverse -o out");
    assert_refused(2, "--format", "frameshave patch create game.nes hack.nes -o out");
    succeed("frameshave patch apply game.nes p.IPS -o converted --format bps");
    assert_same_file("converted", "p.BPS");
}

static void ips_prints_the_checksum_of_its_result(void **state) {
    (void)state;
    write_text("digits", "123456789");
    assert_string_equal(CRC_OF("digits"), "CBF43926");
}

static void the_source_is_never_changed(void **state) {
    (void)state;
    succeed("frameshave patch create game.nes hack.nes -o p.bps && ln -sf game.nes link");
    assert_refused(2, "replace the input", "frameshave patch apply game.nes p.bps -o link");
    assert_refused(2, "replace the input", "frameshave patch merge game.nes p.bps -o p.bps");
    assert_same_file("game.nes", "demo.nes");
}

static void a_header_difference_is_made_up_for(void **state) {
    (void)state;
    succeed("tail -c +17 game.nes >bare && tail -c +17 hack.nes >bare-hack && "
            "frameshave patch create bare bare-hack -o bare.bps && frameshave patch create game.nes hack.nes "
            "-o p.bps && "
            "{ head -c 512 /dev/zero; cat bare; } >copier && { head -c 7 game.nes; printf 'DiskDude!'; cat "
            "bare; } >dude");
    assert_stderr(0, "without its 16-byte header", "frameshave patch apply game.nes bare.bps -o found");
    assert_same_file("found", "hack.nes");
    succeed("frameshave patch apply copier bare.bps -o long && tail -c +513 long | cmp - bare-hack");
    succeed("frameshave patch apply game.nes bare.bps --skip-header 16 -o new");
    assert_same_file("new", "hack.nes");
    assert_refused(1, CRC_OF("game.nes"), "frameshave patch apply game.nes bare.bps --skip-header 0 -o out");

    assert_stderr(0, "with another header", "frameshave patch apply dude p.bps -o cleaned");
    assert_same_file("cleaned", "hack.nes");
    assert_refused(1, "with the 16-byte NES header", "frameshave patch apply bare p.bps -o out");
    succeed(
        "frameshave patch apply bare p.bps --nes-header \"$(head -c 16 game.nes | od -An -tx1)\" -o headed");
    assert_same_file("headed", "hack.nes");
}

static void ips_is_shifted_for_a_rom_with_no_header(void **state) {
    (void)state;
    static const char *const targets[] = {"hack", "pool"};
    succeed("tail -c +17 game.nes >bare.nes");
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        succeed(
            format_text("tail -c +17 %s.nes >wanted.nes && frameshave patch create game.nes %s.nes -o p.ips",
                        targets[i], targets[i]));
        assert_stderr(0, "16 bytes earlier", "frameshave patch apply bare.nes p.ips -o shifted");
        assert_same_file("shifted", "wanted.nes");
        succeed("frameshave patch merge bare.nes p.ips none.ips -o merged");
        assert_same_file("merged", "wanted.nes");
        // A patch that was made from the bare ROM is not shifted.
        succeed("frameshave patch create bare.nes wanted.nes -o own.ips && "
                "frameshave patch apply bare.nes own.ips -o same");
        assert_same_file("same", "wanted.nes");
    }
    // Nor is one that another program made, when its records show it.
    succeed("cp bare.nes bare.bin && { head -c 32 bare.nes; tail -c +33 wanted.nes; } >other.bin && "
            "frameshave patch create bare.bin other.bin -o other.ips && "
            "frameshave patch apply bare.nes other.ips -o same");
    assert_same_file("same", "other.bin");
}

static void zip_with_readme(const char *zip_path, const char *path) {
    Error error;
    const Buffer file = read_bytes(path);
    Buffer zip = {0};
    assert_ok(archive_build((ArchiveMember[]){{path, &file}, {"readme.txt", &file}}, 2, &zip, &error), error);
    write_bytes(zip_path, zip.data, zip.size);
    buffer_free(&zip);
}

static void a_zip_gives_its_member(void **state) {
    (void)state;
    zip_with_readme("game.zip", "game.nes");
    succeed(
        "frameshave patch create game.nes hack.nes -o p.bps && frameshave patch apply game.zip p.bps -o new");
    assert_same_file("new", "hack.nes");
    assert_refused(1, "the patch is for", "frameshave patch apply game.zip p.bps --raw -o out");
    assert_refused(2, "replace the input", "frameshave patch apply 'game.zip#game.nes' p.bps -o game.zip");
    zip_with_readme("hack.zip", "p.bps");
    succeed("frameshave patch apply game.zip hack.zip -o unzipped");
    assert_same_file("unzipped", "hack.nes");
    assert_refused(2, "holds no patch", "frameshave patch apply game.nes game.zip -o out");
    assert_refused(2, "replace the input", "frameshave patch apply game.nes 'hack.zip#p.bps' -o hack.zip");
}

static void merge_lists_clashes(void **state) {
    (void)state;
    succeed("printf abcdef >clean; for t in Xbcdef abcdYY abcZZZ; do printf $t >t; "
            "frameshave patch create clean t -o $t.bps || exit; done");
    succeed("frameshave patch merge clean Xbcdef.bps abcdYY.bps -o both.ips && frameshave patch apply clean "
            "both.ips -o new");
    assert_string_equal(read_bytes("new").data, "XbcdYY");
    const char *clashing = "frameshave patch merge clean Xbcdef.bps abcdYY.bps abcZZZ.bps -o out";
    assert_refused(1, "the patches clash", clashing);
    assert_string_equal(shell("%s", clashing).out,
                        "clash at 0x000004, length 2: abcdYY.bps and abcZZZ.bps\n");
    assert_int_equal(json_field(shell_json("%s --last-wins --json", clashing), "clash_count"), 1);
    assert_string_equal(read_bytes("out").data, "XbcZZZ");
}

static void metadata_stays_text(void **state) {
    (void)state;
    write_text("meta.ebp", "PATCHEOF{\"title\":\"\x1B[2J\xFF\"}");
    assert_string_equal(json_text_field(shell_json("frameshave patch info meta.ebp --json"), "metadata"),
                        "{\"title\":\"?[2J?\"}");
}

static void hostile_patches_are_refused_under_a_memory_cap(void **state) {
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip(); // the sanitizer needs more address space than the cap
#endif
    static const char far[] = "IPS32\x3F\0\0\0\0\1XEEOF";
    write_bytes("far.ips", far, sizeof far - 1);
    assert_refused(2, "the limit is", "ulimit -v 100000; frameshave patch apply game.nes far.ips -o out");
    Buffer runs = {0};
    buffer_append_text(&runs, "PATCH");
    for (uint32_t i = 0; i < 40000; i++) {
        buffer_append(&runs, "\0\0\0\0\0\xFF\xFFx", 8);
    }
    buffer_append_text(&runs, "EOF");
    write_bytes("runs.ips", runs.data, runs.size);
    buffer_free(&runs);
    assert_refused(2, "more than the limit",
                   "ulimit -v 100000; frameshave patch apply game.nes runs.ips -o out");
}

// With this patch the demo's first gem counts for three, which the plain game cannot reach so early.
static void write_gem_patch(void) {
    write_text("gems.lua", "return { blocks = { { at = 0xC52E, size = 4, expect = 'E6 18 A5 18', code = 'lda "
                           "#3\\nsta $18' } } }");
    succeed("frameshave patch apply demo.nes gems.lua -o gems.bps");
}

static void play_takes_patches(void **state) {
    (void)state;
    write_gem_patch();
    const char *play = "frameshave play demo.nes demo.fm2 --frames 100 --watch 'u8[0x18]' --json";
    assert_contains(shell("%s", play).out, "\"watch\": [1]");
    assert_contains(shell("%s --patch gems.bps", play).out, "\"watch\": [3]");
    assert_contains(shell("%s --patch none.ips --patch gems.lua", play).out, "\"watch\": [3]");
    write_bytes("other.ips",
                "PATCH\0\x05\x3E\0\1\xEA"
                "EOF",
                14);
    assert_refused(2, "gems.bps and other.ips clash at offset 0x53E",
                   format_text("%s --patch gems.bps --patch other.ips", play));
    assert_same_file("demo.nes", "game.nes");
}

static void search_takes_patches(void **state) {
    (void)state;
    write_gem_patch();
    write_text("third.lua",
               "return { rom = 'demo.nes', start = 'start.fm2', inputs = { '', 'Right', 'Right+A' }, "
               "goal = 'u8[$18] == 3', width = 64, max_frames = 10 }");
    succeed("awk '/^[|]/ && ++lines > 77 { exit } !/^length/' demo.fm2 >start.fm2");
    assert_int_equal(shell("frameshave search third.lua -o route.fm2").status, 1);
    assert_true(
        json_field(shell_json("frameshave search third.lua --patch gems.bps -o route.fm2 --json"), "found"));
}

static void code_may_be_inline_and_use_symbols(void **state) {
    (void)state;
    write_text("names.txt", "here = $C52E\ngems = $18\nx = $10\nlda = $11\nover = $12\n");
    assert_says(0, "sta $18",
                "frameshave demo --files . && frameshave patch asm demo.nes --symbols names.txt --at here "
                "--end here+4 --code 'over: lda #3' --code 'sta gems,x' -o named.nes");
    write_text("plain.s", "lda #3\nsta $18,x\n");
    assert_int_equal(shell("frameshave patch asm demo.nes plain.s --at 0xC52E --end 0xC532 -o plain.nes && "
                           "cmp plain.nes named.nes")
                         .status,
                     0);
    assert_says(2, "--code", "frameshave patch asm demo.nes --at 0xC52E --end 0xC532 -o none.nes");
    assert_says(
        2, "did you mean 'here'",
        "frameshave patch asm demo.nes plain.s --symbols names.txt --at hera --end 0xC532 -o none.nes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_format_goes_there_and_back, write_games),
        cmocka_unit_test_setup(an_address_that_could_be_hex_is_refused, write_games),
        cmocka_unit_test_setup(ips_prints_the_checksum_of_its_result, write_games),
        cmocka_unit_test_setup(the_source_is_never_changed, write_games),
        cmocka_unit_test_setup(a_header_difference_is_made_up_for, write_games),
        cmocka_unit_test_setup(ips_is_shifted_for_a_rom_with_no_header, write_games),
        cmocka_unit_test_setup(a_zip_gives_its_member, write_games),
        cmocka_unit_test_setup(merge_lists_clashes, write_games),
        cmocka_unit_test_setup(metadata_stays_text, write_games),
        cmocka_unit_test_setup(play_takes_patches, write_games),
        cmocka_unit_test_setup(search_takes_patches, write_games),
        cmocka_unit_test_setup(hostile_patches_are_refused_under_a_memory_cap, write_games),
        cmocka_unit_test(code_may_be_inline_and_use_symbols),
    };
    return RUN_TESTS(tests);
}
