#include "search/auto/route_trace.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

enum {
    GREENZONE_SHARE = 64, // of the memory
    MOST_CHANGES = 256,   // of a byte that changes seldom
    CONTROL_STRIDE = 8,
    CONTROL_FRAMES = 32, // in which an input must show
    CONTROL_INPUTS = 16,
    HOLD_SCALES = 6,
    SETTLING_FRAMES = 4,
};

bool tracer_open(Tracer *tracer, const SearchProblem *problem, AutoRun *run, Error *error) {
    const SearchOptions *options = run->options;
    *tracer = (Tracer){.problem = problem, .run = run, .pool = options->pool};
    return greenzone_open(&tracer->greenzone, problem->spec, problem->start,
                          options->memory / GREENZONE_SHARE, error) &&
           worker_bind(&tracer->greenzone.worker, &problem->evaluator, NULL, error);
}

void tracer_close(Tracer *tracer) {
    greenzone_close(&tracer->greenzone);
}

void route_trace_free(RouteTrace *trace) {
    free(trace->inputs);
    free(trace->points);
    free(trace->counts);
    buffer_free(&trace->changes);
    *trace = (RouteTrace){0};
}

static TracePoint point_of(const Evaluation *evaluation, uint32_t lane) {
    return (TracePoint){evaluation->x[lane],     evaluation->y[lane],     evaluation->zone[lane],
                        evaluation->score[lane], evaluation->stage[lane], evaluation->carried[lane]};
}

static void note_changes(RouteTrace *trace, const Tracer *tracer, uint8_t *before) {
    const uint8_t *state = greenzone_state(&tracer->greenzone);
    const uint8_t *roles = tracer->problem->roles;
    for (uint32_t first = 0; first < tracer->pool->state_size; first += BATCH_STRETCH) {
        if (memcmp(before + first, state + first, BATCH_STRETCH) == 0) {
            continue;
        }
        for (uint32_t row = first; row < first + BATCH_STRETCH; row++) {
            if (before[row] != state[row] && roles[row] != ROLE_HIDDEN &&
                ++trace->counts[row] <= MOST_CHANGES) {
                const ByteChange change = {trace->frames, row, before[row], state[row]};
                buffer_append(&trace->changes, &change, sizeof change);
            }
            before[row] = state[row];
        }
    }
}

static int compare_changes(const void *one, const void *other) {
    const ByteChange *a = one;
    const ByteChange *b = other;
    return a->row != b->row ? (a->row > b->row) - (a->row < b->row)
                            : (a->frame > b->frame) - (a->frame < b->frame);
}

static void sort_changes(RouteTrace *trace) {
    ByteChange *changes = (ByteChange *)trace->changes.data;
    size_t kept = 0;
    for (const ByteChange *change = changes; change < trace_changes_end(trace); change++) {
        if (trace->counts[change->row] <= MOST_CHANGES) {
            changes[kept++] = *change;
        }
    }
    buffer_truncate(&trace->changes, kept * sizeof *changes);
    if (kept > 0) {
        qsort(changes, kept, sizeof *changes, compare_changes);
    }
}

static bool play(RouteTrace *trace, Tracer *tracer, uint32_t frames, uint32_t watch_from, uint8_t *before,
                 Error *error) {
    const SearchProblem *problem = tracer->problem;
    Greenzone *greenzone = &tracer->greenzone;
    Evaluation evaluation = {
        .active = 1, .stage = {problem->start_stage}, .carried = {problem->start_carried}};
    greenzone_seek(greenzone, 0);
    worker_evaluate(&greenzone->worker, (StepResult){0}, &evaluation);
    trace->points[0] = point_of(&evaluation, 0);
    while (trace->frames < frames && !trace->reaches_goal) {
        if (trace->frames == watch_from) {
            memcpy(before, greenzone_state(greenzone), tracer->pool->state_size);
        }
        evaluation.depth = trace->frames + 1;
        if (!greenzone_step(greenzone, trace->inputs[trace->frames], &evaluation, error)) {
            return false;
        }
        if (evaluation.failed) {
            break;
        }
        trace->points[++trace->frames] = point_of(&evaluation, 0);
        trace->reaches_goal = evaluation.goal;
        if (trace->frames > watch_from) {
            note_changes(trace, tracer, before);
        }
    }
    tracer->run->result->steps += trace->frames;
    sort_changes(trace);
    return buffer_ok(&trace->changes, error);
}

