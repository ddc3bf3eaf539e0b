// RAM and lag flags that were recorded from BizHawk's two NES cores, against ours after every frame.
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "machine/nes/state.h"
#include "movie/game.h"
#include "movie/replay.h"
#include "nes/cartridge.h"

// A recording holds each address's value in every frame, then each frame's lag flag.
static void check_recording(const char *name, const char *rom, Emulator emulator) {
    const char *core = emulator_names[emulator];
    assert_int_equal(
        shell("xz -dc '%s' >recording", corpus_path(format_text("bizhawk/%s.%s.xz", name, core))).status, 0);
    Error error;
    Buffer recording = {0};
    assert_ok(file_read("recording", 1 << 24, &recording, &error), error);
    const size_t frames = recording.size / (RAM_SIZE + 1);
    Game *game = game_open(&(GameRequest){.rom = corpus_path(format_text("games/%s.nes", rom)),
                                          .movie = corpus_path(format_text("bizhawk/%s.fm2", name)),
                                          .has_emulator = true,
                                          .emulator = emulator,
                                          .any_rom = true},
                           &error);
    assert_ok(game, error);
    assert_int_equal(game->movie.frames, frames);
    Machine *machine = machine_for(&game->spec.nes, 1);
    for (size_t frame = 0; frame < frames; frame++) {
        const bool lagged = !replay_step(machine, &game->movie, frame).polled;
        const uint8_t *ram = replay_ram(machine);
        for (size_t address = 0; address <= RAM_SIZE; address++) {
            if ((address < RAM_SIZE ? ram[address] : lagged) != recording.data[address * frames + frame]) {
                fail_msg("%s on %s: frame %zu differs at $%03zX ($800 is the lag flag)", name, core, frame,
                         address);
            }
        }
    }
    machine_close(machine);
    game_close(game);
    buffer_free(&recording);
}

static void every_byte_and_lag_flag_is_as_recorded(void **state) {
    (void)state;
    const Buffer table = read_bytes(corpus_path("bizhawk/traces.tsv"));
    Span rest = span_of(buffer_text(&table));
    span_cut(&rest, '\n');
    uint32_t count = 0;
    while (rest.length > 0) {
        Span line = span_cut(&rest, '\n');
        const Span name = span_cut(&line, '\t');
        const Span rom = span_cut(&line, '\t');
        for (Emulator emulator = EMULATOR_NESHAWK; emulator <= EMULATOR_QUICKNES; emulator++) {
            if (strstr(format_text("%.*s", SPAN_ARGS(line)), emulator_names[emulator])) {
                check_recording(format_text("%.*s", SPAN_ARGS(name)), format_text("%.*s", SPAN_ARGS(rom)),
                                emulator);
                count++;
            }
        }
    }
    assert_true(count >= 45);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_byte_and_lag_flag_is_as_recorded)};
    return RUN_TESTS(tests);
}
