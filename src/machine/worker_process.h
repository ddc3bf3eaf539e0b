// The near side of a process that runs foreign code for a machine. It is started when needed, and again after
// a crash or a hang.
#pragma once

#include "base/batch.h"
#include "base/input.h"
#include "base/sidecar.h"

enum {
    REQUEST_LOAD, // the first request to every process
    REQUEST_STEP, // the pending lanes, from the lowest up; it may answer before they are all done
    REQUEST_OWN,  // a machine numbers its other requests from here
};

typedef enum {
    REPLY_DONE,
    REPLY_FAILED,
    REPLY_RESTART, // only a new process can get back to that state
    REPLY_LOST,    // the lowest pending lane failed, and the process is still good
} WorkerReply;

// The part of the shared memory that all such machines have.
typedef struct {
    uint32_t request;
    WorkerReply reply;
    LaneSet pending; // a lane is taken out once it is stepped
    Input inputs[LANES_LIMIT];
    bool writing; // the lowest pending lane may be half written
    Error error;
} WorkerCall;

typedef struct {
    const char *role;
    Error name;     // for messages: "the core gambatte_libretro.so"
    double timeout; // the seconds after which a request counts as hung
    SharedMemory memory;
    WorkerCall *call; // in `memory`
    Sidecar sidecar;
} WorkerProcess;

// A game may take far longer to load than to run a frame.
enum { WORKER_LOAD_SECONDS = 60 };

// Waits at least `seconds` for the answer.
bool worker_process_ask(WorkerProcess *process, uint32_t request, double seconds, Error *error);
// Returns the active lanes whose step failed; `error` is about the last of them.
LaneSet worker_process_step(WorkerProcess *process, const Input *inputs, LaneSet active, Error *error);

// Both sides see a shared batch through this. Release it with pages_free().
bool worker_view_batch(SharedMemory memory, size_t offset, uint32_t lanes, uint32_t size, Batch *batch,
                       Error *error);
