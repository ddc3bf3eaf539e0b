#include "search/learn/trials.h"

#include <stdlib.h>

#include "base/memory.h"

enum { LONGEST_HOLD = 16, STRETCH = 64 };

bool trials_open(TrialRunner *runner, WorkerPool *pool, const Evaluator *evaluator, const uint8_t *roles,
                 Error *error) {
    *runner = (TrialRunner){.pool = pool,
                            .machine = pool->workers->machine,
                            .traits = pool->traits,
                            .size = pool->state_size,
                            .error = error};
    if (roles) {
        runner->roles = trials_alloc(runner, runner->size, 1);
        if (!runner->roles) {
            return false;
        }
        memcpy(runner->roles, roles, runner->size);
    }
    return pool_bind(pool, evaluator, runner->roles, error);
}

bool trials_use_machine_roles(TrialRunner *runner, const uint8_t *state) {
    runner->roles = trials_alloc(runner, runner->size, 1);
    return runner->roles && machine_roles(runner->machine, state, runner->roles, runner->error) &&
           pool_bind(runner->pool, NULL, runner->roles, runner->error);
}

void trials_close(TrialRunner *runner) {
    if (runner->pool) {
        pool_unbind(runner->pool);
    }
    for (size_t i = 0; i < runner->blocks.size / sizeof(void *); i++) {
        free(((void **)runner->blocks.data)[i]);
    }
    buffer_free(&runner->blocks);
    *runner = (TrialRunner){0};
}

void *trials_alloc(TrialRunner *runner, size_t count, size_t size) {
    void **block = (void **)buffer_extend(&runner->blocks, sizeof *block);
    if (!buffer_ok(&runner->blocks, runner->error)) {
        return NULL;
    }
    *block = memory_new(count, size, runner->error);
    return *block;
}

void trials_random_inputs(TrialRunner *runner, Input *inputs, uint32_t frames) {
    for (uint32_t frame = 0; frame < frames;) {
        const Input held = runner->choices[random_below(&runner->random, runner->choice_count)];
        const uint32_t until = frame + 1 + random_below(&runner->random, LONGEST_HOLD);
        for (; frame < MIN(until, frames); frame++) {
            inputs[frame] = held;
        }
    }
}

// One call of trials_play.
typedef struct {
    const TrialRunner *runner;
    TrialRun *trials;
    size_t count;
    uint32_t frames;
    RowList watched;
    uint32_t chunk; // trials that a worker plays at once
} TrialJob;

static void load(Worker *worker, TrialRun *trials, uint32_t count) {
    Batch *batch = &worker->machine->batch;
    worker_rebase(worker, trials->from);
    for (uint32_t lane = 0; lane < count; lane++) {
        TrialRun *trial = &trials[lane];
        if (trial->from != trials->from) {
            batch_put(batch, lane, trial->from);
        }
        batch_row(batch, trial->row)[lane] += trial->poke;
        batch_touch(batch, trial->row);
        trial->history = 0;
        trial->over = false;
    }
}

static void step(const TrialJob *job, Worker *worker, TrialRun *trials, uint32_t count, uint32_t frame) {
    const Batch *batch = &worker->machine->batch;
    Input inputs[LANES_LIMIT] = {0};
    uint64_t keys[LANES_LIMIT] = {0};
    Evaluation evaluation = {.active = lanes_first(count), .depth = job->runner->depth + frame + 1};
    for (uint32_t lane = 0; lane < count; lane++) {
        inputs[lane] = trials[lane].inputs[frame];
        evaluation.stage[lane] = trials[lane].stage;
        if (frame < trials[lane].pinned_frames) {
            batch_row(batch, trials[lane].row)[lane] = trials[lane].pinned;
        }
    }
    worker_step(worker, inputs, &evaluation);
    if (job->runner->roles) {
        worker_hash(worker, &evaluation, keys);
    }
    const RowList watched = job->watched;
    for (uint32_t lane = 0; lane < count; lane++) {
        TrialRun *trial = &trials[lane];
        const uint64_t end = evaluation.failed >> lane & 1 ? 1 : (evaluation.goal >> lane & 1) * 2;
        trial->stage = evaluation.stage[lane];
        trial->key = end ? end : keys[lane];
        trial->history = trial->over ? trial->history : random_mix(trial->history + trial->key);
        trial->over |= end != 0;
        for (uint32_t i = 0; trial->trace && i < watched.count; i++) {
            trial->trace[(size_t)frame * watched.count + i] = batch_row(batch, watched.items[i])[lane];
        }
    }
}

