// The front end's side of the API, against the mock core. The mock itself refuses to load if the environment
// calls are answered wrongly.
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "machine/libretro/rows.h"
#include "rig.h"

static uint32_t read_word(const Rig *rig, uint32_t address) {
    return rig_read(rig, address) | (uint32_t)rig_read(rig, address + 1) << 8;
}

static void buttons_reach_their_retropad_bits(void **state) {
    (void)state;
    static const char *const names[] = {"B", "Y", "Select", "Start", "Up", "Down", "Left", "Right",
                                        "A", "X", "L",      "R",     "L2", "R2",   "L3",   "R3"};
    Rig rig = rig_open(mock_request("", NULL));
    for (uint32_t id = 0; id < COUNT_OF(names); id++) {
        rig_play(&rig, rig_button(&rig, names[id]) | rig_button(&rig, format_text("P2 %s", names[15 - id])),
                 1);
        assert_int_equal(read_word(&rig, MOCK_PAD1), 1 << id);
        assert_int_equal(read_word(&rig, MOCK_PAD2), 1 << (15 - id));
    }
    assert_int_equal(machine_step(rig.machine, &(Input){0}, 0).polled, 0);
    assert_int_equal(rig_read(&rig, MOCK_FRAMES), 16);
    assert_true(rig.machine->frames_per_second == 50);
    rig_close(&rig);
}

