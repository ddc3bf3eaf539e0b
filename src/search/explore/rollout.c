#include "search/explore/rollout.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

// An input is held for 1 frame up to a limit that is itself random, so taps and long runs both occur.
enum { HOLD_SCALES = 7 };
// A rollout in which the player has stood still this long goes on, in case a room is loading.
enum { LONG_STILL = 24, LONGEST_WAIT = 480, RUN_ON = 16 };
enum { SOON = 24 }; // a failure within these frames may be the cell's fault

typedef struct {
    const ExploreRound *round;
    Worker *worker;
    ExploreRollout *rollouts;
    Evaluation evaluation;
    uint32_t held_for[LANES_LIMIT]; // frames until the next choice
    int32_t x[LANES_LIMIT];
    int32_t y[LANES_LIMIT];
    uint32_t depths[LANES_LIMIT];
    uint32_t still_for[LANES_LIMIT];
    uint32_t waited_until[LANES_LIMIT];
    Cell last[LANES_LIMIT]; // describes each lane's state
    LaneSet alive;          // the lanes that have taken a step, and not failed
    LaneSet *allowed;       // for each input, if the evaluator limits them
} RolloutBatch;

static Cell describe(const Evaluation *evaluation, uint32_t lane, uint64_t name, uint32_t frames) {
    return (Cell){.name = name,
                  .carried = evaluation->carried[lane],
                  .frames = frames,
                  .score = evaluation->score[lane],
                  .x = evaluation->x[lane],
                  .y = evaluation->y[lane],
                  .stage = evaluation->stage[lane]};
}

static Cell *capture(Worker *worker, uint32_t lane, Cell head, const Cell *from,
                     const ExploreRollout *rollout, Error *error) {
    const Batch *batch = &worker->machine->batch;
    const uint32_t earlier = from->hold_count;
    changes_find(&worker->changes, batch, (LaneSet)1 << lane);
    head.hold_count = rollout ? earlier + rollout->hold_count : earlier;
    head.size = (uint32_t)(sizeof head + head.hold_count * sizeof(HeldInput) +
                           delta_size(&worker->changes, batch->lanes));
    Cell *cell = memory_new(1, head.size, error);
    if (!cell) {
        return NULL;
    }
    *cell = head;
    memcpy(cell_holds(cell), cell_holds(from), earlier * sizeof(HeldInput));
    if (rollout) {
        memcpy(cell_holds(cell) + earlier, rollout->holds, rollout->hold_count * sizeof(HeldInput));
    }
    delta_write(cell_state(cell), &worker->changes, batch);
    cell_state(cell)->lanes = 1;
    return cell;
}

Cell *rollout_cell(Worker *worker, const Evaluation *evaluation, uint32_t lane, const Cell *way,
                   Error *error) {
    return capture(worker, lane, describe(evaluation, lane, way->name, way->frames), way, NULL, error);
}

Cell *rollout_start_cell(const SearchProblem *problem, Worker *worker, Error *error) {
    Evaluation evaluation;
    search_evaluate_start(problem, worker, &evaluation);
    return rollout_cell(worker, &evaluation, 0, &(Cell){0}, error);
}

static void put_state(const Cell *cell, Batch *batch, uint32_t lane) {
    const Delta *state = cell_state(cell);
    for (uint32_t i = 0; i < state->uniform_count; i++) {
        batch_row(batch, state->rows[i])[lane] = delta_bytes(state)[i];
        batch_touch(batch, state->rows[i]);
    }
}

static uint64_t place_of(const ExploreRound *round, const Evaluation *evaluation, uint32_t lane) {
    return place_hash(round->shifts, evaluation->x[lane], evaluation->y[lane],
                      (uint32_t)evaluation->zone[lane], evaluation->stage[lane]);
}

void rollout_rename(const ExploreRound *round, Worker *worker, Cell *cell) {
    Evaluation evaluation = {.active = 1, .depth = cell->frames, .stage = {(uint16_t)cell->stage}};
    batch_reset(&worker->machine->batch);
    put_state(cell, &worker->machine->batch, 0);
    worker_evaluate(worker, (StepResult){0}, &evaluation);
    cell->name = cell->frames > 0 && !cell->novel ? place_of(round, &evaluation, 0) : cell->name;
    cell->score = evaluation.score[0];
    cell->carried = evaluation.carried[0];
}

