// The exploring strategy, after Go-Explore (Ecoffet and others, 2019), for goals that no score leads to.
//
// Each round goes back to some cells, most often to those that have been tried least, and plays at random
// from them. Rounds have a fixed number of seeded rollouts whose finds are filed in a fixed order, so the
// route does not depend on threads or lanes.
#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "search/cluster.h"
#include "search/explore/rollout.h"
#include "search/explore/saving.h"
#include "search/strategies.h"

enum {
    ROLLOUTS = 256,
    ROLLOUTS_A_VISIT = 8,
    SHORTEST_ROLLOUT = 64,
    BARREN_ROUNDS = 1024, // without a new cell, after which it gives up
    LATEST_STAGE_WEIGHT = 16,
    BEST_SCORE_WEIGHT = 4,
};

typedef struct {
    const SearchProblem *problem;
    const SearchOptions *options;
    WorkerPool *pool;
    ExploreRecord record;
    CellArchive archive;
    Cell *finish;
    const Cell *best;
    ExploreRollout *rollouts;
    Speeds *speeds; // for each worker
    uint64_t *odds; // for each cell, the sum of the weights up to it
    size_t odds_capacity;
    ExploreRound round;
    atomic_size_t claimed;
    atomic_bool abandoned;
    double began;
} Explorer;

static bool begin(Explorer *explorer, bool *present, Error *error) {
    const CheckpointName name = explore_checkpoint(explorer->problem, explorer->options);
    if (name.folder && !checkpoint_prepare(&name, explorer->options->resume, present, error)) {
        return false;
    }
    explorer->rollouts = memory_new(ROLLOUTS, sizeof *explorer->rollouts, error);
    explorer->speeds = memory_new(explorer->pool->count, sizeof *explorer->speeds, error);
    if (!explorer->rollouts || !explorer->speeds) {
        return false;
    }
    if (*present) {
        return explore_load(&name, explorer->problem, explorer->pool, &explorer->record, &explorer->archive,
                            &explorer->finish, error);
    }
    Cell *start = rollout_start_cell(explorer->problem, explorer->pool->workers, error);
    return start && cells_offer(&explorer->archive, start, error);
}

static void find_best(Explorer *explorer) {
    explorer->best = explorer->archive.cells[0];
    for (size_t i = 1; i < explorer->archive.count; i++) {
        explorer->best = cell_beats(explorer->archive.cells[i], explorer->best) ? explorer->archive.cells[i]
                                                                                : explorer->best;
    }
}

static uint64_t weight_of(const Explorer *explorer, const Cell *cell) {
    const bool latest = cell->stage == explorer->best->stage;
    const uint64_t tries = (uint64_t)MIN(cell->visits, UINT16_MAX) + 1;
    const uint64_t favour =
        !latest ? 1 : LATEST_STAGE_WEIGHT * (cell->score == explorer->best->score ? BEST_SCORE_WEIGHT : 1);
    return cell->frames < explorer->round.frame_limit ? favour * (((uint64_t)1 << 32) / (tries * tries)) : 0;
}

