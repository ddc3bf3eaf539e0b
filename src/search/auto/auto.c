// The auto strategy: sweeps through the levels, and keeps the best route. See game.h.
#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "search/auto/game.h"
#include "search/auto/other_routes.h"
#include "search/cluster.h"

enum { MOST_RETREATS = 3 }; // each goes back twice as many levels as the last

#define OTHER_ROUTES_SHARE 0.1 // of the time
#define RESERVE_FACTOR 1.2     // on the time that the quick sweep took for the levels that are left

typedef struct {
    GameSearch game;
    CheckpointReader *saved;
    Playthrough furthest; // where it got stuck
    SearchEnd end;
    double seconds;       // for the sweeps
    double quick_seconds; // for each frame
    bool rest_syncs;      // the best route's later levels still play after `current`
} Sweeper;

static bool copy_playthrough(Playthrough *copy, const Playthrough *whole, Error *error) {
    const uint32_t entry = playthrough_levels(whole) - 1;
    const uint32_t first = playthrough_entry(whole, entry)->frame;
    if (!playthrough_cut(copy, whole, entry, error)) {
        return false;
    }
    buffer_append(&copy->inputs, playthrough_inputs(whole) + first,
                  (whole->last.frame - first) * sizeof(Input));
    copy->last = whole->last;
    copy->reaches_goal = whole->reaches_goal;
    return buffer_ok(&copy->inputs, error);
}

static uint32_t cost_of(const GameSearch *game, const Playthrough *playthrough) {
    uint32_t frames = playthrough->last.frame;
    while (game->problem->coast > 0 && frames > 0 && playthrough_inputs(playthrough)[frames - 1] == 0) {
        frames--;
    }
    return frames;
}

static bool offer(GameSearch *game, const Playthrough *playthrough, Error *error) {
    if (!playthrough->reaches_goal ||
        (game->best.reaches_goal && cost_of(game, playthrough) > cost_of(game, &game->best))) {
        return true;
    }
    Playthrough copy = {0};
    const bool copied = copy_playthrough(&copy, playthrough, error);
    playthrough_free(copied ? &game->best : &copy);
    game->best = copied ? copy : game->best;
    game->run.progress.best_frames = game->best.last.frame;
    return copied;
}

// Puts the later levels of the best route after `current`.
static bool splice(Sweeper *sweeper, Error *error) {
    GameSearch *game = &sweeper->game;
    const Playthrough *best = &game->best;
    const uint32_t entry = playthrough_find(best, game->current.last.level);
    sweeper->rest_syncs = false;
    if (game->current.reaches_goal || entry == playthrough_levels(best)) {
        return true;
    }
    const uint32_t first = playthrough_entry(best, entry)->frame;
    Playthrough spliced = {0};
    const bool ran = copy_playthrough(&spliced, &game->current, error) &&
                     playthrough_extend(&spliced, &game->tracer, playthrough_inputs(best) + first,
                                        best->last.frame - first, error) &&
                     offer(game, &spliced, error);
    sweeper->rest_syncs = spliced.reaches_goal;
    playthrough_free(&spliced);
    return ran;
}

static bool describe(const Playthrough *playthrough, SearchEnd end, SearchResult *result, Error *error) {
    result->end = playthrough->reaches_goal ? SEARCH_FOUND : end;
    result->levels = playthrough_levels(playthrough) - !playthrough->reaches_goal;
    return playthrough_route(playthrough, &result->route, error);
}

static void save_levels(GameSearch *game) {
    const SearchOptions *options = game->run.options;
    SearchResult so_far = {0};
    Error error;
    if (options->save && (!describe(game->best.reaches_goal ? &game->best : &game->current,
                                    SEARCH_INTERRUPTED, &so_far, &error) ||
                          !options->save(options->save_context, &so_far, &error))) {
        error_set(&game->run.result->mishap, "a finished level was not saved: %s", error.text);
    }
    search_result_free(&so_far);
}

// A level gets time by its length. While the old route's later levels do not sync, time is kept back to find
// them again.
static LevelRequest plan_level(Sweeper *sweeper) {
    GameSearch *game = &sweeper->game;
    LevelRequest request = {sweeper->seconds > 0 ? EFFORT_TIMED : EFFORT_USUAL, sweeper->seconds,
                            sweeper->saved};
    if (sweeper->seconds == 0 || !game->problem->evaluator.has_levels) {
        return request;
    }
    const uint32_t exit = game_old_exit(game, game->current.last.level);
    if (exit == 0) {
        request.effort = EFFORT_QUICK;
        return request;
    }
    const uint32_t entry =
        playthrough_entry(&game->best, playthrough_find(&game->best, game->current.last.level))->frame;
    const double rest = game->best.last.frame - exit;
    const double left = sweeper->seconds - game->run.now;
    const double spare = left - (sweeper->rest_syncs ? 0 : RESERVE_FACTOR * sweeper->quick_seconds * rest);
    const double share = (exit - entry) / (exit - entry + rest);
    request.deadline = game->run.now + MAX(MIN(left * share, spare), left * share / 4);
    return request;
}

// Searches the level that had no route together with some before it, so that they may be left in another way.
static bool go_back(GameSearch *game, uint32_t entry, Error *error) {
    for (uint32_t levels = 1U << game->retreats++; levels > 0 && entry > 0; levels--) {
        buffer_append(&game->joined, &playthrough_entry(&game->current, entry)->level, sizeof(int32_t));
        entry = game_entry_before(game, entry);
    }
    return buffer_ok(&game->joined, error) && playthrough_cut(&game->current, &game->current, entry, error);
}