bool rollout_follow(const ExploreRound *round, Worker *worker, const Route *route, CellArchive *archive,
                    Error *error) {
    const SearchProblem *problem = round->problem;
    Cell *way = memory_new(1, sizeof *way + route->frames * sizeof(HeldInput), error);
    Evaluation evaluation;
    search_evaluate_start(problem, worker, &evaluation);
    bool followed = way != NULL;
    while (followed && way->frames < route->frames && !evaluation.failed && !evaluation.goal) {
        const Input inputs[LANES_LIMIT] = {route->inputs[way->frames]};
        uint16_t code = 0;
        while (problem->inputs[code] != inputs[0]) {
            code++;
        }
        const HeldInput *last = &cell_holds(way)[MAX(way->hold_count, 1) - 1];
        way->hold_count += way->hold_count == 0 || last->code != code || last->frames == UINT16_MAX;
        HeldInput *hold = &cell_holds(way)[way->hold_count - 1];
        *hold = (HeldInput){code, (uint16_t)(hold->frames + 1)};
        evaluation.depth = ++way->frames;
        worker_step(worker, inputs, &evaluation);
        way->name = place_of(round, &evaluation, 0);
        const Cell head = describe(&evaluation, 0, way->name, way->frames);
        const Cell *known = cells_find(archive, head.name);
        if (!evaluation.failed && (!known || cell_beats(&head, known))) {
            Cell *cell = rollout_cell(worker, &evaluation, 0, way, error);
            followed = cell && cells_offer(archive, cell, error);
        }
    }
    free(way);
    return followed;
}

static void enter(RolloutBatch *play, uint32_t lane) {
    const Cell *cell = play->rollouts[lane].from;
    put_state(cell, &play->worker->machine->batch, lane);
    play->evaluation.stage[lane] = (uint16_t)cell->stage;
    play->evaluation.carried[lane] = cell->carried;
    play->x[lane] = cell->x;
    play->y[lane] = cell->y;
}

// Returns false if the lane has no input that it may try.
static bool choose_input(RolloutBatch *play, uint32_t lane, Input *input) {
    const SearchProblem *problem = play->round->problem;
    ExploreRollout *rollout = &play->rollouts[lane];
    const uint32_t last = rollout->hold_count > 0 ? rollout->holds[rollout->hold_count - 1].code : 0;
    if (play->held_for[lane] == 0 || (play->allowed && !(play->allowed[last] >> lane & 1))) {
        uint32_t code = random_below(&rollout->random, problem->input_count);
        for (uint32_t tried = 1; play->allowed && !(play->allowed[code] >> lane & 1); tried++) {
            if (tried >= problem->input_count) {
                return false;
            }
            code = (code + 1) % problem->input_count;
        }
        const uint32_t longest = 1U << random_below(&rollout->random, HOLD_SCALES);
        play->held_for[lane] = 1 + random_below(&rollout->random, longest);
        rollout->holds[rollout->hold_count++] = (HeldInput){(uint16_t)code, 0};
    }
    HeldInput *hold = &rollout->holds[rollout->hold_count - 1];
    play->held_for[lane]--;
    hold->frames++;
    *input = problem->inputs[hold->code];
    return true;
}

static void step(RolloutBatch *play, uint32_t frame) {
    const SearchProblem *problem = play->round->problem;
    Evaluation *evaluation = &play->evaluation;
    Input inputs[LANES_LIMIT] = {0};
    const uint32_t depth = play->rollouts->from->frames + frame;
    for (uint32_t code = 0; play->allowed && code < problem->input_count; code++) {
        play->allowed[code] = evaluation->active;
    }
    if (play->allowed) {
        problem->evaluator.allow(play->worker->instance, depth, evaluation->active, play->allowed);
    }
    evaluation->depths = play->depths;
    FOR_EACH_LANE(lane, evaluation->active) {
        play->depths[lane] = play->rollouts[lane].from->frames + frame + 1;
        if (play->depths[lane] > play->round->frame_limit || !choose_input(play, lane, &inputs[lane])) {
            evaluation->active &= ~((LaneSet)1 << lane);
        }
    }
    evaluation->depth = depth + 1;
    evaluation->goal = 0;
    if (evaluation->active) {
        worker_step(play->worker, inputs, evaluation);
        evaluation->active &= ~evaluation->failed;
        FOR_EACH_LANE(lane, frame < SOON ? evaluation->failed : 0) {
            play->rollouts[lane].path = 0;
        }
        play->alive &= ~evaluation->failed;
    }
}

