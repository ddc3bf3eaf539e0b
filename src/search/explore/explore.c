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
#include "search/explore/explore.h"
#include "search/explore/selection.h"
#include "search/seen.h"
#include "search/strategies.h"

enum {
    ROLLOUTS = 256,
    ROLLOUTS_A_VISIT = 8,
    SHORTEST_ROLLOUT = 64,
    BARREN_ROUNDS = 1024, // without a new cell, after which it gives up
};

bool explorer_open(Explorer *explorer, const SearchProblem *problem, const SearchOptions *options,
                   bool *present, Error *error) {
    *explorer =
        (Explorer){.problem = problem, .options = options, .pool = options->pool, .began = system_seconds()};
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

bool explorer_keep_novel(Explorer *explorer, Error *error) {
    explorer->seen = novelty_start(explorer->problem, explorer->pool->state_size, error);
    return explorer->seen != NULL;
}

static void find_best(Explorer *explorer) {
    explorer->best = explorer->archive.cells[0];
    explorer->depth = 0;
    for (size_t i = 1; i < explorer->archive.count; i++) {
        explorer->depth = MAX(explorer->depth, explorer->archive.cells[i]->frames);
        explorer->best = cell_beats(explorer->archive.cells[i], explorer->best) ? explorer->archive.cells[i]
                                                                                : explorer->best;
    }
}

static uint32_t shift_of(const Explorer *explorer, uint32_t axis) {
    return MAX(cell_shift(&explorer->record.speeds, axis), explorer->finer) - explorer->finer;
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
                       {shift_of(explorer, 0), shift_of(explorer, 1)},
                       explorer->seen};
    Random random = {random_mix(problem->seed) + random_mix(record->round + 1)};
    const Cell *chosen[ROLLOUTS / ROLLOUTS_A_VISIT];
    if (!cells_select(archive, &explorer->round, &random, &explorer->record.places, chosen, COUNT_OF(chosen),
                      error)) {
        return false;
    }
    for (size_t i = 0; i < ROLLOUTS; i++) {
        ExploreRollout *rollout = &explorer->rollouts[i];
        rollout->from = chosen[i / ROLLOUTS_A_VISIT];
        rollout->is_patient = record->round % 4 == 0 || explorer->archive.count < ROLLOUTS;
        rollout->random = (Random){random_next(&random)};
        rollout->hold_count = rollout->find_count = 0;
        rollout->path = 0;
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
    const Evaluator *evaluator = &explorer->problem->evaluator;
    const uint32_t together =
        evaluator->reads_depth && evaluator->allow ? MIN(lanes, ROLLOUTS_A_VISIT) : lanes;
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
        const ExploreRollout *first = &explorer->rollouts[i];
        Cell *from = cells_find(&explorer->archive, first->from->name);
        from->visits++;
        from->doomed = from->frames > 0 && explorer->problem->evaluator.has_position;
        for (size_t other = 1; other < ROLLOUTS_A_VISIT; other++) {
            from->doomed &= first[other].path == first->path;
        }
    }
    for (ExploreRollout *rollout = explorer->rollouts; rollout < explorer->rollouts + ROLLOUTS; rollout++) {
        for (size_t i = 0; i < ROLLOUT_FINDS && rollout->finds[i]; i++) {
            if (!cells_offer(&explorer->archive, take(&rollout->finds[i]), error)) {
                return false;
            }
        }
        if (rollout->novel && novelty_add(explorer->seen, rollout->novel)) {
            rollout->novel->novel = true;
            rollout->novel->name = random_next(&rollout->random);
            if (!cells_offer(&explorer->archive, take(&rollout->novel), error)) {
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
        free(take(&rollout->novel));
    }
}

bool explorer_round(Explorer *explorer, Error *error) {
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

bool explorer_add_route(Explorer *explorer, const Route *route, Error *error) {
    return rollout_follow(&explorer->round, explorer->pool->workers, route, &explorer->archive, error);
}

bool explorer_rename(Explorer *explorer, Error *error) {
    CellArchive old = explorer->archive;
    explorer->archive = (CellArchive){0};
    explorer->round.shifts[0] = shift_of(explorer, 0);
    explorer->round.shifts[1] = shift_of(explorer, 1);
    bool renamed = true;
    worker_rebase(explorer->pool->workers, explorer->problem->start);
    for (size_t i = 0; renamed && i < old.count; i++) {
        rollout_rename(&explorer->round, explorer->pool->workers, old.cells[i]);
        old.cells[i]->visits /= 4;
        renamed = cells_offer(&explorer->archive, take(&old.cells[i]), error);
    }
    cells_free(&old);
    if (renamed && explorer->archive.count > 0) {
        find_best(explorer);
    }
    return renamed;
}

bool explorer_thin(Explorer *explorer, Error *error) {
    CellArchive old = explorer->archive;
    Seen places = {0};
    bool thinned = true;
    for (size_t i = old.count; thinned && i-- > 1;) {
        const uint64_t place = cell_place(&explorer->round, old.cells[i]);
        if (seen_has(&places, place) && i % 2 == 1) {
            free(take(&old.cells[i]));
        }
        thinned = seen_add(&places, place, error);
    }
    seen_clear(&places);
    explorer->archive = (CellArchive){0};
    for (size_t i = 0; thinned && i < old.count; i++) {
        thinned = !old.cells[i] || cells_offer(&explorer->archive, take(&old.cells[i]), error);
    }
    cells_free(&old);
    if (thinned && explorer->archive.count > 0) {
        find_best(explorer);
    }
    return thinned;
}

bool explorer_is_full(const Explorer *explorer) {
    // A round may add this much, and holds as much again until its finds are filed.
    const uint64_t round_bytes =
        2 * ROLLOUTS * ROLLOUT_FINDS * (explorer->archive.bytes / explorer->archive.count);
    return explorer->archive.bytes + round_bytes > search_budget(explorer->options);
}

// Sets `*end` and returns true if the search is over.
static bool is_over(const Explorer *explorer, SearchEnd *end) {
    const SearchOptions *options = explorer->options;
    const bool timed = options->seconds > 0;
    if (must_stop(explorer)) {
        *end = is_interrupted(explorer) ? SEARCH_INTERRUPTED : SEARCH_OUT_OF_TIME;
    } else if (explorer_is_full(explorer)) {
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
    progress.depth = explorer->depth;
    if (explorer->options->watch) {
        explorer->options->watch(explorer->options->watch_context, &progress);
    }
}

static bool run_rounds(Explorer *explorer, SearchResult *result, Error *error) {
    CheckpointClock clock = {.every = explorer->options->checkpoint_every};
    checkpoint_schedule(&clock, explorer->began, explorer->began);
    find_best(explorer);
    for (bool over = is_over(explorer, &result->end); !over;) {
        if (!explorer_round(explorer, error)) {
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
    result->dropped = true;
    result->interrupted = is_interrupted(explorer);
    result->depth = explorer->finish ? cell->frames : explorer->depth;
    result->widest = explorer->archive.count;
    result->steps = pool_steps(explorer->pool);
    result->state_bytes = (uint32_t)(explorer->archive.bytes / explorer->archive.count);
    return cell_route(cell, explorer->problem, &result->route, error);
}

void explorer_close(Explorer *explorer) {
    cells_free(&explorer->archive);
    free(explorer->finish);
    free(explorer->rollouts);
    free(explorer->speeds);
    free(explorer->seen);
    *explorer = (Explorer){0};
}

bool explore_search(const SearchProblem *problem, const SearchOptions *options, SearchResult *result,
                    Error *error) {
    if (!problem->evaluator.has_goal || problem->coast > 0 || problem->reference ||
        options->cluster->ranks > 1) {
        return FAIL(error, "the explore strategy only seeks a goal, in the fewest frames, with no movie to "
                           "improve and in one process; use the beam strategy for this");
    }
    Explorer explorer;
    const bool ran = explorer_open(&explorer, problem, options, &result->resumed, error) &&
                     run_rounds(&explorer, result, error) && conclude(&explorer, result, error);
    explorer_close(&explorer);
    return ran;
}
