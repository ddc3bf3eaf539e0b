#include "search/moves/heat_map.h"

#include <math.h>

#include "base/memory.h"

bool heat_map_sweep(ShotPlanner *planner, const MoveStart *start, HeatMap *map, Error *error) {
    const ShotParameters *parameters = &planner->player->move->parameters;
    const uint32_t grid = shot_grid_size(parameters, GRID_MAIN);
    for (uint32_t cell = 0; cell < grid; cell++) {
        planner->shots[cell] = (SweepShot){start, shot_of_grid(parameters, GRID_MAIN, cell)};
    }
    if (!planner_play(planner, grid, NULL)) {
        return false;
    }
    map->columns = parameter_grid_size(&parameters->items[0], GRID_MAIN);
    map->rows = parameters->count > 1 ? parameter_grid_size(&parameters->items[1], GRID_MAIN) : 1;
    map->scores = memory_new(map->columns, map->rows * sizeof(float), error);
    const uint32_t depth = grid / map->columns / map->rows;
    const ShotPlan before = {.stage = start->stage};
    for (uint32_t spot = 0; map->scores && spot < map->columns * map->rows; spot++) {
        float best = NAN;
        for (uint32_t cell = spot * depth; cell < (spot + 1) * depth; cell++) {
            if (outcome_succeeded(&planner->outcomes[cell])) {
                const ShotPlan plan = plan_extend(&before, 0, &planner->outcomes[cell], (ScoreOffset){0});
                best = fmaxf(best, plan.gains ? (float)plan.score : 0);
            }
        }
        map->scores[spot % map->rows * map->columns + spot / map->rows] = best;
    }
    return map->scores != NULL;
}