static bool is_new_or_better(const RolloutBatch *play, const ExploreRollout *rollout, const Cell *cell) {
    for (uint32_t i = 0; i < MIN(rollout->find_count, ROLLOUT_FINDS); i++) {
        if (rollout->finds[i]->name == cell->name && !cell_beats(cell, rollout->finds[i])) {
            return false;
        }
    }
    const Cell *known = cells_find(play->round->archive, cell->name);
    return !known || cell_replaces(cell, known);
}

static bool note_cells(RolloutBatch *play, uint32_t frames, Speeds *speeds) {
    Worker *worker = play->worker;
    const Evaluation *evaluation = &play->evaluation;
    const bool has_position = worker->evaluator->has_position;
    uint64_t names[LANES_LIMIT];
    if (!has_position) {
        worker_hash(worker, evaluation, names);
    }
    FOR_EACH_LANE(lane, evaluation->active) {
        ExploreRollout *rollout = &play->rollouts[lane];
        if (has_position) {
            names[lane] = place_of(play->round, evaluation, lane);
            const bool still = evaluation->x[lane] == play->x[lane] && evaluation->y[lane] == play->y[lane];
            play->still_for[lane] = still ? play->still_for[lane] + 1 : 0;
            rollout->path += frames <= play->round->frames ? names[lane] * frames : 0;
            if (play->still_for[lane] >= LONG_STILL && rollout->is_patient) {
                play->waited_until[lane] = frames + RUN_ON;
            }
            speeds_note(speeds, 0, (uint32_t)evaluation->x[lane] - (uint32_t)play->x[lane]);
            speeds_note(speeds, 1, (uint32_t)evaluation->y[lane] - (uint32_t)play->y[lane]);
            play->x[lane] = evaluation->x[lane];
            play->y[lane] = evaluation->y[lane];
        }
        const Cell head = describe(evaluation, lane, names[lane], rollout->from->frames + frames);
        const bool at_goal = evaluation->goal >> lane & 1;
        play->last[lane] = head;
        play->alive |= (LaneSet)1 << lane;
        if (at_goal || is_new_or_better(play, rollout, &head)) {
            Cell **kept = at_goal ? &rollout->finish : &rollout->finds[rollout->find_count++ % ROLLOUT_FINDS];
            free(*kept);
            *kept = capture(worker, lane, head, rollout->from, rollout, &worker->error);
            if (!*kept) {
                return false;
            }
        }
    }
    return true;
}

bool rollouts_play(const ExploreRound *round, Worker *worker, ExploreRollout *rollouts, uint32_t count,
                   Speeds *speeds) {
    const SearchProblem *problem = round->problem;
    RolloutBatch play = {
        .round = round, .worker = worker, .rollouts = rollouts, .evaluation.active = lanes_first(count)};
    play.allowed =
        problem->evaluator.allow ? memory_new(problem->input_count, sizeof(LaneSet), &worker->error) : NULL;
    bool sound = play.allowed || !problem->evaluator.allow;
    worker_rebase(worker, problem->start);
    for (uint32_t lane = 0; lane < count; lane++) {
        enter(&play, lane);
    }
    const uint32_t longest = MIN(round->frames + LONGEST_WAIT, ROLLOUT_FRAME_LIMIT);
    for (uint32_t frame = 0; sound && frame < longest && play.evaluation.active; frame++) {
        FOR_EACH_LANE(lane, frame >= round->frames ? play.evaluation.active : 0) {
            play.evaluation.active ^= (LaneSet)(frame >= play.waited_until[lane]) << lane;
        }
        step(&play, frame);
        sound = !play.evaluation.active || note_cells(&play, frame + 1, speeds);
        play.evaluation.active &= ~play.evaluation.goal;
    }
    FOR_EACH_LANE(lane,
                  sound && round->seen ? novelty_find(round->seen, &worker->machine->batch, play.alive) : 0) {
        ExploreRollout *rollout = &rollouts[lane];
        rollout->novel = capture(worker, lane, play.last[lane], rollout->from, rollout, &worker->error);
        sound = sound && rollout->novel;
    }
    free(play.allowed);
    return sound;
}
