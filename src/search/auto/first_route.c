// Finds a first route, however slow: by a small exhaustive search, by the user's score, or by exploring.
#include <stdlib.h>

#include "base/memory.h"
#include "search/auto/novelty_guide.h"
#include "search/auto/progress_bytes.h"
#include "search/auto/solver.h"
#include "search/cluster.h"
#include "search/explore/explore.h"
#include "search/explore/selection.h"

enum {
    PROOF_STEPS = 150000, // that an exhaustive search may take...
    PROOF_FRAMES = 4,     // ...or as many as this many frames at the width that the user gives
    HINT_WIDTH = 256,
    HINT_GROWTH = 4,
    HINT_PATIENCE = 240,  // frames without a better score, in the first try
    FLOOD_STEPS = 500000, // of exploring, before the first beam by novelty
    FLOOD_WIDTH = 128,
    POSED_FLOOD_WIDTH = 512,
    AREA_SHIFT = 3,
    FLOOD_DEPTH = 3, // times that of the deepest cell
    MOST_DOUBLINGS = 12,
    BEAM_ADVANTAGE = 3,        // it makes this many steps in the time of one of random play
    PATIENCE_STEPS = 30000000, // without headway, after which exploring is stuck
    WIDENING_STEPS = 1000000,  // likewise, before it first tells more states apart
    FIRST_REVIEW = 4,          // rounds
    SLOW_CELLS = 10,           // exploring has slowed when the cells grow by less than one in this many...
    SLOW_PLACES = 40,          // ...and the places by less than one in this many
    BARREN_CELLS = 200,        // and it has stopped
    MOST_HALVINGS = 3,         // of a cell's sides
    MOST_VARIANTS = UINT16_MAX,
};

#define PATIENCE_SHARE 0.25 // of a time limit, which must also have passed without headway

typedef struct {
    Solver *solver;
    double deadline;
    ProgressBytes progress;
    SearchProblem problem;
    SearchOptions options;
    Explorer explorer;

    uint64_t next_review; // a round
    uint64_t review_gap;
    size_t cells; // at the last review
    uint64_t places;
    Cell furthest;
    uint32_t widenings;
    uint32_t studies;
    bool was_changed; // the list of progress bytes, by the last study

    uint64_t steps; // of exploring alone, which unlike those of a beam are the same for any ranks
    uint64_t headway_steps;
    uint64_t widened_steps;
    double headway_time;
    Route ways[2]; // of beams that got stuck, until exploring has them
    NoveltyGuide novelty;
    Route flooded; // the way to the last thing that the last flood found
    uint32_t floods;
    uint64_t flood_steps; // of exploring, that they are worth
    uint32_t hint_tries;
    uint64_t hint_steps; // about what the next try will take
} FirstRoute;

static bool take_outcome(Solver *solver, BeamOutcome *outcome, Error *error) {
    const bool taken = outcome->end != SEARCH_FOUND ||
                       solver_offer(solver, outcome->route.inputs, outcome->route.frames, error);
    free(outcome->route.inputs);
    return taken;
}

// Exploring goes on from wherever a beam has got to.
static bool take_beam(FirstRoute *first, BeamOutcome *outcome, Error *error) {
    if (outcome->end == SEARCH_FOUND) {
        return take_outcome(first->solver, outcome, error);
    }
    Route *way = &first->ways[first->ways[0].inputs != NULL];
    free(way->inputs);
    *way = outcome->route;
    return true;
}

static bool add_ways(FirstRoute *first, Error *error) {
    bool added = true;
    for (Route *way = first->ways; way < first->ways + COUNT_OF(first->ways); way++) {
        added = added && explorer_add_route(&first->explorer, way, error);
        free(way->inputs);
        *way = (Route){0};
    }
    return added;
}

static bool try_proof(Solver *solver, double deadline, Error *error) {
    SearchProblem problem = *solver->problem;
    problem.strategy = SEARCH_EXHAUSTIVE;
    const uint64_t granted = (uint64_t)problem.width * problem.input_count * PROOF_FRAMES;
    const BeamLimits limits = {.deadline = deadline,
                               .max_steps = MAX(auto_scale_steps(solver->run, PROOF_STEPS), granted)};
    BeamOutcome outcome;
    if (!auto_run_beam(solver->run, &problem, limits, &outcome, error)) {
        free(outcome.route.inputs);
        return false;
    }
    const bool denies = outcome.end == SEARCH_ALL_FAILED || outcome.end == SEARCH_NO_NEW_STATES ||
                        outcome.end == SEARCH_OUT_OF_FRAMES;
    solver->is_proven =
        !outcome.dropped && (denies || outcome.end == SEARCH_FOUND) && !auto_is_past(solver->run, deadline);
    if (outcome.end == SEARCH_FOUND) {
        return take_outcome(solver, &outcome, error);
    }
    solver->end = solver->is_proven ? outcome.end : SEARCH_STALLED;
    solver->best = outcome.route;
    solver->depth = outcome.depth;
    return true;
}

