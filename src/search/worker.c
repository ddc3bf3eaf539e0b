#include "search/worker.h"

#include "base/random.h"

bool worker_open(Worker *worker, const MachineSpec *spec, uint32_t lanes, Error *error) {
    *worker = (Worker){.machine = machine_open(spec, lanes, error)};
    return worker->machine != NULL;
}

void worker_close(Worker *worker) {
    worker_unbind(worker);
    keyer_close(worker->keyer);
    changes_destroy(&worker->changes);
    machine_close(worker->machine);
    *worker = (Worker){0};
}

static bool bind_key(Worker *worker, const uint8_t *roles, Error *error) {
    const Machine *machine = worker->machine;
    if (worker->keyer) {
        keyer_set_roles(worker->keyer, roles);
        return true;
    }
    changes_destroy(&worker->changes);
    if (changes_create(&worker->changes, machine->batch.size, error)) {
        worker->keyer = keyer_open(roles, machine->batch.size, machine->stack_pointer_row, error);
    }
    return worker->keyer != NULL;
}

bool worker_bind(Worker *worker, const Evaluator *evaluator, const uint8_t *roles, Error *error) {
    worker_unbind(worker);
    worker->steps = worker->lost = 0;
    worker->machine->work = (MachineWork){0};
    if ((roles && !bind_key(worker, roles, error)) ||
        (evaluator && !(worker->instance = evaluator->open(evaluator->context, worker->machine, error)))) {
        return false;
    }
    worker->evaluator = evaluator;
    return true;
}

void worker_unbind(Worker *worker) {
    if (worker->evaluator) {
        worker->evaluator->close(worker->instance);
    }
    worker->evaluator = NULL;
    worker->instance = NULL;
}

StepResult worker_run(Worker *worker, const Input *inputs, LaneSet active) {
    StepResult result = machine_step(worker->machine, inputs, active);
    result.crashed &= active;
    worker->steps += lanes_count(active);
    worker->lost += result.crashed && machine_failure(worker->machine) ? lanes_count(result.crashed) : 0;
    return result;
}

LaneSet worker_evaluate(Worker *worker, StepResult result, Evaluation *evaluation) {
    evaluation->polled = result.polled;
    evaluate_batch(worker->evaluator, worker->instance, worker->machine, evaluation);
    evaluation->failed |= result.crashed;
    evaluation->goal &= ~result.crashed;
    return worker->machine->keeps_input ? ~(LaneSet)0 : result.polled;
}

LaneSet worker_step(Worker *worker, const Input *inputs, Evaluation *evaluation) {
    evaluation->inputs = inputs;
    return worker_evaluate(worker, worker_run(worker, inputs, evaluation->active), evaluation);
}

void worker_rebase(Worker *worker, const uint8_t *base) {
    batch_fill(&worker->machine->batch, base);
    if (worker->keyer) {
        keyer_rebase(worker->keyer, base);
    }
}

void worker_hash(Worker *worker, const Evaluation *evaluation, uint64_t *keys) {
    const Batch *batch = &worker->machine->batch;
    changes_find(&worker->changes, batch, evaluation->active);
    if (worker->evaluator && worker->evaluator->pose_is_key) {
        FOR_EACH_LANE(lane, evaluation->active) {
            keys[lane] = random_mix((uint32_t)evaluation->pose[lane]);
        }
        return;
    }
    keyer_hash(worker->keyer, batch, &worker->changes, evaluation->active, keys);
    for (uint32_t lane = 0; lane < batch->lanes; lane++) {
        keys[lane] = key_with_stage(keys[lane], evaluation->stage[lane]);
    }
}
