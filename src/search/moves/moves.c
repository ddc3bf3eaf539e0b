#include "search/moves/moves.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "search/moves/genetic.h"
#include "search/moves/rounds.h"
#include "search/strategies.h"

// A beam wins the comparison of strategies in docs/performance.md.
enum { DEFAULT_WIDTH = 8 };

// Of a time limit, this share is kept for replaying the route and writing it.
#define TIME_KEPT 0.05
// A beam takes about its width times the greedy choice's time, and it is wasted unless it ends.
#define TIME_MARGIN 1.5

typedef struct {
    const MovesRequest *request;
    const SearchOptions *options;
    SearchResult *result;
    MovesResult *moves;
    MovePlayer player;
    ShotPlanner planner;
    MovesPass pass;
    ShotRoute best;
    double began;
    uint64_t memory; // the most that it may come to
} MovesSearch;

static double seconds_left(const MovesSearch *search) {
    return search->began + search->options->seconds * (1 - TIME_KEPT) - system_seconds();
}

static bool interrupted(const MovesSearch *search) {
    return search->options->interrupted && search->options->interrupted();
}

static uint32_t opening_frames(const MovesSearch *search) {
    return search->request->task->rules.opening;
}

// A search counts a route that has reached the last goal as still in the last stage.
static uint32_t stage_number(const MovesSearch *search, uint32_t goals_reached) {
    return MIN(goals_reached, (uint32_t)search->request->task->profile->stage_count - 1);
}

static bool keep_going(void *context) {
    const MovesSearch *search = context;
    return !interrupted(search) && (search->options->seconds == 0 || seconds_left(search) > 0);
}

static void show_progress(void *context, uint64_t steps) {
    MovesSearch *search = context;
    const MovesPass *pass = &search->pass;
    const SearchProgress progress = {.depth = opening_frames(search) + pass->leader.totals.frames,
                                     .stage = stage_number(search, pass->leader.stage),
                                     .score = pass->leader.totals.gain,
                                     .states = pass->positions,
                                     .steps = steps,
                                     .memory = search->memory,
                                     .seconds = system_seconds() - search->began};
    search_log_add(&search->result->log, &progress);
    search->result->widest = MAX(search->result->widest, pass->positions);
    if (search->options->watch) {
        search->options->watch(search->options->watch_context, &progress);
    }
}

// The sweeper has half of the budget.
static bool fit_width(MovesSearch *search, uint32_t *width, Error *error) {
    const MovePlayer *player = &search->player;
    const uint32_t wanted = player->task->problem.width ? player->task->problem.width : DEFAULT_WIDTH;
    const uint64_t budget = search_budget(search->options) / 2;
    const uint64_t fixed = planner_footprint(player) + genetic_footprint(player);
    const uint64_t each = rounds_position_footprint(player);
    if (budget < fixed + each) {
        return FAIL(error, "these moves do not fit in memory; raise --memory, or a 'stride'");
    }
    *width = (uint32_t)MIN(wanted, (budget - fixed) / each);
    search->memory = sweeper_capacity(player->sweeper) * player->state_size + fixed + *width * each;
    search->result->narrowed = *width < wanted;
    return true;
}

static bool run_pass(MovesSearch *search, uint32_t width, Error *error) {
    const SearchProblem *problem = &search->request->task->problem;
    const uint32_t room = MOVIE_FRAME_LIMIT - (uint32_t)search->request->task->game->movie.frames;
    const uint32_t most = problem->max_frames ? MIN(problem->max_frames, room) : room;
    search->pass = (MovesPass){.planner = &search->planner,
                               .roles = problem->roles,
                               .width = width,
                               .allowed = most - MIN(most, opening_frames(search)),
                               .best = &search->best};
    search->moves->width = width;
    search->result->log = (SearchLog){0};
    return rounds_play(&search->pass, error) || search->planner.stopped;
}

static bool run_passes(MovesSearch *search, uint32_t width, Error *error) {
    const double began = system_seconds();
    move_log_note(&search->planner.log, "The greedy choice");
    if (!run_pass(search, 1, error)) {
        return false;
    }
    search->moves->greedy_frames =
        search->best.finishes ? opening_frames(search) + search->best.totals.frames : 0;
    if (search->options->seconds > 0) {
        const double passes = seconds_left(search) / (TIME_MARGIN * (system_seconds() - began));
        width = (uint32_t)MAX(1, MIN(width, passes - search->request->heat_maps));
    }
    // A wider beam sweeps the same shots in its first round.
    if (width == 1 || search->planner.stopped || (search->pass.round == 1 && !search->best.finishes)) {
        return true;
    }
    move_log_note(&search->planner.log, "A beam of %u", width);
    return run_pass(search, width, error);
}

