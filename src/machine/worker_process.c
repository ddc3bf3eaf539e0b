#include "machine/worker_process.h"

#include <stdlib.h>

#include "base/memory.h"

typedef enum { CALL_DONE, CALL_FAILED, CALL_AGAIN, CALL_DIED } CallOutcome;

static CallOutcome call(WorkerProcess *process, uint32_t request, double seconds, Error *error) {
    WorkerCall *call = process->call;
    call->request = request;
    call->writing = false;
    const SidecarOutcome outcome = sidecar_call(&process->sidecar, MAX(process->timeout, seconds), error);
    if (outcome != SIDECAR_ANSWERED) {
        return outcome == SIDECAR_DIED && !call->writing ? CALL_DIED : CALL_FAILED;
    }
    if (call->reply == REPLY_DONE) {
        return CALL_DONE;
    }
    if (call->reply != REPLY_LOST) {
        sidecar_stop(&process->sidecar);
    }
    if (call->reply == REPLY_RESTART) {
        return CALL_AGAIN;
    }
    error_set(error, "%.*s", (int)sizeof error->text, call->error.text);
    return CALL_FAILED;
}

// Starts a process if none is running.
static CallOutcome call_process(WorkerProcess *process, uint32_t request, double seconds, Error *error) {
    if (!process->sidecar.process) {
        if (!sidecar_start(&process->sidecar, process->role, process->memory, getenv("FRAMESHAVE_CORE_LOG"),
                           error)) {
            return CALL_FAILED;
        }
        const CallOutcome loaded = call(process, REQUEST_LOAD, WORKER_LOAD_SECONDS, error);
        if (loaded != CALL_DONE) {
            return loaded;
        }
    }
    return call(process, request, seconds, error);
}

// A process that dies gets a second try, since something else may have killed it: the route then does not
// depend on that.
static bool deserves_retry(CallOutcome outcome) {
    return outcome == CALL_AGAIN || outcome == CALL_DIED;
}

bool worker_process_ask(WorkerProcess *process, uint32_t request, double seconds, Error *error) {
    CallOutcome outcome = call_process(process, request, seconds, error);
    if (deserves_retry(outcome)) {
        outcome = call_process(process, request, seconds, error);
    }
    return outcome == CALL_DONE || FAIL_IN(error, "%s", process->name.text);
}

// Whatever goes wrong is put down to the lowest pending lane, so the others fare as they would alone.
LaneSet worker_process_step(WorkerProcess *process, const Input *inputs, LaneSet active, Error *error) {
    FOR_EACH_LANE(lane, active) {
        process->call->inputs[lane] = inputs[lane];
    }
    LaneSet retried = 0;
    LaneSet failed = 0;
    for (LaneSet pending = active; pending;) {
        Error why;
        process->call->pending = pending;
        const CallOutcome outcome = call_process(process, REQUEST_STEP, 0, &why);
        pending &= process->call->pending;
        const LaneSet culprit = outcome == CALL_DONE ? 0 : pending & -pending;
        if (deserves_retry(outcome) && !(retried & culprit)) {
            retried |= culprit;
        } else if (culprit) {
            failed |= culprit;
            pending &= ~culprit;
            error_set(error, "%s: %s", process->name.text, why.text);
        }
    }
    return failed;
}

bool worker_view_batch(SharedMemory memory, size_t offset, uint32_t lanes, uint32_t size, Batch *batch,
                       Error *error) {
    *batch = (Batch){.lanes = lanes, .size = size};
    void *view = shared_view(memory, offset, batch_footprint(batch), error);
    if (view) {
        batch_place(batch, view);
    }
    return view != NULL;
}