// With no position either, a beam without a score is still a fair search of the first frames.
static bool has_hint(const SearchProblem *problem) {
    return problem->evaluator.has_score || !problem->evaluator.has_position;
}

static bool follow_hint(FirstRoute *first, uint32_t width, uint32_t patience, Error *error) {
    Solver *solver = first->solver;
    SearchProblem problem = *solver->problem;
    problem.strategy = SEARCH_BEAM;
    problem.width = width;
    problem.coast = 0;
    BeamOutcome outcome;
    const bool ran =
        auto_run_beam(solver->run, &problem, (BeamLimits){.deadline = first->deadline, .patience = patience},
                      &outcome, error);
    first->hint_steps += (uint64_t)HINT_GROWTH * width * problem.input_count * outcome.depth;
    return take_beam(first, &outcome, error) && ran;
}

// Each try is wider and more patient. They get as many steps as exploring does.
static bool follow_hint_if_due(FirstRoute *first, Error *error) {
    const Solver *solver = first->solver;
    const uint32_t widest =
        solver->problem->width > 0 ? solver->problem->width : search_default_width(solver->run->options);
    const uint64_t width = auto_scale_steps(solver->run, HINT_WIDTH) << 2 * first->hint_tries;
    if (!has_hint(solver->problem) || first->hint_steps > first->steps ||
        (first->hint_tries > 0 && width / HINT_GROWTH >= widest)) {
        return true;
    }
    return follow_hint(first, (uint32_t)MIN(width, widest), HINT_PATIENCE * ++first->hint_tries, error);
}

static bool collect_cells(void *context, uint32_t depth, Error *error) {
    FirstRoute *first = context;
    const SearchOptions *options = first->solver->run->options;
    return novelty_guide_collect(&first->novelty, options->pool, options->cluster, depth, error);
}

// No one style gets through all games, so the floods take turns. A profile that names a pose has made its
// `position` exact enough to do without guessed progress bytes.
static NoveltyStyle flood_style(const FirstRoute *first) {
    const bool has_pose = first->problem.evaluator.has_pose;
    const uint32_t turn = first->floods % 2;
    NoveltyStyle style = {.area_shift = has_pose ? AREA_SHIFT + turn : AREA_SHIFT * turn,
                          .ignores_score = has_pose && first->floods % 3 != 2};
    for (uint32_t axis = 0; axis < 2; axis++) {
        style.shifts[axis] = MAX(speeds_place_shift(&first->explorer.record.speeds, axis), 1) - 1;
    }
    return style;
}

// A beam by novelty tries every input on every frame, so it gets through where random play is too clumsy.
// Each keeps the way of the one before alive, so that a lucky find is not lost again.
static bool flood_if_due(FirstRoute *first, Error *error) {
    Solver *solver = first->solver;
    if (solver->end == SEARCH_FOUND ||
        first->steps < auto_scale_steps(solver->run, FLOOD_STEPS) + first->flood_steps) {
        return true;
    }
    SearchProblem problem = first->problem;
    const NoveltyStyle style = flood_style(first);
    const Evaluator *inner = style.ignores_score ? &solver->problem->evaluator : &first->problem.evaluator;
    problem.evaluator = novelty_guide_open(&first->novelty, inner, style, auto_map_memory(solver->run));
    problem.strategy = SEARCH_BEAM;
    problem.width = (uint32_t)auto_scale_steps(solver->run, inner->has_pose ? POSED_FLOOD_WIDTH : FLOOD_WIDTH)
                    << MIN(first->floods, MOST_DOUBLINGS);
    problem.coast = 0;
    problem.reference = first->flooded.inputs;
    problem.reference_frames = first->flooded.frames;
    // As max_frames, this would make a timed beam narrow itself for a depth that few floods reach.
    const uint64_t most_frames =
        FLOOD_DEPTH * MAX(first->explorer.depth, first->flooded.frames) + HINT_PATIENCE;
    const BeamLimits limits = {.deadline = first->deadline,
                               .patience = HINT_PATIENCE + HINT_PATIENCE / 2 * first->floods,
                               .max_steps = most_frames * problem.width * problem.input_count,
                               .between_frames = collect_cells,
                               .context = first};
    BeamOutcome outcome;
    const bool ran = auto_run_beam(solver->run, &problem, limits, &outcome, error);
    novelty_guide_close(&first->novelty);
    first->floods++;
    const uint64_t states = (uint64_t)problem.width * outcome.depth;
    first->flood_steps += inner->has_pose ? states / 2 : states * problem.input_count / BEAM_ADVANTAGE;
    const uint32_t idle = outcome.route.frames > limits.patience ? limits.patience : 0;
    const bool kept = route_copy(&first->flooded, outcome.route.inputs, outcome.route.frames - idle, error);
    return take_beam(first, &outcome, error) && ran && kept;
}