static void explain_failures(const MovesSearch *search, Error *why) {
    const SweepFailures *failures = &search->planner.failures;
    const MoveSpec *move = search->player.move;
    Error advice = {"check 'blunder' and 'fail', or raise 'width'"};
    if (failures->by_end[MOVE_OVER_LIMIT] > 0) {
        player_explain_limit(move, &move->steps, &failures->over_limit, &advice);
    }
    error_set(why, "every shot of move %u failed (%" PRIu64 " blundered, %" PRIu64 " ran into a limit): %s",
              search->pass.round, failures->by_end[MOVE_BLUNDERED], failures->by_end[MOVE_OVER_LIMIT],
              advice.text);
}

static SearchEnd explain_end(const MovesSearch *search, Error *why) {
    if (search->best.finishes) {
        return SEARCH_FOUND;
    }
    if (search->planner.stopped) {
        return interrupted(search) ? SEARCH_INTERRUPTED : SEARCH_OUT_OF_TIME;
    }
    if (search->pass.end == SEARCH_ALL_FAILED) {
        explain_failures(search, why);
    } else if (search->pass.end == SEARCH_STALLED) {
        error_set(
            why,
            "by move %u nothing had been gained for a long time: check 'gain' and 'goal', lower a 'stride', "
            "or give 'prospects' or a 'lookahead'",
            search->pass.round);
    }
    return search->pass.end;
}

// Plays the best line again for its inputs, with a heat map before each of its first moves.
static bool replay_best(MovesSearch *search, Buffer *inputs, Error *error) {
    MovePlayer *player = &search->player;
    MovesResult *moves = search->moves;
    MoveStart start = player->start;
    bool ok = true;
    buffer_append(inputs, player->opening.data, player->opening.size);
    for (size_t i = 0; ok && i < moves->count; i++) {
        if (search->request->heat_maps && i < HEAT_MAP_LIMIT && !search->planner.stopped) {
            const bool swept = heat_map_sweep(&search->planner, &start, &moves->heat_maps[i], error);
            moves->heat_map_count += swept;
            ok = swept || search->planner.stopped;
        }
        ok = ok && player_play(player, moves->shots[i], i + 1 == moves->count, &start, inputs, error);
    }
    return ok && buffer_ok(inputs, error);
}

static bool report(MovesSearch *search, Error *error) {
    SearchResult *result = search->result;
    MovesResult *moves = search->moves;
    moves->parameters = search->player.move->parameters;
    moves->shots = (Shot *)search->best.shots.data;
    moves->gain = search->best.totals.gain;
    moves->count = search->best.shots.size / sizeof(Shot);
    search->best.shots = (Buffer){0};
    result->end = explain_end(search, &moves->why);

    Buffer inputs = {0};
    const bool ok = replay_best(search, &inputs, error);
    result->route = (Route){.inputs = (Input *)inputs.data,
                            .frames = (uint32_t)(inputs.size / sizeof(Input)),
                            .stage = stage_number(search, search->best.stage)};
    moves->effort = search->planner.effort;
    result->depth = result->route.frames;
    result->interrupted = search->planner.stopped && interrupted(search);
    result->resumed = search->planner.journal.resumed;
    result->state_bytes = search->player.state_size;
    sweeper_report(search->player.sweeper, result);
    result->seconds = system_seconds() - search->began;
    return ok;
}

static bool check_setting(const SearchTask *task, const SearchOptions *options, Error *error) {
    if (options->cluster) {
        return FAIL(error, "a profile with 'moves' runs on one computer: use frameshave, without mpirun");
    }
    return task_check(task, error);
}

bool moves_search(const MovesRequest *request, const SearchOptions *options, SearchResult *result,
                  MovesResult *moves, Error *error) {
    *result = (SearchResult){0};
    *moves = (MovesResult){0};
    MovesSearch search = {
        .request = request, .options = options, .result = result, .moves = moves, .began = system_seconds()};
    MovePlayer *player = &search.player;
    ShotPlanner *planner = &search.planner;
    *planner = (ShotPlanner){.log = {.write = request->log, .context = request->log_context},
                             .watch = {&search, keep_going, show_progress}};
    uint32_t width = 1;
    const bool ok =
        check_setting(request->task, options, error) && player_open(player, request->task, options, error) &&
        fit_width(&search, &width, error) && rounds_open_planner(planner, player, width, error) &&
        journal_open(&planner->journal, options, request->task->problem.fingerprint, error) &&
        run_passes(&search, width, error) && journal_save(&planner->journal, error) && report(&search, error);
    buffer_free(&search.best.shots);
    planner_close(planner);
    player_close(player);
    return ok;
}

void moves_result_free(MovesResult *moves) {
    free(moves->shots);
    for (size_t i = 0; i < moves->heat_map_count; i++) {
        free(moves->heat_maps[i].scores);
    }
    *moves = (MovesResult){0};
}
