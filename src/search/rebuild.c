#include "search/rebuild.h"

#include <stdlib.h>

#include "base/memory.h"
#include "search/strategies.h"

// A state on the way of the last route that a worker played. With a depth of 0 it is empty.
typedef struct {
    uint32_t depth;
    uint16_t stage;
    uint64_t carried;
    uint8_t *bytes;
} Savestate;

// One worker's share of the routes, played a batch at a time.
typedef struct {
    const Rebuild *rebuild;
    Worker *worker;
    uint32_t lanes;
    uint16_t *codes; // for each lane, and then those of the last batch's last route
    uint32_t frames[LANES_LIMIT];
    LaneSet *allowed; // for each input
    Evaluation evaluation;
    // The nth is 2^n frames before the end of a route. So the next route is played from no more than twice as
    // far back as where the two part.
    Savestate savestates[32];
} Replayer;

static uint16_t *codes_of(const Replayer *replayer, uint32_t lane) {
    return replayer->codes + (size_t)lane * replayer->rebuild->longest;
}

static uint32_t common_frames(const uint16_t *one, const uint16_t *other, uint32_t most) {
    uint32_t frames = 0;
    while (frames < most && one[frames] == other[frames]) {
        frames++;
    }
    return frames;
}

static Input input_of(const Rebuild *rebuild, uint32_t code, uint32_t frame) {
    if (code < rebuild->problem->input_count) {
        return rebuild->problem->inputs[code];
    }
    return frame < rebuild->reference.frames ? rebuild->reference.inputs[frame] : 0;
}

// Fetches a batch's routes, and puts in every lane the latest savestate that they all pass through.
static void begin_batch(Replayer *replayer, size_t first, uint32_t count) {
    const Rebuild *rebuild = replayer->rebuild;
    const SearchProblem *problem = replayer->rebuild->problem;
    uint32_t shared = rebuild->longest;
    for (uint32_t lane = 0; lane < count; lane++) {
        const uint32_t frames = rebuild->codes(rebuild->context, first + lane, codes_of(replayer, lane));
        replayer->frames[lane] = frames;
        shared = common_frames(codes_of(replayer, lane), codes_of(replayer, replayer->lanes),
                               MIN(shared, frames - (frames > 0)));
    }
    memcpy(codes_of(replayer, replayer->lanes), codes_of(replayer, count - 1),
           replayer->frames[count - 1] * sizeof *replayer->codes);
    Savestate from = {0, problem->start_stage, problem->start_carried, (uint8_t *)problem->start};
    for (size_t n = 0; n < COUNT_OF(replayer->savestates); n++) {
        Savestate *savestate = &replayer->savestates[n];
        savestate->depth = savestate->depth <= shared ? savestate->depth : 0;
        from = savestate->depth > from.depth ? *savestate : from;
    }
    Batch *batch = &replayer->worker->machine->batch;
    batch_reset(batch);
    for (uint32_t row = 0; row < batch->size; row++) {
        if (from.bytes[row] != batch->base[row]) {
            batch_spread(batch, row, from.bytes[row]);
            batch_touch(batch, row);
        }
    }
    Evaluation *evaluation = &replayer->evaluation;
    *evaluation = (Evaluation){.active = lanes_first(count), .depth = from.depth};
    for (uint32_t lane = 0; lane < count; lane++) {
        evaluation->stage[lane] = from.stage;
        evaluation->carried[lane] = from.carried;
    }
    if (from.depth == 0) {
        worker_evaluate(replayer->worker, (StepResult){0}, evaluation);
        evaluation->goal = 0;
    }
}

static void step(Replayer *replayer) {
    Worker *worker = replayer->worker;
    const SearchProblem *problem = replayer->rebuild->problem;
    Evaluation *evaluation = &replayer->evaluation;
    for (uint32_t code = 0; code < problem->input_count; code++) {
        replayer->allowed[code] = evaluation->active;
    }
    if (problem->evaluator.allow) {
        problem->evaluator.allow(worker->instance, evaluation->depth, evaluation->active, replayer->allowed);
    }
    if (problem->evaluator.allow_by_carried) {
        problem->evaluator.allow_by_carried(worker->instance, evaluation->depth, evaluation->carried,
                                            evaluation->active, replayer->allowed);
    }
    Input inputs[LANES_LIMIT] = {0};
    LaneSet on_reference = 0;
    LaneSet allowed = 0;
    FOR_EACH_LANE(lane, evaluation->active) {
        const uint32_t code = codes_of(replayer, lane)[evaluation->depth];
        inputs[lane] = input_of(replayer->rebuild, code, evaluation->depth);
        on_reference |= (LaneSet)(code == problem->input_count) << lane;
        allowed |= code < problem->input_count ? replayer->allowed[code] & (LaneSet)1 << lane : 0;
    }
    evaluation->depth++;
    worker_step(worker, inputs, evaluation);
    evaluation->active &= on_reference | (allowed & ~evaluation->failed);
}

static bool keep_savestate(Replayer *replayer, uint32_t lane) {
    const Evaluation *evaluation = &replayer->evaluation;
    const Batch *batch = &replayer->worker->machine->batch;
    const uint32_t left = replayer->frames[lane] - evaluation->depth;
    if (!(evaluation->active >> lane & 1) || (left & (left - 1)) != 0) {
        return true;
    }
    Savestate *savestate = &replayer->savestates[lanes_lowest(left)];
    uint8_t *bytes =
        savestate->bytes ? savestate->bytes : memory_new(batch->size, 1, &replayer->worker->error);
    if (bytes) {
        batch_get(batch, lane, bytes);
        *savestate =
            (Savestate){evaluation->depth, evaluation->stage[lane], evaluation->carried[lane], bytes};
    }
    return bytes != NULL;
}

