// Lanes against single consoles in live play of real games.
#include "base/text.h"
#include "movie/game.h"
#include "movie/replay.h"
#include "nes/lockstep.h"

static void check_game(const char *name, const char *rom, const char *start, uint32_t round) {
    static const uint32_t widths[] = {64, 32, 16};
    Error error;
    Game *game = game_open(&(GameRequest){.rom = rom, .movie = start, .any_rom = true}, &error);
    assert_ok(game, error);
    // Each game is played on FCEUX's timing at full width, and on one of the others at a narrower one.
    for (uint32_t pass = 0; pass < 2; pass++) {
        game->spec.nes.emulator = pass == 0   ? EMULATOR_FCEUX
                                  : round % 2 ? EMULATOR_NESHAWK
                                              : EMULATOR_CONSOLE;
        game->spec.nes.compiles_at_once = round % 3 != 0;
        Machine *machine = machine_for(&game->spec.nes, 1);
        assert_ok(replay_run(machine, &game->movie, game->movie.frames, NULL, NULL, &error), error);
        lockstep_check(&(Lockstep){.name = name,
                                   .setup = &game->spec.nes,
                                   .start = machine->batch.rows,
                                   .lanes = widths[pass * (1 + round / 2 % 2)],
                                   .frames = 90,
                                   .buttons = 0xFF & ~(PAD_START | PAD_SELECT),
                                   .change = 6,
                                   .seed = round});
        machine_close(machine);
    }
    game_close(game);
}

static void lanes_equal_one_lane_in_every_game(void **state) {
    (void)state;
    const Buffer table = read_bytes(corpus_path("starts/starts.tsv"));
    Span rest = span_of(buffer_text(&table));
    span_cut(&rest, '\n');
    uint32_t count = 0;
    while (rest.length > 0) {
        Span line = span_cut(&rest, '\n');
        const Span game = span_cut(&line, '\t');
        const char *name = format_text("%.*s", SPAN_ARGS(game));
        check_game(name, corpus_path(format_text("games/%s.nes", name)),
                   corpus_path(format_text("starts/%s.fm2", name)), count++);
    }
    assert_true(count >= 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(lanes_equal_one_lane_in_every_game)};
    return RUN_TESTS(tests);
}