// By stage, the user's score, the progress bytes, and last by how long it takes to get there.
static bool is_further(const Cell *cell, const Cell *other) {
    const int32_t hint = (CellNotes){.word = cell->carried}.hint;
    const int32_t other_hint = (CellNotes){.word = other->carried}.hint;
    return cell->stage != other->stage   ? cell->stage > other->stage
           : hint != other_hint          ? hint > other_hint
           : cell->score != other->score ? cell->score > other->score
                                         : cell->frames > other->frames;
}

// Among equals, one that is not lost already or kept for a stray value.
static const Cell *furthest_cell(const CellArchive *archive) {
    const Cell *furthest = archive->cells[0];
    for (size_t i = 1; i < archive->count; i++) {
        const Cell *cell = archive->cells[i];
        const bool is_fit = !cell->doomed && !cell->novel && cell->frames > 0;
        furthest = is_fit && (furthest->frames == 0 || is_further(cell, furthest)) ? cell : furthest;
    }
    return furthest;
}

// When no new cells come, it tells more states apart: by bytes that go back and forth, by which flags are
// raised, and by smaller cells. It also takes turns at two guesses about what progress is.
static void widen(FirstRoute *first) {
    ProgressBytes *progress = &first->progress;
    first->widened_steps = first->steps;
    first->widenings++;
    progress->takes_reverting = true;
    progress->takes_clocks = first->widenings % 4 == 1 || first->widenings % 4 == 2;
    progress->focuses = first->widenings % 4 < 2;
    if (first->widenings % 3 == 1 && first->widenings > 1 && first->explorer.finer < MOST_HALVINGS) {
        first->explorer.finer++;
    } else if (first->widenings > 1) {
        progress->variants = MIN(progress->variants * 4 + 3, MOST_VARIANTS);
    }
}

static bool review(FirstRoute *first, Error *error) {
    Solver *solver = first->solver;
    Explorer *explorer = &first->explorer;
    const size_t cells = explorer->archive.count;
    const bool spreads = explorer->record.places > first->places + explorer->record.places / SLOW_PLACES;
    Cell furthest = *furthest_cell(&explorer->archive);
    furthest.frames = first->furthest.frames;
    first->steps += pool_steps(explorer->pool);
    auto_release_pool(solver->run);
    if (spreads || is_further(&furthest, &first->furthest)) {
        first->headway_steps = first->steps;
        first->headway_time = solver->run->now;
    }
    bool changed = explorer->record.round == FIRST_REVIEW; // the size of a cell has settled
    if (!spreads && cells <= first->cells + cells / SLOW_CELLS) {
        const bool is_barren = !first->was_changed && cells <= first->cells + cells / BARREN_CELLS;
        const uint64_t idle_steps = first->steps - MAX(first->headway_steps, first->widened_steps);
        const bool widens =
            is_barren || idle_steps > auto_scale_steps(solver->run, WIDENING_STEPS) * (first->widenings + 1);
        if (widens && first->studies > 0) {
            widen(first);
        }
        if (!progress_bytes_study(&first->progress, &solver->tracer, &explorer->archive,
                                  solver->problem->seed + explorer->record.round, &changed, error)) {
            return false;
        }
        first->studies++;
        first->was_changed = changed;
        changed |= widens;
        first->review_gap += first->review_gap / 4 + 1;
    }
    if (!follow_hint_if_due(first, error) || !flood_if_due(first, error) ||
        !pool_bind(explorer->pool, &first->problem.evaluator, first->problem.roles, error) ||
        (changed && !explorer_rename(explorer, error)) || !add_ways(first, error)) {
        return false;
    }
    first->cells = explorer->archive.count;
    first->places = explorer->record.places;
    first->furthest = *furthest_cell(&explorer->archive);
    first->next_review = explorer->record.round + first->review_gap;
    return true;
}

static bool thin(FirstRoute *first, Error *error) {
    const bool thinned = explorer_thin(&first->explorer, error);
    first->cells = MIN(first->cells, first->explorer.archive.count);
    return thinned;
}

static bool is_stuck(const FirstRoute *first) {
    const AutoRun *run = first->solver->run;
    const uint64_t patience = MAX(auto_scale_steps(run, PATIENCE_STEPS), first->headway_steps);
    return first->steps - first->headway_steps > patience &&
           run->now - first->headway_time >= run->options->seconds * PATIENCE_SHARE;
}