static bool play_batch(Replayer *replayer, size_t first, uint32_t count) {
    const Rebuild *rebuild = replayer->rebuild;
    Evaluation *evaluation = &replayer->evaluation;
    for (begin_batch(replayer, first, count);; step(replayer)) {
        LaneSet going = 0;
        FOR_EACH_LANE(lane, evaluation->active & ~evaluation->goal) {
            going |= (LaneSet)(evaluation->depth < replayer->frames[lane]) << lane;
        }
        evaluation->active &= ~going;
        if (evaluation->active && !rebuild->arrive(rebuild->context, replayer->worker, first, evaluation)) {
            return false;
        }
        evaluation->active = going;
        if (!going) {
            return true;
        }
        if (!keep_savestate(replayer, count - 1)) {
            return false;
        }
    }
}

typedef struct {
    const WorkerPool *pool;
    const Rebuild *rebuild;
} RebuildJob;

static bool play_share(void *context, Worker *worker) {
    const RebuildJob *job = context;
    const Rebuild *rebuild = job->rebuild;
    const uint32_t lanes = job->pool->traits.serial ? 1 : job->pool->lanes;
    const uint64_t steps = worker->steps;
    Replayer replayer = {
        .rebuild = rebuild,
        .worker = worker,
        .lanes = lanes,
        .codes = memory_new((size_t)(lanes + 1) * rebuild->longest, sizeof(uint16_t), &worker->error),
        .allowed = memory_new(rebuild->problem->input_count, sizeof(LaneSet), &worker->error)};
    bool played = replayer.codes && replayer.allowed;
    worker_rebase(worker, rebuild->base);
    const size_t end = rebuild->count * (worker->number + 1) / job->pool->count;
    for (size_t first = rebuild->count * worker->number / job->pool->count; played && first < end;
         first += lanes) {
        played = play_batch(&replayer, first, (uint32_t)MIN(end - first, lanes));
    }
    worker->steps = steps; // the run that found these states has counted them
    for (size_t n = 0; n < COUNT_OF(replayer.savestates); n++) {
        free(replayer.savestates[n].bytes);
    }
    free(replayer.codes);
    free(replayer.allowed);
    return played;
}

bool rebuild_states(WorkerPool *pool, const Rebuild *rebuild, Error *error) {
    return pool_run(pool, play_share, &(RebuildJob){pool, rebuild}, true, error);
}

bool rebuild_route(const Rebuild *rebuild, size_t index, Route *route, Error *error) {
    uint16_t *codes = memory_new(rebuild->longest, sizeof *codes, error);
    *route = (Route){.inputs = codes ? memory_new(rebuild->longest, sizeof(Input), error) : NULL};
    route->frames = route->inputs ? rebuild->codes(rebuild->context, index, codes) : 0;
    for (uint32_t frame = 0; codes && frame < route->frames; frame++) {
        route->inputs[frame] = input_of(rebuild, codes[frame], frame);
    }
    free(codes);
    return route->inputs != NULL;
}

bool rebuild_one(const SearchProblem *problem, Worker *worker, const Route *route, Evaluation *evaluation) {
    const uint64_t steps = worker->steps;
    LaneSet failed = 0;
    search_evaluate_start(problem, worker, evaluation);
    evaluation->goal = 0;
    while (evaluation->depth < route->frames + route->coast && !evaluation->goal) {
        const Input inputs[LANES_LIMIT] = {
            evaluation->depth < route->frames ? route->inputs[evaluation->depth] : 0};
        evaluation->depth++;
        worker_step(worker, inputs, evaluation);
        failed |= evaluation->failed;
    }
    worker->steps = steps;
    return !failed || problem->reference;
}

bool rebuild_recognises(const Worker *worker, const Evaluation *evaluation, const StoredState *stored) {
    const Machine *machine = worker->machine;
    const MemoryArea ram = machine->area_count > 0 ? machine->areas[0] : (MemoryArea){0};
    // Values are counted and not bytes, because most of any game's RAM is filled with a few of them.
    bool is_stored[UINT8_MAX + 1] = {0};
    bool is_alike[UINT8_MAX + 1] = {0};
    uint32_t values = 0;
    uint32_t alike = 0;
    bool identical = true;
    for (uint32_t i = 0; i < MIN(ram.size, stored->size); i++) {
        const uint8_t value = stored->bytes[i];
        const bool same = value == *batch_row(&machine->batch, ram.row + i);
        identical &= same;
        if (!stored->assumed || value != stored->assumed[i]) {
            values += !is_stored[value];
            alike += same && !is_alike[value];
            is_stored[value] = true;
            is_alike[value] |= same;
        }
    }
    if (identical) {
        return evaluation->stage[0] == stored->stage && evaluation->score[0] == stored->score &&
               (!worker->evaluator->has_position ||
                (evaluation->x[0] == stored->x && evaluation->y[0] == stored->y));
    }
    // Another timing moves counters and objects. Another game has next to nothing in common.
    return machine->traits.retimed && alike >= values / 8;
}

bool rebuild_excuses(const CheckpointReader *reader, const Machine *machine, Error *error) {
    return checkpoint_expect_problem(reader, !checkpoint_is_version_1(reader) || machine->traits.retimed,
                                     error);
}
