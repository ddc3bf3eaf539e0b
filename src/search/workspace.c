#include "search/workspace.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "movie/replay.h"

enum { GREENZONE_SHARE = 32 }; // of the memory

typedef struct {
    const Movie *movie;
    double began;
    double limit;
} StartTimer;

// Finds out early that playing the start would use up the time limit. A short overrun is no reason to refuse.
static bool check_time(void *context, Machine *machine, size_t frame, StepResult result, Error *error) {
    (void)machine, (void)result;
    enum { FRAMES_A_LOOK = 256, GRACE_SECONDS = 1 };
    const StartTimer *timer = context;
    const double spent = (frame + 1) % FRAMES_A_LOOK == 0 ? system_seconds() - timer->began : 0;
    const double needed = spent * (double)timer->movie->frames / (double)(frame + 1);
    return spent < GRACE_SECONDS / 4.0 || needed <= timer->limit + GRACE_SECONDS ||
           FAIL(error,
                "%s: playing its first %zu frames takes about %.0f s, which is more than --time allows",
                timer->movie->path, timer->movie->frames, needed);
}

bool workspace_open(Workspace *workspace, Game *game, const SearchOptions *options, Error *error) {
    *workspace = (Workspace){.game = game, .machine = machine_open(&game->spec, 1, error)};
    Machine *machine = workspace->machine;
    workspace->start = machine ? memory_new(machine->batch.size, 1, error) : NULL;
    StartTimer timer = {&game->movie, system_seconds(), options->seconds};
    if (!workspace->start || !replay_run(machine, &game->movie, game->movie.frames,
                                         timer.limit > 0 ? check_time : NULL, &timer, error)) {
        return false;
    }
    batch_get(&machine->batch, 0, workspace->start);
    return pool_open(&workspace->pool, &game->spec, options, error) &&
           greenzone_open(&workspace->greenzone, &game->spec, workspace->start,
                          search_memory(options) / GREENZONE_SHARE, error);
}

void workspace_close(Workspace *workspace) {
    greenzone_close(&workspace->greenzone);
    pool_close(&workspace->pool);
    machine_close(workspace->machine);
    free(workspace->start);
    game_close(workspace->game);
    *workspace = (Workspace){0};
}
