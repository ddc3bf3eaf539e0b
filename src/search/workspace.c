#include "search/workspace.h"

#include <stdlib.h>

#include "base/memory.h"
#include "movie/replay.h"

enum { GREENZONE_SHARE = 32 }; // of the memory

bool workspace_open(Workspace *workspace, Game *game, const SearchOptions *options, Error *error) {
    *workspace = (Workspace){.game = game, .machine = machine_open(&game->spec, 1, error)};
    Machine *machine = workspace->machine;
    workspace->start = machine ? memory_new(machine->batch.size, 1, error) : NULL;
    if (!workspace->start || !replay_run(machine, &game->movie, game->movie.frames, NULL, NULL, error)) {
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
