// `verify`: plays a movie in the real FCEUX.
#include "cli/options/verify.h"
#include "cli/options/game.h"

static Status run_verify(const Call *call, Error *error) {
    const GameRequest request = {.rom = call->words[0], .movie = call->words[1]};
    Game *game = call_open_game(call, request, error);
    if (!game) {
        return STATUS_BAD_INPUT;
    }
    json_t *object = json_pack("{sI}", "frames", (json_int_t)game->movie.frames);
    const Status status = call_verify(call, game, &game->movie, object, error);
    game_close(game);
    if (call->json && status != STATUS_BAD_INPUT) {
        return print_json(object, status, error);
    }
    json_decref(object);
    return status;
}

static const Option verify_options[] = {FCEUX_OPTION, {0}};

const Command verify_commands[] = {
    {.name = "verify",
     .words = "ROM MOVIE",
     .fewest_words = 2,
     .most_words = 2,
     .summary = "Play a movie in the real FCEUX, and find where it departs from our core",
     .example = "frameshave verify demo.nes demo.fm2",
     .options = {verify_options, game_options},
     .run = run_verify},
    {0},
};
