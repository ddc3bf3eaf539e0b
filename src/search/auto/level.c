// Plays one level of a game: finds a route, shortens it, and tries the other exits of the level before.
#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "search/auto/game.h"
#include "search/auto/other_routes.h"
#include "search/auto/tidy.h"

enum {
    OTHER_EXITS = 3,
    EXIT_NARROWING = 8, // a pass from another exit is this much narrower than the last from the best
    LEAST_WIDTH = 64,
    OLD_MAP_WIDTH = 512,
};

// Of a level's time, what its passes leave for what follows them.
#define COAST_SHARE 0.3
#define EXITS_SHARE 0.12
#define LAST_SHARE 0.02

typedef struct {
    GameSearch *game;
    LevelRequest request;
    uint32_t entry;
    LevelProblem problem;
    Solver solver;
} LevelSearch;

uint32_t game_entry_before(const GameSearch *game, uint32_t entry) {
    do {
        entry--;
    } while (entry > 0 && levels_include(&game->joined, playthrough_entry(&game->current, entry)->level));
    return entry;
}

uint32_t game_old_exit(const GameSearch *game, int32_t level) {
    const Playthrough *best = &game->best;
    uint32_t entry = playthrough_find(best, level);
    if (entry == playthrough_levels(best)) {
        return 0;
    }
    do {
        entry++;
    } while (entry < playthrough_levels(best) &&
             levels_include(&game->joined, playthrough_entry(best, entry)->level));
    return entry < playthrough_levels(best) ? playthrough_entry(best, entry)->frame : best->last.frame;
}

// The old route no longer plays from the new entry, but what it teaches from its own entry still holds.
static bool follow_old_map(LevelSearch *search, uint32_t old_entry, const Route *old, Error *error) {
    GameSearch *game = search->game;
    const double deadline = game->run.options->seconds;
    Solver *solver = memory_new(1, sizeof *solver, error);
    LevelProblem problem = {0};
    Route route = {0};
    bool ran = solver &&
               level_problem_open(&problem, &game->tracer, &game->best, old_entry, &game->joined, error) &&
               solver_open(solver, &game->run, &problem.problem, error) &&
               solver_offer(solver, old->inputs, old->frames, error);
    if (ran && solver->end == SEARCH_FOUND) {
        ran = solver_study(solver, error) && solver_run_round(solver, deadline, error) &&
              solver_try_start(solver, &search->problem.problem,
                               (uint32_t)auto_scale_steps(&game->run, OLD_MAP_WIDTH), 2 * old->frames,
                               deadline, &route, error) &&
              (!route.inputs || solver_offer(&search->solver, route.inputs, route.frames, error));
    }
    if (solver) {
        solver_close(solver);
    }
    free(solver);
    free(route.inputs);
    level_problem_close(&problem);
    return ran;
}

static bool start_from_old_route(LevelSearch *search, Error *error) {
    const GameSearch *game = search->game;
    const uint32_t entry = playthrough_find(&game->best, search->problem.own);
    if (entry == playthrough_levels(&game->best)) {
        return true;
    }
    const uint32_t first = playthrough_entry(&game->best, entry)->frame;
    const Route old = {.inputs = playthrough_inputs(&game->best) + first,
                       .frames = game_old_exit(game, search->problem.own) - first};
    return solver_offer(&search->solver, old.inputs, old.frames, error) &&
           (search->solver.end == SEARCH_FOUND || follow_old_map(search, entry, &old, error));
}

static bool find_route(LevelSearch *search, Error *error) {
    Solver *solver = &search->solver;
    const double deadline = search->game->run.options->seconds;
    if (search->request.saved && !solver_resume(solver, search->request.saved, error)) {
        return false;
    }
    if (solver->studied.inputs) {
        return true;
    }
    return start_from_old_route(search, error) &&
           (solver->end == SEARCH_FOUND || solver_find_route(solver, deadline, error)) &&
           (solver->end != SEARCH_FOUND || (solver->is_proven && !solver->problem->evaluator.has_levels) ||
            auto_is_past(solver->run, search->request.deadline) || solver_study(solver, error));
}

// The time by which only this share of the level's time is left.
static double leaving(const LevelSearch *search, double share) {
    const double now = search->game->run.now;
    const double deadline = search->request.deadline;
    return deadline > now ? deadline - (deadline - now) * share : deadline;
}

