#include "search/moves/moves.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/output.h"
#include "base/system.h"
#include "base/warnings.h"
#include "search/moves/genetic.h"
#include "search/moves/levels.h"
#include "search/moves/shot_list.h"
#include "search/strategies.h"

// A beam wins the comparison of strategies in docs/performance.md.
enum { DEFAULT_WIDTH = 8 };

// Of a time limit, this share is kept for replaying the route and writing it.
#define TIME_KEPT 0.05
// A beam takes about its width times the greedy choice's time, and it is wasted unless it ends.
#define TIME_MARGIN 1.5
// Saving replays the whole route. When levels come faster than that, a save waits for its turn.
#define SAVING_SHARE 0.2

typedef struct {
    SearchJob *job;
    const MovesRequest *request;
    SearchOptions options;
    MovesResult *moves;
    MovePlayer player;
    ShotPlanner planner;
    MoveRounds rounds;
    uint32_t widest; // that fits in memory, and that going back may need
    uint32_t saved_levels;
    double began;
    double save_due;
    uint64_t memory; // the most that it may come to
} MovesSearch;

static double seconds_left(const MovesSearch *search) {
    return search->began + search->options.seconds * (1 - TIME_KEPT) - system_seconds();
}

static bool interrupted(const MovesSearch *search) {
    return search->options.interrupted && search->options.interrupted();
}

// A search counts a route that has reached the last goal as still in the last stage.
static uint32_t stage_number(const MovesSearch *search, uint32_t goals_reached) {
    return MIN(goals_reached, (uint32_t)search->job->profile->stage_count - 1);
}

static bool keep_going(void *context) {
    const MovesSearch *search = context;
    return !interrupted(search) && (search->options.seconds == 0 || seconds_left(search) > 0);
}

static void show_progress(void *context, uint64_t steps) {
    MovesSearch *search = context;
    SearchResult *result = &search->job->result;
    const MoveRounds *rounds = &search->rounds;
    const SearchProgress progress = {.depth = search->job->task.rules.opening + rounds->leader.totals.frames,
                                     .stage = stage_number(search, rounds->leader.stage),
                                     .score = rounds->leader.totals.gain,
                                     .states = rounds->positions,
                                     .steps = steps,
                                     .memory = search->memory,
                                     .seconds = system_seconds() - search->began};
    search_log_add(&result->log, &progress);
    result->widest = MAX(result->widest, rounds->positions);
    if (search->options.watch) {
        search->options.watch(search->options.watch_context, &progress);
    }
}

// Plays the best route again for its inputs, with a heat map before each of its first `maps` moves.
static bool replay_best(MovesSearch *search, size_t maps, Route *route, Error *error) {
    MovesResult *moves = search->moves;
    const ShotRoute *best = &search->rounds.best;
    Buffer inputs = {0};
    ShotReplay replay = player_begin(&search->player, &inputs);
    free(moves->shots);
    moves->shots = shot_route_shots(&search->rounds.tree, best, &(ShotRoute){0}, &moves->count, error);
    bool ok = moves->shots != NULL;
    for (size_t i = 0; ok && i < moves->count; i++) {
        if (i < maps && i == moves->heat_map_count && !search->planner.stopped) {
            moves->heat_map_count += heat_map_sweep(&search->planner, &replay.start, &moves->heat_maps[i],
                                                    &search->job->result.mishap);
        }
        ok = player_play(&search->player, &replay, moves->shots[i], i + 1 == moves->count, error);
    }
    moves->gain = replay.gain;
    *route = (Route){.inputs = (Input *)inputs.data,
                     .frames = (uint32_t)(inputs.size / sizeof(Input)),
                     .stage = stage_number(search, best->stage)};
    return ok && buffer_ok(&inputs, error);
}