static bool play_share(void *context, Worker *worker) {
    const TrialJob *job = context;
    const size_t chunk = job->chunk;
    if (job->runner->roles) {
        keyer_set_roles(worker->keyer, job->runner->roles); // they may have changed
    }
    for (size_t first = worker->number * chunk; first < job->count;
         first += job->runner->pool->count * chunk) {
        TrialRun *trials = job->trials + first;
        const uint32_t count = (uint32_t)MIN(job->count - first, chunk);
        load(worker, trials, count);
        for (uint32_t frame = 0; frame < job->frames; frame++) {
            step(job, worker, trials, count, frame);
        }
        for (uint32_t lane = 0; lane < count; lane++) {
            if (trials[lane].to) {
                batch_get(&worker->machine->batch, lane, trials[lane].to);
            }
        }
    }
    return true;
}

void trials_play(TrialRunner *runner, TrialRun *trials, size_t count, uint32_t frames, RowList watched) {
    TrialJob job = {runner, trials, count, frames, watched, pool_chunk(runner->pool, count)};
    pool_run(runner->pool, play_share, &job, count > job.chunk, runner->error);
    runner->steps += (uint64_t)count * frames;
}

// Whether a, with the first `count` suspects as b has them, goes another way than a does.
static bool goes_differently(TrialRunner *runner, const TwinStates *twins, RowList suspects, uint32_t count,
                             uint8_t *spare) {
    memcpy(spare, twins->a, runner->size);
    for (uint32_t i = 0; i < count; i++) {
        spare[suspects.items[i]] = twins->b[suspects.items[i]];
    }
    TrialRun trials[] = {{.from = twins->a, .inputs = twins->inputs, .stage = twins->stage},
                         {.from = spare, .inputs = twins->inputs, .stage = twins->stage}};
    trials_play(runner, trials, COUNT_OF(trials), twins->frames, (RowList){0});
    return trials[0].history != trials[1].history;
}

int32_t trials_find_cause(TrialRunner *runner, const TwinStates *twins, RowList suspects, uint8_t *spare) {
    uint32_t harmless = 0;
    uint32_t harmful = suspects.count;
    if (!goes_differently(runner, twins, suspects, harmful, spare)) {
        return NO_ROW;
    }
    while (harmful - harmless > 1) {
        const uint32_t middle = (harmless + harmful) / 2;
        *(goes_differently(runner, twins, suspects, middle, spare) ? &harmful : &harmless) = middle;
    }
    return (int32_t)suspects.items[harmless];
}

uint32_t trials_next_difference(const TrialRunner *runner, const uint8_t *a, const uint8_t *b, uint32_t row) {
    while (row < runner->size && a[row] == b[row]) {
        row += row % STRETCH == 0 && memcmp(a + row, b + row, STRETCH) == 0 ? STRETCH : 1;
    }
    return row;
}

bool trials_look_different(const TrialRunner *runner, const uint8_t *a, const uint8_t *b) {
    const RowRange scroll = runner->traits.scroll;
    const MemoryArea *ram = runner->machine->areas;
    const RowRange shown =
        runner->traits.picture.count ? runner->traits.picture : (RowRange){ram->row, ram->size};
    return memcmp(a + shown.first, b + shown.first, shown.count) != 0 ||
           memcmp(a + scroll.first, b + scroll.first, scroll.count) != 0;
}

uint32_t trials_address(const TrialRunner *runner, uint32_t row) {
    uint32_t address = 0;
    machine_address(runner->machine, row, &address);
    return address;
}

int32_t trials_neighbour(const TrialRunner *runner, uint32_t row, uint32_t n) {
    return machine_row(runner->machine, trials_address(runner, row) + (n % 2 ? (n + 1) / 2 : 0 - n / 2));
}