// An untimed search that is interrupted is saved as it was before the round, so that it goes on in the same
// way.
static bool run_round(LevelSearch *search, double deadline, Error *error) {
    GameSearch *game = search->game;
    Solver *solver = &search->solver;
    SolverSnapshot before = solver_snapshot(solver);
    before.best = (Route){0};
    if (!route_copy(&before.best, solver->best.inputs, solver->best.frames, error)) {
        return false;
    }
    const bool ran = solver_run_round(solver, deadline, error);
    const bool is_last =
        auto_is_past(&game->run, deadline) || !solver_may_gain(solver, search->request.effort);
    if (ran && (is_last || game->run.now >= game->checkpoint_clock.due)) {
        const SolverSnapshot after = solver_snapshot(solver);
        game_save(game, solver, game->run.result->interrupted && deadline == 0 ? &before : &after);
    }
    free(before.best.inputs);
    return ran;
}

static bool tries_exits(const LevelSearch *search) {
    return search->entry > 0 && search->request.effort != EFFORT_QUICK &&
           !search->game->tracer.pool->traits.slow;
}

static bool shorten(LevelSearch *search, Error *error) {
    Solver *solver = &search->solver;
    const double share =
        LAST_SHARE + (tries_exits(search) ? EXITS_SHARE : 0) + (solver->problem->coast > 0 ? COAST_SHARE : 0);
    const double deadline = leaving(search, share);
    while (solver->studied.inputs && solver_may_gain(solver, search->request.effort) &&
           !auto_is_past(solver->run, deadline)) {
        if (!run_round(search, deadline, error)) {
            return false;
        }
    }
    return true;
}

// Makes `through` the playthrough that leaves the level before by `exit`, if a pass from there beats it.
static bool try_exit(LevelSearch *search, const Route *exit, Playthrough *through, Error *error) {
    GameSearch *game = search->game;
    Solver *solver = &search->solver;
    Playthrough other = {0};
    LevelProblem problem = {0};
    Route route = {0};
    bool ran = playthrough_cut(&other, &game->current, game_entry_before(game, search->entry), error) &&
               playthrough_extend(&other, &game->tracer, exit->inputs, exit->frames, error);
    const uint32_t entry = playthrough_levels(&other) - 1;
    if (ran && other.last.level == search->problem.own && other.last.frame + 1 < through->last.frame) {
        ran = level_problem_open(&problem, &game->tracer, &other, entry, &game->joined, error) &&
              playthrough_extend(&other, &game->tracer, solver->best.inputs, solver->best.frames, error);
        // An exit from which the best route plays just as well is the same exit, as far as this level goes.
        const uint32_t first = playthrough_entry(&other, entry)->frame;
        if (ran &&
            !(other.last.frame == first + solver->best.frames && other.last.level == through->last.level)) {
            ran = solver_try_start(
                solver, &problem.problem, MAX(solver->plan.width / EXIT_NARROWING, LEAST_WIDTH),
                through->last.frame - first - 1, leaving(search, LAST_SHARE), &route, error);
        }
    }
    if (ran && route.inputs) {
        ran = playthrough_cut(through, &other, entry, error) &&
              playthrough_extend(through, &game->tracer, route.inputs, route.frames, error);
    }
    free(route.inputs);
    level_problem_close(&problem);
    playthrough_free(&other);
    return ran;
}

static bool try_exits(LevelSearch *search, Playthrough *through, Error *error) {
    GameSearch *game = search->game;
    const uint32_t before = game_entry_before(game, search->entry);
    const uint32_t first = playthrough_entry(&game->current, before)->frame;
    const Route best = {.inputs = playthrough_inputs(&game->current) + first,
                        .frames = game->current.last.frame - first};
    OtherRoute exits[OTHER_EXITS];
    uint32_t count = 0;
    LevelProblem problem = {0};
    Tracer tracer = {0};
    bool ran = level_problem_open(&problem, &game->tracer, &game->current, before, &game->joined, error) &&
               tracer_open(&tracer, &problem.problem, &game->run, error) &&
               other_routes_find(&tracer, &best, exits, OTHER_EXITS, &count, error);
    for (uint32_t i = 0; i < count; i++) {
        ran = ran && try_exit(search, &exits[i].route, through, error);
        free(exits[i].route.inputs);
    }
    tracer_close(&tracer);
    level_problem_close(&problem);
    return ran;
}