static void each_system_has_its_own_buttons(void **state) {
    (void)state;
    static const struct {
        const char *system, *has, *lacks;
    } cases[] = {{"NES", "P2 A", "L"},
                 {"gb", "Start", "P2 A"},
                 {"GBA", "R", "X"},
                 {"SNES", "P2 Y", "L2"},
                 {"DOS", "Key Enter", "A"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Rig rig = rig_open(mock_request("", &(LibretroOption){"host_system", cases[i].system}));
        assert_true(rig_button(&rig, cases[i].has) && !rig_button(&rig, cases[i].lacks));
        rig_close(&rig);
    }
    assert_string_equal(libretro_system_of_rom("my.games/ZELDA.SFC")->name, "SNES");
}

static void keys_are_polled_and_announced(void **state) {
    (void)state;
    LibretroRequest request = mock_request("", NULL);
    request.keys = (const char *[]){"F5", "key leftshift"};
    request.key_count = 2;
    Rig rig = rig_open(request);
    const Input shift = rig_button(&rig, "Key LeftShift");
    rig_play(&rig, shift, 3);
    assert_int_equal(rig_read(&rig, MOCK_KEY_POLLED), 1);
    rig_keep(&rig);
    rig_play(&rig, rig_button(&rig, "Key F5"), 1);
    assert_int_equal(rig_read(&rig, MOCK_KEY_POLLED), 0);
    assert_int_equal(rig_read(&rig, MOCK_KEY_RELEASES), 1);
    // In the loaded state the key is still down, so holding it is no new press.
    rig_load(&rig, &rig);
    rig_play(&rig, shift, 1);
    assert_int_equal(rig_read(&rig, MOCK_KEY_PRESSES), 1);
    assert_int_equal(rig_read(&rig, MOCK_KEY_RELEASES), 0);
    rig_close(&rig);

    request.keys = (const char *[]){"Up", "Escap"};
    assert_contains(rig_refusal(request), "the nearest is Escape");
    request.keys = (const char *[]){"Up", "UP"};
    assert_contains(rig_refusal(request), "Key Up is named twice");
    request.key_count = LIBRETRO_KEY_LIMIT + 1;
    assert_contains(rig_refusal(request), "the limit is 30");
}

static uint8_t speed_with(const LibretroOption *options, size_t count) {
    LibretroRequest request = mock_request("", options);
    request.option_count = count;
    Rig rig = rig_open(request);
    rig_play(&rig, PAD_RIGHT, 1);
    const uint8_t speed = rig_read(&rig, MOCK_X);
    rig_close(&rig);
    return speed;
}

static void options_have_defaults_and_are_checked(void **state) {
    (void)state;
    const LibretroOption options[] = {{"mock_speed", "2"}, {"mock_speed", "top"}};
    assert_int_equal(speed_with(options, 0), 1);
    assert_int_equal(speed_with(options, 1), 2);
    assert_int_equal(speed_with(options, 2), 9);
    static const struct {
        LibretroOption option;
        const char *message;
    } bad[] = {{{"mock_sped", "2"}, "did you mean mock_speed?"},
               {{"colour", "2"}, "it has mock_speed"},
               {{"mock_speed", "3"}, "choose from 1|2|Top"},
               {{"mock_speed", "1\nx=2"}, "on one line"},
               {{"host_system", "Amiga"}, "choose from Libretro, NES"},
               {{"host_timeout", "soon"}, "core option host_timeout"},
               {{"dosbox_pure_cycles", "max"}, "follows this computer's speed"},
               {{"host_timeout", "0"}, "more than 0"},
               {{"host_firmware", "absent"}, "absent: cannot list it"},
               {{"host_state_size", "1G"}, "limit of 256 MiB"},
               {{"host_other", "1"}, "the host's options are"}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_contains(rig_refusal(mock_request("", &bad[i].option)), bad[i].message);
    }
}

static void what_cannot_run_is_refused_with_the_reason(void **state) {
    (void)state;
    assert_contains(rig_refusal(mock_request("refuse", NULL)),
                    "cannot load game.mock: the firmware is missing");
    assert_contains(rig_refusal(mock_request("blind", NULL)), "shows none of the game's memory");
    write_text("game.zip", "");
    assert_contains(rig_refusal((LibretroRequest){.core = MOCK_CORE, .rom = "game.zip"}),
                    "unpack that first");
    assert_contains(rig_refusal((LibretroRequest){.core = MOCK_CORE, .rom = "absent.mock"}),
                    "absent.mock: cannot read");
    static const char *const cores[][2] = {{"absent", "no libretro core called \"absent\""},
                                           {"absent.so", "absent.so: cannot read"},
                                           {"game.mock", "not a libretro core for this computer"},
                                           {BUILD_DIR "/tests/not_a_core.so", "it has no retro_api_version"}};
    for (size_t i = 0; i < COUNT_OF(cores); i++) {
        assert_contains(rig_refusal((LibretroRequest){.core = cores[i][0], .rom = "game.mock"}), cores[i][1]);
    }
}

static void a_core_is_found_by_name_and_may_want_a_path(void **state) {
    (void)state;
    setenv("LIBRETRO_DIRECTORY", BUILD_DIR "/tests", 1);
    setenv("MOCK_NEEDS_PATH", "1", 1);
    Rig rig = rig_open((LibretroRequest){.core = "mock", .rom = mock_request("", NULL).rom});
    unsetenv("MOCK_NEEDS_PATH");
    rig_play(&rig, 0, 1);
    assert_int_equal(rig_read(&rig, MOCK_FRAMES), 1);
    rig_close(&rig);
}

static void the_memory_map_is_followed(void **state) {
    (void)state;
    Rig rig = rig_open(mock_request("maps", NULL));
    assert_int_equal(rig.machine->area_count, 2);
    assert_int_equal(rig.machine->areas[0].address, MOCK_RAM);
    rig_play(&rig, PAD_RIGHT, 3);
    rig_keep(&rig);
    for (uint8_t x = 3; x < 6; x++, rig_play(&rig, PAD_RIGHT, 1)) {
        assert_int_equal(rig_read(&rig, MOCK_RAM + MOCK_X), x);
        assert_int_equal(rig_read(&rig, MOCK_RAM + 0x700 + MOCK_X), x);
        assert_int_equal(rig_read(&rig, 0x4000 + MOCK_X), x);
        assert_int_equal(rig_read(&rig, MOCK_VIDEO + offsetof(MockVideo, x)), x);
    }
    rig_load(&rig, &rig);
    assert_int_equal(rig_read(&rig, MOCK_VIDEO + offsetof(MockVideo, x)), 3);
    Error error;
    assert_ok(machine_check_address(rig.machine, MOCK_VIDEO, &error), error);
    assert_false(machine_check_address(rig.machine, MOCK_HOLE, &error));
    assert_contains(error.text, "no memory at $1800; this game's RAM is $1000-$10FF $3000-$3001");
    static const uint32_t bytes[][2] = {{MOCK_HOLE + MOCK_X, 0}, {0x5000, 0},
                                        {MOCK_BIG, 0x12},        {MOCK_BIG + 1, 0x34},
                                        {MOCK_ROM + 5, 0x15},    {MOCK_ROM + 0x15, 0x15},
                                        {MOCK_ROM + 0x25, 0x25}, {MOCK_ROM + 0x45, 0x35},
                                        {MOCK_ROM + 0x65, 0x25}, {MOCK_ROM + 0x105, 0x15}};
    for (size_t i = 0; i < COUNT_OF(bytes); i++) {
        assert_int_equal(rig_read(&rig, bytes[i][0]), bytes[i][1]);
    }
    rig_close(&rig);
}

static void pictures_come_in_every_pixel_format(void **state) {
    (void)state;
    static const char *const formats[] = {"maps", "maps 565", "maps 8888"};
    static const uint32_t expected[] = {0xFF0000, 0x00FF00, 0x0000FF, 0xFFFFFF, 0, 0, 0, 0};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        Error error;
        Rig rig = rig_open(mock_request(formats[i], NULL));
        rig_play(&rig, 0, 2);
        assert_int_equal(rig_read(&rig, MOCK_VIDEO + offsetof(MockVideo, enabled)), 0);
        assert_ok(machine_start_drawing(rig.machine, &error), error);
        rig_play(&rig, 0, 2);
        assert_int_equal(rig_read(&rig, MOCK_VIDEO + offsetof(MockVideo, enabled)), 3);
        const Picture picture = machine_picture(rig.machine);
        assert_int_equal(picture.width * picture.height, COUNT_OF(expected));
        assert_memory_equal(picture.pixels, expected, sizeof expected);
        rig_close(&rig);
    }
}

