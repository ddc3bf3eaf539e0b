// Pokes, frozen bytes, Game Genie codes and contact sheets.
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "support/expect.h"
#include "support/support.h"

#define PLAY "frameshave play demo.nes demo.fm2 "

static int set_up(void **state) {
    return scratch_enter(state) ||
           shell("frameshave demo --files . && cp " SOURCE_DIR "/tests/code/banked.s . && "
                 "cl65 -t none -o banked.nes banked.s")
               .status;
}

static const char *watched(const char *line) {
    return json_as_cell(json_object_get(shell_json("%s --json", line), "watch"));
}

static void a_poke_follows_its_frame(void **state) {
    (void)state;
    assert_string_equal(watched(PLAY "--frames 30 --poke '29: $18=2' --watch 'u8[$18]'"), "2");
    assert_string_equal(watched(PLAY "--frames 100 --symbols demo.labels --poke '29:gems = 1' --watch gems"),
                        "2");
    assert_string_equal(watched(PLAY "--frames 100 --poke '29..end: $18=1' --poke 'end: u16be[$700]=$1234' "
                                     "--watch 'u8[$18]' --watch 'u8[$701]'"),
                        "1,52");
    assert_stderr(2, "never comes", PLAY "--frames 30 --poke '30: $18=2'");
    assert_stderr(2, "one value", PLAY "--poke '30: $18=1..2'");
    assert_stderr(2, "not in this game's RAM", PLAY "--poke '30: $8000=1'");
    assert_stderr(2, "FRAME: ADDRESS=VALUE", PLAY "--poke '$18=1'");
}

// The codes and their meanings are the examples of the NES Game Genie's published format.
static void genie_codes_change_the_rom(void **state) {
    (void)state;
    assert_string_equal(watched(PLAY "--frames 0 --genie gossip --watch 'u8[$D1DD]'"), "20");
    static uint8_t rom[16 + 0x10000] = {'N', 'E', 'S', 0x1A, 4, 0, 0x20};
    rom[16 + 0x14A7] = 3;
    write_bytes("three.nes", rom, sizeof rom);
    rom[16 + 0x14A7] = 4;
    write_bytes("four.nes", rom, sizeof rom);
    assert_string_equal(watched("frameshave play three.nes --frames 0 --genie ZEXPYGLA --watch 'u8[$94A7]'"),
                        "2");
    assert_string_equal(watched("frameshave play four.nes --frames 0 --genie ZEXPYGLA --watch 'u8[$94A7]'"),
                        "4");
    // $07 at $8001, the operand of the first instruction in banks 1 and 2. The fixed bank is never there.
    assert_string_equal(watched("frameshave play banked.nes --frames 9 --genie YAAAPA --watch 'u8[$60]' "
                                "--watch 'u8[$61]' --watch 'u8[$C001]'"),
                        "7,7,255");
    assert_stderr(2, "no Game Genie code", PLAY "--genie GOSSIB");
}

static void a_movie_made_with_cheats_says_so(void **state) {
    (void)state;
    write_text("p.lua", "return { rom = 'demo.nes', inputs = { '', 'Left', 'Right', 'A' }, goal = 'frame > "
                        "20 and u8[$700] == 9', max_frames = 40, width = 200 }");
    assert_says(0, "made with cheats",
                "frameshave search p.lua --threads 1 --freeze '$700=9' --genie gossip -o cheat.fm2");
    assert_contains((const char *)read_bytes("cheat.fm2").data,
                    "cheats: --freeze '$0700=9' --genie GOSSIP\n");
    assert_stderr(0, "may not sync without them: --freeze", "frameshave play demo.nes cheat.fm2");
    assert_string_equal(shell("frameshave play demo.nes cheat.fm2 --freeze '$700=9' --genie GOSSIP").err, "");
    assert_stderr(2, "not in this game's RAM", PLAY "--freeze '$4000=1'");
}

static void a_patch_leaves_the_movie_its_own_rom(void **state) {
    (void)state;
    static const char patch[] = "PATCH\0\x30\0\0\1\x55"
                                "EOF";
    write_bytes("one.ips", patch, sizeof patch - 1);
    assert_string_equal(shell(PLAY "--patch one.ips").err, "");
    assert_stderr(0, "another ROM", "frameshave play gate.nes demo.fm2 --patch one.ips");
}

static uint8_t *read_png(const char *path, png_image *image) {
    *image = (png_image){.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(image, path));
    image->format = PNG_FORMAT_RGB;
    uint8_t *rgb = malloc(3 * (size_t)image->width * image->height);
    assert_true(png_image_finish_read(image, NULL, rgb, 0, NULL));
    return rgb;
}

static void a_sheet_holds_the_screenshots(void **state) {
    (void)state;
    enum { GAP = 4, CAPTION = 23 };
    assert_int_equal(
        shell(PLAY "--frames 401 --sheet sheet.png --sheet-from 100 --sheet-step 100 --screenshot last.png")
            .status,
        0);
    png_image whole;
    png_image last;
    uint8_t *sheet = read_png("sheet.png", &whole);
    uint8_t *shot = read_png("last.png", &last);
    assert_int_equal(whole.width, 2 * (last.width + GAP) + GAP);
    for (size_t y = 0; y < last.height; y++) {
        const size_t start =
            (2 * (size_t)CAPTION + last.height + y) * whole.width + last.width + 2 * (size_t)GAP;
        assert_memory_equal(sheet + 3 * start, shot + 3 * y * last.width, 3 * (size_t)last.width);
    }
    free(sheet);
    free(shot);
    assert_stderr(2, "667 pictures", PLAY "--sheet all.png --sheet-step 1");
}

static void a_board_with_every_kind_of_memory_shows_its_oam(void **state) {
    (void)state;
    static const uint8_t mmc5[16 + 0x8000] = {'N', 'E', 'S', 0x1A, 2, 0, 0x52};
    write_bytes("mmc5.nes", mmc5, sizeof mmc5);
    assert_string_equal(watched("frameshave play mmc5.nes --frames 1 --poke '0: $14005=9' --freeze '$6000=7' "
                                "--watch 'u8[$14005]'"),
                        "9");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_poke_follows_its_frame),
        cmocka_unit_test(genie_codes_change_the_rom),
        cmocka_unit_test(a_movie_made_with_cheats_says_so),
        cmocka_unit_test(a_patch_leaves_the_movie_its_own_rom),
        cmocka_unit_test(a_sheet_holds_the_screenshots),
        cmocka_unit_test(a_board_with_every_kind_of_memory_shows_its_oam),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