static bool play_best(LevelSearch *search, Playthrough *through, Error *error) {
    const Route *best = &search->solver.best;
    return playthrough_cut(through, &search->game->current, search->entry, error) &&
           playthrough_extend(through, &search->game->tracer, best->inputs, best->frames, error);
}

// Seeks the earliest last input. In a game of levels, a route that only ends the level is of no use.
static bool coast(LevelSearch *search, Playthrough *through, Error *error) {
    Playthrough coasting = {0};
    const bool ran =
        solver_coast(&search->solver, search->game->problem->coast, leaving(search, LAST_SHARE), error) &&
        play_best(search, &coasting, error);
    if (ran && coasting.reaches_goal) {
        const Playthrough old = *through;
        *through = coasting;
        coasting = old;
    }
    playthrough_free(&coasting);
    return ran;
}

static bool finish(LevelSearch *search, Playthrough *through, Error *error) {
    GameSearch *game = search->game;
    if (!play_best(search, through, error)) {
        return false;
    }
    if (!search->solver.studied.inputs || auto_is_past(&game->run, leaving(search, LAST_SHARE))) {
        return true;
    }
    if (game->problem->coast > 0 && through->reaches_goal) {
        return coast(search, through, error);
    }
    return !tries_exits(search) || try_exits(search, through, error);
}

// Tidies the last level of `current`, whichever exit it was entered by.
static bool tidy_level(GameSearch *game, int32_t level, Error *error) {
    Playthrough *current = &game->current;
    const uint32_t entry = playthrough_find(current, level);
    const uint32_t first = playthrough_entry(current, entry)->frame;
    Playthrough tidied = {0};
    LevelProblem problem = {0};
    Tracer tracer = {0};
    Route route = {0};
    bool ran = level_problem_open(&problem, &game->tracer, current, entry, &game->joined, error) &&
               tracer_open(&tracer, &problem.problem, &game->run, error) &&
               playthrough_route(current, &route, error);
    Route part = {.inputs = route.inputs + (ran ? first : 0), .frames = route.frames - first};
    ran = ran && route_tidy(&tracer, &part, game->run.options->seconds, error) &&
          playthrough_cut(&tidied, current, entry, error) &&
          playthrough_extend(&tidied, &game->tracer, part.inputs, part.frames, error);
    if (ran && tidied.reaches_goal == current->reaches_goal && tidied.last.level == current->last.level) {
        const Playthrough old = *current;
        *current = tidied;
        tidied = old;
    }
    free(route.inputs);
    tracer_close(&tracer);
    level_problem_close(&problem);
    playthrough_free(&tidied);
    return ran;
}

// A route that has been found outlives an error in the work on it.
static bool play(LevelSearch *search, SearchEnd *end, Error *error) {
    GameSearch *game = search->game;
    Solver *solver = &search->solver;
    Playthrough through = {0};
    bool ran = level_problem_open(&search->problem, &game->tracer, &game->current, search->entry,
                                  &game->joined, error) &&
               solver_open(solver, &game->run, &search->problem.problem, error) && find_route(search, error);
    *end = solver->end;
    ran = ran && (*end == SEARCH_FOUND ? shorten(search, error) && finish(search, &through, error)
                                       : play_best(search, &through, error));
    if (ran || (solver->end == SEARCH_FOUND && play_best(search, &through, &(Error){0}))) {
        playthrough_free(&game->current);
        game->current = through;
    } else {
        playthrough_free(&through);
    }
    SearchResult *result = game->run.result;
    result->dropped = !solver->is_proven ||
                      (game->problem->evaluator.has_levels && (search->entry > 0 || *end == SEARCH_FOUND));
    result->depth = playthrough_entry(&game->current, search->entry)->frame +
                    (*end == SEARCH_FOUND ? solver->best.frames : solver->depth);
    return ran;
}

bool game_play_level(GameSearch *game, LevelRequest request, SearchEnd *end, Error *error) {
    LevelSearch *search = memory_new(1, sizeof *search, error);
    if (!search) {
        return false;
    }
    search->game = game;
    search->request = request;
    search->entry = playthrough_levels(&game->current) - 1;
    game->run.progress.level = game->problem->evaluator.has_levels ? search->entry + 1 : 0;
    game->run.progress.level_frames = 0;
    const bool ran = play(search, end, error);
    const int32_t level = search->problem.own;
    solver_close(&search->solver);
    level_problem_close(&search->problem);
    free(search);
    return ran && (*end != SEARCH_FOUND || game->run.result->interrupted || tidy_level(game, level, error));
}