static uint64_t identity_of(LibretroRequest request) {
    Error error;
    LibretroSetup *setup = libretro_setup_new(&request, &error);
    assert_ok(setup, error);
    const uint64_t identity = setup->identity;
    libretro_setup_free(setup);
    return identity;
}

static void identity_covers_core_rom_options_and_firmware(void **state) {
    (void)state;
    shell("mkdir -p bios/below; echo 1 >bios/below/boot.rom; cp %s same.so; cp same.so other.so; echo "
          ">>other.so",
          MOCK_CORE);
    const LibretroOption firmware = {"host_firmware", "bios"};
    const uint64_t plain = identity_of(mock_request("", NULL));
    assert_int_equal(identity_of((LibretroRequest){.core = "same.so", .rom = "game.mock"}), plain);
    assert_int_not_equal(identity_of((LibretroRequest){.core = "other.so", .rom = "game.mock"}), plain);
    assert_int_not_equal(identity_of(mock_request("maps", NULL)), plain);
    assert_int_not_equal(identity_of(mock_request("", &(LibretroOption){"mock_speed", "2"})), plain);
    assert_int_equal(identity_of(mock_request("", &(LibretroOption){"host_timeout", "1m"})), plain);
    const uint64_t before = identity_of(mock_request("", &firmware));
    write_text("bios/below/boot.rom", "2");
    assert_int_not_equal(identity_of(mock_request("", &firmware)), before);
}

static void touched_marks_just_the_bytes_that_change(void **state) {
    (void)state;
    enum { SIZE = 8192 };
    Error error;
    Batch batch;
    Rows rows;
    assert_ok(batch_create(&batch, LIBRETRO_LANES, SIZE, &error) && rows_open(&rows, &batch, &error), error);
    Random random = {1};
    for (int round = 0; round < 200; round++) {
        uint8_t bytes[SIZE] = {0};
        batch_fill(&batch, bytes);
        const uint32_t row = random_below(&random, SIZE - 1);
        const uint32_t size = 1 + random_below(&random, SIZE - row);
        for (uint32_t changes = random_below(&random, 40); changes > 0; changes--) {
            bytes[row + random_below(&random, size)] = 1;
        }
        const uint32_t lane = random_below(&random, batch.lanes);
        rows_refresh(&rows);
        rows_select(&rows, lane);
        rows_update(&rows, row, bytes + row, size);
        assert_memory_equal(batch.touched, bytes, SIZE);
        rows_refresh(&rows);
        rows_select(&rows, lane);
        assert_memory_equal(rows.state, bytes, SIZE);
        rows_select(&rows, lane ^ 1);
        assert_memory_equal(rows.state, batch.base, SIZE);
    }
    rows_close(&rows);
    batch_destroy(&batch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buttons_reach_their_retropad_bits),
        cmocka_unit_test(each_system_has_its_own_buttons),
        cmocka_unit_test(keys_are_polled_and_announced),
        cmocka_unit_test(options_have_defaults_and_are_checked),
        cmocka_unit_test(what_cannot_run_is_refused_with_the_reason),
        cmocka_unit_test(a_core_is_found_by_name_and_may_want_a_path),
        cmocka_unit_test(the_memory_map_is_followed),
        cmocka_unit_test(pictures_come_in_every_pixel_format),
        cmocka_unit_test(identity_covers_core_rom_options_and_firmware),
        cmocka_unit_test(touched_marks_just_the_bytes_that_change),
    };
    return RUN_TESTS(tests);
}