bool route_trace_play(RouteTrace *trace, Tracer *tracer, const Input *inputs, uint32_t frames,
                      uint32_t watch_from, Error *error) {
    RouteTrace fresh = {.inputs = memory_new(frames, sizeof *inputs, error),
                        .points = memory_new((size_t)frames + 1, sizeof *fresh.points, error),
                        .counts = memory_new(tracer->pool->state_size, sizeof *fresh.counts, error)};
    uint8_t *before = memory_new(tracer->pool->state_size, 1, error);
    bool played = fresh.inputs && fresh.points && fresh.counts && before;
    for (uint32_t frame = 0; played && frame < frames; frame++) {
        fresh.inputs[frame] = inputs[frame];
    }
    played = played && play(&fresh, tracer, frames, watch_from, before, error);
    free(before);
    route_trace_free(played ? trace : &fresh);
    *trace = played ? fresh : *trace;
    return played;
}

typedef struct {
    const Tracer *tracer;
    const RouteTrace *trace;
    VariationSpan span;
    Variation *variations;
    uint32_t count;
    atomic_uint claimed;
} VariationJob;

static Input vary(const VariationJob *job, const Variation *variation, Batch *batch, uint32_t lane,
                  uint32_t frame) {
    if (variation->freezes || (variation->pokes && frame == job->span.from)) {
        batch_row(batch, variation->row)[lane] = variation->value;
        batch_touch(batch, variation->row);
    }
    if (variation->inputs) {
        return variation->inputs[frame - job->span.from];
    }
    return variation->holds ? variation->input : frame < job->trace->frames ? job->trace->inputs[frame] : 0;
}

// Returns whether the lane goes on.
static bool note_outcome(const VariationJob *job, Variation *variation, const Evaluation *evaluation,
                         uint32_t lane) {
    const TracePoint now = point_of(evaluation, lane);
    const TracePoint *route = &job->trace->points[MIN(evaluation->depth, job->trace->frames)];
    const bool failed = evaluation->failed >> lane & 1;
    if (variation->departs_at == 0 &&
        (failed || now.x != route->x || now.y != route->y || now.zone != route->zone)) {
        variation->departs_at = evaluation->depth;
    }
    variation->last = now;
    variation->goal_at = evaluation->goal >> lane & 1 ? evaluation->depth : 0;
    variation->path = random_mix(variation->path + ((uint64_t)(uint32_t)now.x << 32 | (uint32_t)now.y)) +
                      (uint32_t)now.zone + now.stage + 2 * failed + (variation->goal_at > 0);
    return !failed && variation->goal_at == 0 && !(job->span.ends_on_departure && variation->departs_at > 0);
}

static void play_lanes(const VariationJob *job, Worker *worker, Variation *variations, uint32_t count) {
    const TracePoint *start = &job->trace->points[job->span.from];
    Batch *batch = &worker->machine->batch;
    Evaluation evaluation = {.active = lanes_first(count)};
    worker_rebase(worker, greenzone_state(&job->tracer->greenzone));
    for (uint32_t lane = 0; lane < count; lane++) {
        evaluation.stage[lane] = start->stage;
        evaluation.carried[lane] = start->carried;
        variations[lane].departs_at = variations[lane].goal_at = 0;
        variations[lane].path = 0;
    }
    for (uint32_t frame = job->span.from; frame < job->span.from + job->span.frames && evaluation.active;
         frame++) {
        Input inputs[LANES_LIMIT] = {0};
        FOR_EACH_LANE(lane, evaluation.active) {
            inputs[lane] = vary(job, &variations[lane], batch, lane, frame);
        }
        evaluation.depth = frame + 1;
        worker_step(worker, inputs, &evaluation);
        FOR_EACH_LANE(lane, evaluation.active) {
            evaluation.active ^= (LaneSet)!note_outcome(job, &variations[lane], &evaluation, lane) << lane;
        }
    }
    uint64_t keys[LANES_LIMIT] = {0};
    if (job->span.settles) {
        evaluation.active = lanes_first(count);
        for (uint32_t frame = 0; frame < SETTLING_FRAMES; frame++) {
            worker_run(worker, (const Input[LANES_LIMIT]){0}, evaluation.active);
        }
        worker_hash(worker, &evaluation, keys);
    }
    for (uint32_t lane = 0; lane < count; lane++) {
        variations[lane].leftovers = keys[lane];
        if (variations[lane].last_state) {
            batch_get(batch, lane, variations[lane].last_state);
        }
    }
}

