// Boards against the real FCEUX, in every byte of RAM after every frame.
#include <stdlib.h>
#include <string.h>

#include "nes/board_probe.h"

static bool follows_fceux(const Rom *rom, const char *name, uint32_t reset_frame, bool pal) {
    write_bytes("board.nes", rom->file.data, rom->file.size);
    const Outcome outcome =
        shell("(printf 'version 3\\npalFlag %d\\nport0 1\\nport1 0\\n'; yes '|0|........|||' | head -n %d | "
              "sed '%us/0/1/') >idle.fm2 && frameshave verify board.nes idle.fm2",
              pal, PROBE_FRAMES, reset_frame);
    if (outcome.status != 0) {
        print_error("%s: %s%s", name, outcome.out, outcome.err);
    }
    return outcome.status == 0;
}

// FCEUX is slow to start. So it gets only one board for each kind of IRQ, unless FRAMESHAVE_RANDOM_PROGRAMS
// asks for so many programs on each. Seed 0 is in test_boards.c for all boards. Odd seeds have a Reset.
static void seeded_programs_agree_with_fceux(void **state) {
    (void)state;
    const char *asked = getenv("FRAMESHAVE_RANDOM_PROGRAMS");
    const char *only = getenv("FRAMESHAVE_MAPPER");
    uint32_t failures = 0;
    for (size_t i = 0; i < probed_board_count; i++) {
        const uint32_t mapper = probed_boards[i].mapper;
        const bool chosen =
            only ? strtoul(only, NULL, 10) == mapper : asked || mapper == 5 || mapper == 24 || mapper == 69;
        for (uint32_t seed = !asked; chosen && seed < (asked ? strtoul(asked, NULL, 10) : 2); seed++) {
            Rom rom = board_probe_make(&probed_boards[i], seed);
            failures += !follows_fceux(&rom, format_text("mapper %u, seed %u", mapper, seed),
                                       seed % 2 ? PROBE_FRAMES / 2 : PROBE_FRAMES + 1, seed % 4 == 3);
            rom_free(&rom);
        }
    }
    assert_int_equal(failures, 0);
}

static void a_result_that_cannot_play_is_named_beforehand(void **state) {
    (void)state;
    Rom rom = cartridge_assemble((Board){30, 0x20000, 0, true}, "reset: jmp reset");
    write_bytes("flash.nes", rom.file.data, rom.file.size);
    rom_free(&rom);
    write_text("flash.lua",
               "return { rom = 'flash.nes', inputs = { 'A' }, goal = 'u8[0] == 0', strategy = 'beam', "
               "max_frames = 2 }");
    assert_contains(shell("frameshave search flash.lua --threads 1 -o flash.fm2").err,
                    "cannot play the result");
    assert_null(strstr(shell("frameshave search flash.lua --threads 1 -o flash.bk2").err, "cannot play"));
    assert_contains(shell("frameshave search flash.lua --mapper 69 --emulator quicknes -o fme7.sol").err,
                    "may desync");
    assert_contains(shell("frameshave play flash.nes --frames 1 --mapper 5 --emulator quicknes").err,
                    "only in part");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(seeded_programs_agree_with_fceux),
                                       cmocka_unit_test(a_result_that_cannot_play_is_named_beforehand)};
    return RUN_TESTS(tests);
}