static Cell *pick_cell(const Explorer *explorer, Random *random) {
    const uint64_t draw = random_next(random) % MAX(explorer->odds[explorer->archive.count - 1], 1);
    size_t low = 0;
    for (size_t high = explorer->archive.count - 1; low < high;) {
        const size_t middle = (low + high) / 2;
        if (explorer->odds[middle] <= draw) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return explorer->archive.cells[low];
}

static bool plan_round(Explorer *explorer, Error *error) {
    const SearchProblem *problem = explorer->problem;
    const ExploreRecord *record = &explorer->record;
    const CellArchive *archive = &explorer->archive;
    // Every fourth round is twice as long, every sixteenth four times, and so on: a door may open slowly.
    const uint32_t doublings = (uint32_t)__builtin_ctzll(record->round + 1) / 2;
    const uint32_t deepest = problem->max_frames > 0 ? problem->max_frames : SEARCH_FRAME_LIMIT;
    explorer->round =
        (ExploreRound){problem,
                       archive,
                       (uint32_t)MIN((uint64_t)SHORTEST_ROLLOUT << doublings, ROLLOUT_FRAME_LIMIT),
                       explorer->finish ? explorer->finish->frames - 1 : deepest,
                       {cell_shift(&record->speeds, 0), cell_shift(&record->speeds, 1)}};
    if (!memory_reserve(&explorer->odds, &explorer->odds_capacity, archive->count, sizeof(uint64_t), error)) {
        return false;
    }
    for (size_t i = 0; i < archive->count; i++) {
        explorer->odds[i] = (i > 0 ? explorer->odds[i - 1] : 0) + weight_of(explorer, archive->cells[i]);
    }
    Random random = {random_mix(problem->seed) + random_mix(record->round + 1)};
    const Cell *from = NULL;
    for (size_t i = 0; i < ROLLOUTS; i++) {
        ExploreRollout *rollout = &explorer->rollouts[i];
        from = i % ROLLOUTS_A_VISIT == 0 ? pick_cell(explorer, &random) : from;
        rollout->from = from;
        rollout->random = (Random){random_next(&random)};
        rollout->hold_count = rollout->find_count = 0;
    }
    return true;
}

static bool is_interrupted(const Explorer *explorer) {
    return explorer->options->interrupted && explorer->options->interrupted();
}

static bool must_stop(const Explorer *explorer) {
    const SearchOptions *options = explorer->options;
    return is_interrupted(explorer) ||
           (options->seconds > 0 && system_seconds() - explorer->began > options->seconds);
}

static bool play_rollouts(void *context, Worker *worker) {
    Explorer *explorer = context;
    const uint32_t lanes = pool_chunk(explorer->pool, ROLLOUTS / 4);
    const uint32_t together = explorer->problem->evaluator.reads_depth ? MIN(lanes, ROLLOUTS_A_VISIT) : lanes;
    for (size_t first = 0; (first = atomic_fetch_add(&explorer->claimed, together)) < ROLLOUTS;) {
        if (must_stop(explorer)) {
            atomic_store(&explorer->abandoned, true);
        } else if (!rollouts_play(&explorer->round, worker, explorer->rollouts + first, together,
                                  &explorer->speeds[worker->number])) {
            return false;
        }
    }
    return true;
}

static Cell *take(Cell **place) {
    Cell *cell = *place;
    *place = NULL;
    return cell;
}

// Moves the rollouts' cells to the archive.
static bool file_finds(Explorer *explorer, Error *error) {
    for (size_t i = 0; i < ROLLOUTS; i += ROLLOUTS_A_VISIT) {
        cells_find(&explorer->archive, explorer->rollouts[i].from->name)->visits++;
    }
    for (ExploreRollout *rollout = explorer->rollouts; rollout < explorer->rollouts + ROLLOUTS; rollout++) {
        for (size_t i = 0; i < ROLLOUT_FINDS && rollout->finds[i]; i++) {
            if (!cells_offer(&explorer->archive, take(&rollout->finds[i]), error)) {
                return false;
            }
        }
        if (rollout->finish && (!explorer->finish || rollout->finish->frames < explorer->finish->frames)) {
            free(explorer->finish);
            explorer->finish = take(&rollout->finish);
        }
    }
    return true;
}

static void drop_finds(Explorer *explorer) {
    for (ExploreRollout *rollout = explorer->rollouts; rollout < explorer->rollouts + ROLLOUTS; rollout++) {
        for (size_t i = 0; i < ROLLOUT_FINDS; i++) {
            free(take(&rollout->finds[i]));
        }
        free(take(&rollout->finish));
    }
}

// A round that is cut short leaves no trace.
static bool run_round(Explorer *explorer, Error *error) {
    ExploreRecord *record = &explorer->record;
    const size_t cells = explorer->archive.count;
    atomic_store(&explorer->claimed, 0);
    const bool played =
        plan_round(explorer, error) && pool_run(explorer->pool, play_rollouts, explorer, true, error);
    const bool whole = played && !atomic_load(&explorer->abandoned);
    const bool filed = whole && file_finds(explorer, error);
    drop_finds(explorer);
    if (!filed) {
        return played && !whole;
    }
    // The speeds never fade here, so the size of a cell soon settles.
    for (Speeds *speeds = explorer->speeds; speeds < explorer->speeds + explorer->pool->count; speeds++) {
        speeds_add(&record->speeds, speeds);
        *speeds = (Speeds){0};
    }
    record->round++;
    record->grew_at = explorer->archive.count > cells ? record->round : record->grew_at;
    find_best(explorer);
    return true;
}

// Sets `*end` and returns true if the search is over.
static bool is_over(const Explorer *explorer, SearchEnd *end) {
    const SearchOptions *options = explorer->options;
    const bool timed = options->seconds > 0;
    // A round may add this much, and holds as much again until its finds are filed.
    const uint64_t round_bytes =
        2 * ROLLOUTS * ROLLOUT_FINDS * (explorer->archive.bytes / explorer->archive.count);
    if (must_stop(explorer)) {
        *end = is_interrupted(explorer) ? SEARCH_INTERRUPTED : SEARCH_OUT_OF_TIME;
    } else if (explorer->archive.bytes + round_bytes > search_budget(options)) {
        *end = SEARCH_OUT_OF_MEMORY;
    } else if (!timed && explorer->record.round - explorer->record.grew_at >= BARREN_ROUNDS) {
        *end = SEARCH_NO_NEW_STATES;
    } else if (timed || !explorer->finish) {
        return false;
    }
    *end = explorer->finish ? SEARCH_FOUND : *end;
    return true;
}

static void report(const Explorer *explorer, SearchResult *result) {
    const Cell *best = explorer->finish ? explorer->finish : explorer->best;
    SearchProgress progress = {.depth = (uint32_t)explorer->record.round,
                               .stage = best->stage,
                               .score = best->score,
                               .states = explorer->archive.count,
                               .steps = pool_steps(explorer->pool),
                               .memory = explorer->archive.bytes,
                               .seconds = system_seconds() - explorer->began};
    search_log_add(&result->log, &progress);
    progress.depth = best->frames;
    if (explorer->options->watch) {
        explorer->options->watch(explorer->options->watch_context, &progress);
    }
}

static bool run_rounds(Explorer *explorer, SearchResult *result, Error *error) {
    CheckpointClock clock = {.every = explorer->options->checkpoint_every};
    checkpoint_schedule(&clock, explorer->began, explorer->began);
    find_best(explorer);
    for (bool over = is_over(explorer, &result->end); !over;) {
        if (!run_round(explorer, error)) {
            result->end = SEARCH_FOUND;
            return explorer->finish && search_note_cut_short(result, error);
        }
        report(explorer, result);
        over = is_over(explorer, &result->end);
        const double now = system_seconds();
        if (explorer->options->checkpoint && (over || now >= clock.due)) {
            const CheckpointName name = explore_checkpoint(explorer->problem, explorer->options);
            if (!explore_save(&name, &explorer->record, &explorer->archive, explorer->finish, error)) {
                search_note_unsaved(result, error);
            }
            checkpoint_schedule(&clock, now, system_seconds());
        }
    }
    return true;
}

static bool conclude(const Explorer *explorer, SearchResult *result, Error *error) {
    const Cell *cell = explorer->finish ? explorer->finish : explorer->best;
    Route *route = &result->route;
    *route = (Route){.inputs = memory_new(cell->frames, sizeof(Input), error),
                     .stage = cell->stage,
                     .score = cell->score,
                     .carried = cell->carried};
    for (uint32_t i = 0; route->inputs && i < cell->hold_count; i++) {
        for (uint32_t frame = 0; frame < cell_holds(cell)[i].frames; frame++) {
            route->inputs[route->frames++] = explorer->problem->inputs[cell_holds(cell)[i].code];
        }
    }
    result->dropped = true;
    result->interrupted = is_interrupted(explorer);
    result->depth = cell->frames;
    result->widest = explorer->archive.count;
    result->steps = pool_steps(explorer->pool);
    result->state_bytes = (uint32_t)(explorer->archive.bytes / explorer->archive.count);
    return route->inputs != NULL;
}

bool explore_search(const SearchProblem *problem, const SearchOptions *options, SearchResult *result,
                    Error *error) {
    if (!problem->evaluator.has_goal || problem->coast > 0 || problem->reference ||
        options->cluster->ranks > 1) {
        return FAIL(error, "the explore strategy only seeks a goal, in the fewest frames, with no movie to "
                           "improve and in one process; use the beam strategy for this");
    }
    Explorer explorer = {
        .problem = problem, .options = options, .pool = options->pool, .began = system_seconds()};
    const bool ran = begin(&explorer, &result->resumed, error) && run_rounds(&explorer, result, error) &&
                     conclude(&explorer, result, error);
    cells_free(&explorer.archive);
    free(explorer.finish);
    free(explorer.rollouts);
    free(explorer.speeds);
    free(explorer.odds);
    return ran;
}