static bool is_over(const FirstRoute *first) {
    Solver *solver = first->solver;
    if (solver->end == SEARCH_FOUND || first->explorer.finish) {
        return true;
    }
    if (auto_is_past(solver->run, first->deadline)) {
        solver->end = auto_stop_reason(solver->run);
    } else if (explorer_is_full(&first->explorer)) {
        solver->end = SEARCH_OUT_OF_MEMORY;
    }
    return solver->end != SEARCH_STALLED || is_stuck(first);
}

static bool run_rounds(FirstRoute *first, Error *error) {
    Explorer *explorer = &first->explorer;
    while (!is_over(first)) {
        if (!explorer_round(explorer, error) ||
            (explorer->record.round >= first->next_review && !explorer->finish && !review(first, error))) {
            return false;
        }
        if (explorer_is_full(explorer) && !thin(first, error)) {
            return false;
        }
        auto_report(first->solver->run,
                    (SearchProgress){.depth = explorer->depth,
                                     .stage = first->furthest.stage,
                                     .score = (CellNotes){.word = first->furthest.carried}.hint,
                                     .states = explorer->archive.count,
                                     .steps = pool_steps(explorer->pool),
                                     .memory = explorer->archive.bytes});
    }
    return true;
}

static bool take_finds(FirstRoute *first, Error *error) {
    Solver *solver = first->solver;
    const Explorer *explorer = &first->explorer;
    for (uint32_t i = 0; i < first->progress.count; i++) {
        const ProgressByte *byte = &first->progress.bytes[i];
        solver->suspects[byte->row] = solver->suspects[byte->row] || !byte->is_clock;
    }
    if (explorer->finish) {
        BeamOutcome found = {.end = SEARCH_FOUND};
        return cell_route(explorer->finish, solver->problem, &found.route, error) &&
               take_outcome(solver, &found, error);
    }
    if (solver->end == SEARCH_FOUND) {
        return true;
    }
    for (uint32_t i = 0; i < first->progress.count; i++) {
        solver->run->result->findings[first->progress.bytes[i].row] |= BYTE_MARKS_PROGRESS;
    }
    solver->depth = explorer->depth;
    free(solver->best.inputs);
    return cell_route(furthest_cell(&explorer->archive), solver->problem, &solver->best, error);
}

// The cells take the memory that the map will. Each rank explores alike, so a round is cut short only where
// there is one.
static bool explore(FirstRoute *first, Error *error) {
    AutoRun *run = first->solver->run;
    const bool is_alone = run->options->cluster->ranks == 1;
    first->problem = *first->solver->problem;
    first->problem.evaluator =
        progress_bytes_open(&first->progress, first->solver->problem, run->options->pool->state_size);
    first->options =
        (SearchOptions){.pool = run->options->pool,
                        .memory = SEARCH_PROGRAM_MEMORY + auto_map_memory(run) / 3 * 4,
                        .seconds = is_alone && first->deadline > 0 ? first->deadline - run->now : 0,
                        .interrupted = is_alone ? run->options->interrupted : NULL};
    first->next_review = first->review_gap = FIRST_REVIEW;
    first->headway_time = run->now;
    bool resumed = false;
    const bool explored =
        pool_bind(run->options->pool, &first->problem.evaluator, first->problem.roles, error) &&
        explorer_open(&first->explorer, &first->problem, &first->options, &resumed, error) &&
        explorer_keep_novel(&first->explorer, error) && run_rounds(first, error);
    auto_release_pool(run);
    const bool taken = explored && take_finds(first, error);
    explorer_close(&first->explorer);
    progress_bytes_free(&first->progress);
    return taken;
}

static bool search(FirstRoute *first, Error *error) {
    Solver *solver = first->solver;
    if (!follow_hint_if_due(first, error) || (solver->end != SEARCH_FOUND && !explore(first, error))) {
        return false;
    }
    // A user who gives a score and a width may know that the two lead to the goal.
    const bool has_last_try = solver->problem->evaluator.has_score && solver->problem->width > 0 &&
                              (solver->end == SEARCH_STALLED || solver->end == SEARCH_OUT_OF_MEMORY);
    return !has_last_try || follow_hint(first, solver->problem->width, BEAM_PATIENCE, error);
}

bool solver_find_route(Solver *solver, double deadline, Error *error) {
    solver->run->progress.pass = 0;
    if (!try_proof(solver, deadline, error)) {
        return false;
    }
    if (solver->end != SEARCH_STALLED) {
        return true;
    }
    FirstRoute *first = memory_new(1, sizeof *first, error);
    if (!first) {
        return false;
    }
    *first = (FirstRoute){.solver = solver, .deadline = deadline};
    const bool searched = search(first, error);
    free(first->flooded.inputs);
    free(first->ways[0].inputs);
    free(first->ways[1].inputs);
    free(first);
    return searched;
}