static void save_levels(void *context) {
    MovesSearch *search = context;
    const double began = system_seconds();
    const uint32_t levels = search->rounds.leader.level;
    if (search->request->saves_no_levels || levels <= search->saved_levels || began < search->save_due) {
        return;
    }
    search->saved_levels = levels;
    Error *mishap = &search->job->result.mishap;
    SearchResult so_far = {.end = search->rounds.best.reaches_goal ? SEARCH_FOUND : SEARCH_INTERRUPTED};
    if (replay_best(search, 0, &so_far.route, mishap) && job_save(search->job, &so_far, mishap)) {
        move_log_note(&search->planner.log, "Saved the route as far as level %u", levels + 1);
    }
    search_result_free(&so_far);
    search->save_due = began + (system_seconds() - began) / SAVING_SHARE;
}

// The sweeper has half of the budget.
static bool fit_width(MovesSearch *search, Error *error) {
    const MovePlayer *player = &search->player;
    const uint32_t wanted = player->task->problem.width ? player->task->problem.width : DEFAULT_WIDTH;
    const uint64_t budget = search_budget(&search->options) / 2;
    const uint64_t fixed = planner_footprint(player) + genetic_footprint(player);
    const uint64_t each = rounds_position_footprint(player);
    if (budget < fixed + each) {
        return FAIL(error, "these moves do not fit in memory; raise --memory, or a 'stride'");
    }
    const uint64_t retrying = (uint64_t)wanted << (player->move->profile->level ? LEVEL_RETRIES : 0);
    search->widest = (uint32_t)MIN(MIN(retrying, SEARCH_WIDTH_LIMIT), (budget - fixed) / each);
    search->moves->width = MIN(wanted, search->widest);
    search->memory =
        sweeper_capacity(&player->sweeper) * player->state_size + fixed + search->moves->width * each;
    search->job->result.narrowed = search->widest < wanted;
    return true;
}

static bool play_game(MovesSearch *search, uint32_t width, Error *error) {
    search->moves->width = width;
    search->job->result.log = (SearchLog){0};
    return levels_play(&search->rounds, width, search->widest, error);
}

// With levels, each has its own greedy pass. A whole greedy game comes first only to share out the time.
static bool play_passes(MovesSearch *search, Error *error) {
    const SearchTask *task = &search->job->task;
    const ShotRoute *best = &search->rounds.best;
    const uint32_t room = MOVIE_FRAME_LIMIT - (uint32_t)task->game->movie.frames;
    const uint32_t most = task->problem.max_frames ? MIN(task->problem.max_frames, room) : room;
    const double began = system_seconds();
    uint32_t width = search->moves->width;
    search->rounds.allowed = most - MIN(most, task->rules.opening);
    if (task->profile->level && search->options.seconds == 0) {
        return play_game(search, width, error);
    }
    const bool played = play_game(search, 1, error);
    search->moves->greedy_frames = best->reaches_goal ? task->rules.opening + best->totals.frames : 0;
    if (search->options.seconds > 0) {
        const double passes = seconds_left(search) / (TIME_MARGIN * (system_seconds() - began));
        width = (uint32_t)MAX(
            1, MIN(width, passes - search->request->heat_maps - (task->profile->level != NULL)));
    }
    // A wider beam sweeps the same shots in its first round.
    const bool hopeless = search->rounds.round == 1 && best->node == 0;
    return played && (width == 1 || hopeless || play_game(search, width, error));
}

static SearchEnd explain_end(const MovesSearch *search, Error *why) {
    const MoveRounds *rounds = &search->rounds;
    const SweepFailures *failures = &search->planner.failures;
    const MoveSpec *move = search->player.move;
    if (rounds->end == SEARCH_ALL_FAILED) {
        Error advice = {"check 'blunder' and 'fail', or raise 'width'"};
        if (failures->by_end[MOVE_OVER_LIMIT] > 0) {
            player_explain_limit(move, &move->steps, &failures->over_limit, &advice);
        }
        error_set(
            why, "every shot of move %u failed (%" PRIu64 " blundered, %" PRIu64 " ran into a limit): %s",
            rounds->round, failures->by_end[MOVE_BLUNDERED], failures->by_end[MOVE_OVER_LIMIT], advice.text);
    } else if (rounds->end == SEARCH_STALLED) {
        error_set(
            why,
            "by move %u nothing had been gained for a long time: check 'gain' and 'goal', lower a 'stride', "
            "or give 'prospects' or a 'lookahead'",
            rounds->round);
    }
    if (why->text[0] && move->profile->level) {
        error_prefix(why, "level %u", rounds->leader.level + 1);
    }
    return rounds->end;
}

