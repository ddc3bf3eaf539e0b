// libretro-bare CORE ROM MOVIE: prints how many rounds of load, run and save a core does in a CPU second
// after that movie, in this process and with nothing else to do. A search on the core cannot be faster.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/system.h"
#include "machine/libretro/core.h"
#include "movie/game.h"

enum { SECONDS = 2, RUN_LENGTH = 30 };

static double measure(Core *core, uint8_t *start, uint8_t *state, size_t size) {
    core->serialize(start, size);
    const clock_t began = clock();
    size_t rounds = 0;
    while (clock() - began < SECONDS * CLOCKS_PER_SEC) {
        for (int i = 0; i < RUN_LENGTH; i++, rounds++) {
            core->unserialize(i == 0 ? start : state, size);
            core_run(core, PAD_RIGHT);
            core->serialize(state, size);
        }
    }
    return (double)rounds * CLOCKS_PER_SEC / (double)(clock() - began);
}

static bool run(char **words, Error *error) {
    Mailbox mailbox = {0};
    Core core = {.mailbox = &mailbox};
    Game *game =
        game_open(&(GameRequest){.rom = words[2], .movie = words[3], .libretro.core = words[1]}, error);
    bool measured = false;
    if (game && core_order_fill(&mailbox.order, game->libretro, error) && core_load(&core, error)) {
        for (size_t frame = 0; frame < game->movie.frames; frame++) {
            core_run(&core, game->movie.inputs[frame]);
        }
        const size_t size = core.serialize_size();
        // Whole pages, as in a search: some cores copy far more slowly to a block from malloc.
        uint8_t *start = pages_new(size, error);
        uint8_t *state = pages_new(size, error);
        measured = start && state;
        if (measured) {
            printf("%.0f\n", measure(&core, start, state, size));
        }
        pages_free(start, size);
        pages_free(state, size);
    }
    game_close(game);
    return measured;
}

int main(int count, char **words) {
    Error error = {"usage: libretro-bare CORE ROM MOVIE"};
    if (count != 4 || !run(words, &error)) {
        fprintf(stderr, "%s\n", error.text);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
