// Debian's real cores.
#include <string.h>

#include "rig.h"

// Skips the test where that core is not installed.
static LibretroRequest real_core(const char *core, const char *rom) {
    Error error;
    const LibretroRequest request = {.core = core, .rom = rom};
    LibretroSetup *setup = libretro_setup_new(&request, &error);
    if (!setup) {
        assert_contains(error.text, "is installed");
        print_message("%s\n", error.text);
        skip();
    }
    libretro_setup_free(setup);
    return request;
}

static void assert_area(const Rig *rig, size_t index, uint32_t address, uint32_t size) {
    assert_true(index < rig->machine->area_count);
    assert_int_equal(rig->machine->areas[index].address, address);
    assert_int_equal(rig->machine->areas[index].size, size);
}

static void assert_picture(const Rig *rig, uint32_t width, uint32_t height) {
    const Picture picture = machine_picture(rig->machine);
    assert_int_equal(picture.width, width);
    assert_int_equal(picture.height, height);
    assert_true(memcmp(picture.pixels, picture.pixels + 1, ((size_t)width * height - 1) * sizeof(uint32_t)) !=
                0);
}

static void assert_rom_at(const Rig *rig, uint32_t address, size_t offset) {
    const Buffer rom = read_bytes(rig->setup->rom_path);
    for (uint32_t i = 0; i < 16; i++) {
        assert_int_equal(rig_read(rig, address + i), rom.data[offset + i]);
    }
}

static Rig pass_trial_and_play(LibretroRequest request, size_t frames) {
    Error error;
    assert_string_equal(rig_trial(request, (MachineTrial){0}), "");
    Rig rig = rig_open(request);
    machine_play_straight(rig.machine);
    assert_ok(machine_start_drawing(rig.machine, &error), error);
    rig_play(&rig, 0, frames);
    return rig;
}

static void nestopia(void **state) {
    (void)state;
    shell("frameshave demo --files .");
    Rig rig = pass_trial_and_play(real_core("nestopia", "demo.nes"), 20);
    assert_string_equal(rig.machine->system, "NES");
    assert_area(&rig, 0, 0, 0x800);
    assert_picture(&rig, 256, 224);
    assert_int_equal(rig_read(&rig, 0x10), 40);
    rig_play(&rig, PAD_RIGHT, 20);
    assert_true(rig_read(&rig, 0x10) > 40);
    rig_close(&rig);
}

static void gambatte(void **state) {
    (void)state;
    Rig rig = pass_trial_and_play(real_core("gambatte", corpus_path("other/ucity.gbc")), 120);
    assert_area(&rig, 0, 0xC000, 0x2000);
    assert_area(&rig, 1, 0x10000, 0x6000);
    assert_area(&rig, 2, 0xA000, 0x2000);
    assert_picture(&rig, 160, 144);
    assert_rom_at(&rig, 0x134, 0x134);
    rig_close(&rig);
}

static void mgba_as_a_game_boy(void **state) {
    (void)state;
    Rig rig = pass_trial_and_play(real_core("mgba", corpus_path("other/blastah.gb")), 120);
    assert_area(&rig, 0, 0xC000, 0x2000);
    assert_area(&rig, 1, 0xFF80, 0x7F);
    assert_picture(&rig, 160, 144);
    assert_rom_at(&rig, 0x4100, 0x4100);
    rig_close(&rig);
}

static void mgba(void **state) {
    (void)state;
    Rig rig = pass_trial_and_play(real_core("mgba", corpus_path("other/anguna.gba")), 120);
    assert_area(&rig, 0, 0x3000000, 0x8000);
    assert_area(&rig, 1, 0x2000000, 0x40000);
    assert_picture(&rig, 240, 160);
    assert_rom_at(&rig, 0x80000A0, 0xA0);
    // KEYINPUT has a 0 for each button held, in the order A B Select Start Right Left Up Down R L.
    rig_play(&rig, PAD_LEFT | PAD_RIGHT | PAD_B | rig_button(&rig, "L"), 4);
    assert_int_equal(rig_read(&rig, 0x4000130), 0xCD);
    assert_int_equal(rig_read(&rig, 0x4000131), 0x01);
    rig_close(&rig);
}

static void bsnes(void **state) {
    (void)state;
    Rig rig = pass_trial_and_play(real_core("bsnes_mercury_performance", corpus_path("other/uwol.sfc")), 160);
    assert_area(&rig, 0, 0x7E0000, 0x20000);
    assert_picture(&rig, 256, 224);
    assert_rom_at(&rig, 0x818000, 0x8000);
    for (uint32_t address = 0; address < 64; address++) {
        assert_int_equal(rig_read(&rig, address), rig_read(&rig, 0x7E0000 + address));
    }
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nestopia), cmocka_unit_test(gambatte), cmocka_unit_test(mgba_as_a_game_boy),
        cmocka_unit_test(mgba),     cmocka_unit_test(bsnes),
    };
    return RUN_TESTS(tests);
}