// A failure after the first shot, such as a lack of memory, still leaves a route.
static bool search_and_report(MovesSearch *search, Error *error) {
    SearchResult *result = &search->job->result;
    MovesResult *moves = search->moves;
    const ShotRoute *best = &search->rounds.best;
    const bool failed = !play_passes(search, error) && !search->planner.stopped;
    if (failed && best->node == 0) {
        return false;
    }
    journal_save(&search->planner.journal);
    if (failed) {
        search_note_cut_short(result, error);
    }
    result->end = best->reaches_goal         ? SEARCH_FOUND
                  : failed                   ? SEARCH_OUT_OF_MEMORY
                  : !search->planner.stopped ? explain_end(search, &moves->why)
                  : interrupted(search)      ? SEARCH_INTERRUPTED
                                             : SEARCH_OUT_OF_TIME;
    const bool ok =
        replay_best(search, search->request->heat_maps ? HEAT_MAP_LIMIT : 0, &result->route, error);
    moves->parameters = search->player.move->parameters;
    moves->effort = search->planner.effort;
    result->depth = result->route.frames;
    result->interrupted = search->planner.stopped && interrupted(search);
    result->resumed = search->planner.journal.resumed;
    result->state_bytes = search->player.state_size;
    result->steps = pool_steps(search->player.sweeper.pool);
    result->seconds = system_seconds() - search->began;
    pool_describe(search->player.sweeper.pool, result);
    return ok;
}

bool moves_search(SearchJob *job, const MovesRequest *request, MovesResult *moves, Error *error) {
    *moves = (MovesResult){0};
    MovesSearch search = {job, request, job_options_now(job), moves, .began = system_seconds()};
    ShotPlanner *planner = &search.planner;
    search.rounds = (MoveRounds){.planner = planner, .before_round = save_levels, .context = &search};
    planner->watch = (SweepWatch){&search, keep_going, show_progress};
    planner->log =
        (MoveLog){.show = request->show_log, .context = request->context, .failure = &moves->log_failure};
    const bool ok =
        (!job->options.cluster ||
         FAIL(error, "a profile with 'moves' runs on one computer: use frameshave, without mpirun")) &&

        task_check(&job->task, error) && player_open(&search.player, &job->task, &search.options, error) &&
        fit_width(&search, error) && rounds_open_planner(planner, &search.player, search.widest, error) &&
        journal_open(&planner->journal, &search.options, job->task.problem.fingerprint, &job->result,
                     error) &&
        move_log_open(&planner->log, request->log_file, error) && search_and_report(&search, error);
    moves->origin = search.player.origin;
    search.player.origin = NULL;
    buffer_free(&search.rounds.tree);
    planner_close(planner);
    player_close(&search.player);
    return ok;
}

bool moves_write(SearchJob *job, const MovesRequest *request, const MovesResult *moves, Error *error) {
    bool ok = true;
    if (request->list && job->written) {
        Buffer text = {0};
        char *path = output_path(request->list, job->result.end == SEARCH_FOUND, error);
        shot_list_format(&moves->parameters, moves->shots, moves->count, &text);
        ok = path && output_write(path, &text, &job->game->warnings, error);
        if (ok && strcmp(path, request->list) != 0) {
            warnings_add(&job->game->warnings, request->list, "it is kept; the unfinished list is in %s",
                         path);
        }
        buffer_free(&text);
        free(path);
    }
    return ok && (!moves->log_failure.text[0] || FAIL(error, "%s", moves->log_failure.text));
}

void moves_result_free(MovesResult *moves) {
    free(moves->shots);
    free(moves->origin);
    for (size_t i = 0; i < moves->heat_map_count; i++) {
        free(moves->heat_maps[i].scores);
    }
    *moves = (MovesResult){0};
}