// Sets `*over` if the search cannot go on.
static bool play_level(Sweeper *sweeper, bool *over, Error *error) {
    GameSearch *game = &sweeper->game;
    const uint32_t entry = playthrough_levels(&game->current) - 1;
    const bool played = game_play_level(game, plan_level(sweeper), &sweeper->end, error);
    checkpoint_close(sweeper->saved);
    sweeper->saved = NULL;
    if (!offer(game, &game->current, error) || !played) {
        return false;
    }
    if (playthrough_levels(&game->current) >= playthrough_levels(&sweeper->furthest) + (game->retreats > 0) &&
        !game->best.reaches_goal && !copy_playthrough(&sweeper->furthest, &game->current, error)) {
        return false;
    }
    if (sweeper->end != SEARCH_FOUND) {
        *over = entry == 0 || game->retreats == MOST_RETREATS || auto_is_past(&game->run, sweeper->seconds);
        return *over || go_back(game, entry, error);
    }
    game->retreats = 0;
    if (!splice(sweeper, error)) {
        return false;
    }
    if (!game->current.reaches_goal) {
        save_levels(game);
    }
    *over = auto_is_past(&game->run, sweeper->seconds);
    sweeper->end = *over ? auto_stop_reason(&game->run) : sweeper->end;
    return true;
}

static bool sweep(Sweeper *sweeper, Error *error) {
    GameSearch *game = &sweeper->game;
    const bool has_levels = game->problem->evaluator.has_levels;
    bool over = has_levels && sweeper->seconds == 0 && game->sweeps > 0;
    sweeper->rest_syncs = game->current.last.frame == 0;
    while (!over) {
        const bool was_quick = sweeper->seconds > 0 && has_levels && !game->best.reaches_goal;
        if (!play_level(sweeper, &over, error)) {
            return false;
        }
        if (game->current.reaches_goal && !(over && game->run.result->interrupted)) {
            sweeper->quick_seconds = game->run.now / game->current.last.frame;
            sweeper->rest_syncs = true;
            over |= !was_quick;
            game->sweeps++;
            if (!over) {
                save_levels(game);
            }
            if (!playthrough_cut(&game->current, &game->current, 0, error)) {
                return false;
            }
        }
        // A level that was cut short has saved itself.
        if (has_levels && (!over || game->current.last.frame == 0) && !game->run.result->interrupted) {
            game_save(game, NULL, NULL);
        }
    }
    return true;
}

static bool find_other_routes(GameSearch *game, Error *error) {
    SearchResult *result = game->run.result;
    const uint32_t wanted = game->problem->other_routes;
    result->others = memory_new(wanted, sizeof *result->others, error);
    bool found = result->others && other_routes_find(&game->tracer, &result->route, result->others, wanted,
                                                     &result->other_count, error);
    for (OtherRoute *other = result->others; found && other < result->others + result->other_count; other++) {
        Playthrough played = {0};
        found = playthrough_extend(&played, &game->tracer, other->route.inputs, other->route.frames, error);
        other->route.stage = played.last.stage;
        other->route.score = played.last.score;
        playthrough_free(&played);
    }
    return found;
}

static bool take_reference(GameSearch *game, Error *error) {
    Playthrough reference = {0};
    const bool taken = playthrough_extend(&reference, &game->tracer, game->problem->reference,
                                          game->problem->reference_frames, error) &&
                       offer(game, &reference, error);
    playthrough_free(&reference);
    return taken;
}

static bool search(Sweeper *sweeper, Error *error) {
    GameSearch *game = &sweeper->game;
    SearchResult *result = game->run.result;
    result->findings = memory_new(game->run.options->pool->state_size, 1, error);
    if (!result->findings || !tracer_open(&game->tracer, game->problem, &game->run, error) ||
        !playthrough_extend(&game->current, &game->tracer, NULL, 0, error) ||
        !game_resume(game, &sweeper->saved, error) || !take_reference(game, error)) {
        return false;
    }
    // The other ranks would wait for one that has failed.
    if (!sweep(sweeper, error) && !(game->best.reaches_goal && game->run.options->cluster->ranks == 1 &&
                                    search_note_cut_short(result, error))) {
        return false;
    }
    result->shortest = game->best.reaches_goal && !result->dropped && !result->mishap.text[0];
    return describe(game->best.reaches_goal ? &game->best : &sweeper->furthest, sweeper->end, result,
                    error) &&
           (result->end != SEARCH_FOUND || game->problem->other_routes == 0 ||
            find_other_routes(game, error));
}

bool auto_search(const SearchProblem *problem, const SearchOptions *options, SearchResult *result,
                 Error *error) {
    if (!problem->evaluator.has_goal) {
        return FAIL(error, "the auto strategy seeks a goal; for the best score, use the beam strategy");
    }
    Sweeper sweeper = {.game = {.run = {.options = options, .result = result, .began = system_seconds()},
                                .problem = problem,
                                .checkpoint_clock = {.every = options->checkpoint_every}},
                       .seconds =
                           options->seconds * (problem->other_routes > 0 ? 1 - OTHER_ROUTES_SHARE : 1)};
    GameSearch *game = &sweeper.game;
    result->dropped = true;
    pool_describe(options->pool, result);
    checkpoint_schedule(&game->checkpoint_clock, 0, 0);
    const bool ran = search(&sweeper, error);
    checkpoint_close(sweeper.saved);
    tracer_close(&game->tracer);
    playthrough_free(&game->current);
    playthrough_free(&game->best);
    playthrough_free(&sweeper.furthest);
    buffer_free(&game->joined);
    return ran;
}