static bool play_variations(void *context, Worker *worker) {
    VariationJob *job = context;
    const uint32_t chunk = pool_chunk(job->tracer->pool, job->count);
    for (uint32_t first = 0; (first = atomic_fetch_add(&job->claimed, chunk)) < job->count;) {
        play_lanes(job, worker, job->variations + first, MIN(chunk, job->count - first));
    }
    return true;
}

bool variations_play(Tracer *tracer, const RouteTrace *trace, VariationSpan span, Variation *variations,
                     uint32_t count, Error *error) {
    WorkerPool *pool = tracer->pool;
    VariationJob job = {tracer, trace, span, variations, count, 0};
    if (!greenzone_load(&tracer->greenzone, trace->inputs, trace->frames, error)) {
        return false;
    }
    greenzone_seek(&tracer->greenzone, span.from);
    const bool played =
        pool_bind(pool, &tracer->problem->evaluator, span.settles ? tracer->problem->roles : NULL, error) &&
        pool_run(pool, play_variations, &job, count > pool->lanes || pool->traits.serial, error);
    auto_release_pool(tracer->run);
    return played;
}

// Sets `*at` to the frame at which held inputs first part the player's ways, or to 0. Two ways are not
// enough: a button that ends a title card also gives two.
static bool find_parting(Tracer *tracer, const RouteTrace *trace, uint32_t from, uint32_t *at, Error *error) {
    const SearchProblem *problem = tracer->problem;
    const uint32_t count = MIN(problem->input_count, CONTROL_INPUTS);
    Variation held[CONTROL_INPUTS];
    for (uint32_t i = 0; i < count; i++) {
        held[i] = (Variation){.holds = true, .input = problem->inputs[i * problem->input_count / count]};
    }
    if (!variations_play(tracer, trace, (VariationSpan){.from = from, .frames = CONTROL_FRAMES}, held, count,
                         error)) {
        return false;
    }
    uint32_t ways = 0;
    uint32_t first = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++) {
        bool is_new = true;
        for (uint32_t other = 0; other < i; other++) {
            is_new &= held[other].path != held[i].path;
        }
        ways += is_new;
        first = held[i].departs_at > 0 ? MIN(first, held[i].departs_at) : first;
    }
    *at = ways >= (count > 3 ? 3 : 2) ? first : 0;
    return true;
}

bool trace_first_control(Tracer *tracer, const RouteTrace *trace, uint32_t *frame, Error *error) {
    uint32_t at = 0;
    for (uint32_t from = 0; from < trace->frames && at == 0; from += CONTROL_STRIDE) {
        if (!find_parting(tracer, trace, from, &at, error)) {
            return false;
        }
    }
    *frame = at > 0 ? MIN(at - 1, trace->frames) : trace->frames;
    return true;
}

bool trace_last_control(Tracer *tracer, const RouteTrace *trace, uint32_t *frame, Error *error) {
    uint32_t at = 0;
    for (uint32_t from = trace->frames; from > 0 && at == 0;) {
        from -= MIN(from, CONTROL_STRIDE);
        if (!find_parting(tracer, trace, from, &at, error)) {
            return false;
        }
    }
    *frame = at > 0 ? MIN(at - 1, trace->frames) : trace->frames;
    return true;
}

void random_inputs(const SearchProblem *problem, uint64_t seed, Input *inputs, uint32_t frames) {
    Random random = {random_mix(seed)};
    for (uint32_t frame = 0; frame < frames;) {
        const Input input = problem->inputs[random_below(&random, problem->input_count)];
        const uint32_t held = 1 + random_below(&random, 1U << random_below(&random, HOLD_SCALES));
        for (const uint32_t end = MIN(frame + held, frames); frame < end; frame++) {
            inputs[frame] = input;
        }
    }
}
