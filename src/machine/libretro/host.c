#include "machine/libretro/host.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "machine/libretro/worker.h"

// A game may take far longer to load than to run a frame.
enum { LOAD_SECONDS = 60 };
// A larger state takes so long to load and save that more lanes would only cost memory.
enum { LARGEST_STATE_IN_LANES = 4 << 20 };

typedef enum { CALL_DONE, CALL_FAILED, CALL_AGAIN, CALL_DIED } CallOutcome;

static CallOutcome call(LibretroHost *host, CoreRequest request, Error *error) {
    const double least = request == REQUEST_LOAD || request == REQUEST_MEASURE ? LOAD_SECONDS : 0;
    host->mailbox->request = request;
    host->mailbox->writing = false;
    const SidecarOutcome outcome = sidecar_call(&host->worker, MAX(host->setup->timeout, least), error);
    if (outcome != SIDECAR_ANSWERED) {
        return outcome == SIDECAR_DIED && !host->mailbox->writing ? CALL_DIED : CALL_FAILED;
    }
    if (host->mailbox->reply == REPLY_DONE) {
        return CALL_DONE;
    }
    sidecar_stop(&host->worker);
    if (host->mailbox->reply == REPLY_RESTART) {
        return CALL_AGAIN;
    }
    error_set(error, "%.*s", (int)sizeof error->text, host->mailbox->error.text);
    return CALL_FAILED;
}

// Starts a worker if none is running.
static CallOutcome call_worker(LibretroHost *host, CoreRequest request, Error *error) {
    if (!host->worker.process) {
        if (!sidecar_start(&host->worker, WORKER_ROLE, host->memory, getenv("FRAMESHAVE_CORE_LOG"), error)) {
            return CALL_FAILED;
        }
        const CallOutcome loaded = call(host, REQUEST_LOAD, error);
        if (loaded != CALL_DONE) {
            return loaded;
        }
    }
    return call(host, request, error);
}

// A worker that dies gets a second try, since something else may have killed it: the route then does not
// depend on that.
static bool deserves_retry(CallOutcome outcome) {
    return outcome == CALL_AGAIN || outcome == CALL_DIED;
}

static bool blame_core(const LibretroHost *host, Error *error) {
    return FAIL_IN(error, "the core %s", path_name(host->setup->core_path));
}

static bool ask(LibretroHost *host, CoreRequest request, Error *error) {
    CallOutcome outcome = call_worker(host, request, error);
    if (deserves_retry(outcome)) {
        outcome = call_worker(host, request, error);
    }
    return outcome == CALL_DONE || blame_core(host, error);
}

static bool power_on(LibretroHost *host, Error *error) {
    uint8_t *state = memory_new(host->batch.size, 1, error);
    const bool done = state && ask(host, REQUEST_POWER_ON, error);
    if (done) {
        batch_get(&host->batch, 0, state);
        batch_fill(&host->batch, state);
    }
    free(state);
    return done;
}

static bool start(LibretroHost *host, uint32_t lanes, Error *error) {
    if (!shared_open(&host->memory, error) ||
        !(host->mailbox = shared_view(host->memory, 0, BATCH_OFFSET, error)) ||
        !core_order_fill(&host->mailbox->order, host->setup, error) || !ask(host, REQUEST_MEASURE, error)) {
        return false;
    }
    host->layout = host->mailbox->layout;
    host->mailbox->width = host->layout.width;
    host->mailbox->height = host->layout.height;
    host->mailbox->lanes = host->layout.size <= LARGEST_STATE_IN_LANES ? lanes : 1;
    return worker_view_batch(host->memory, host->mailbox, &host->batch, error) && power_on(host, error);
}

LibretroHost *libretro_host_open(const LibretroSetup *setup, uint32_t lanes, Error *error) {
    LibretroHost *host = memory_new(1, sizeof *host, error);
    if (!host) {
        return NULL;
    }
    host->setup = setup;
    if (!start(host, lanes, error)) {
        libretro_host_close(host);
        return NULL;
    }
    return host;
}

void libretro_host_close(LibretroHost *host) {
    if (host) {
        sidecar_stop(&host->worker);
        pages_free(host->batch.rows, batch_footprint(&host->batch));
        pages_free(host->mailbox, BATCH_OFFSET);
        shared_close(&host->memory);
        free(host);
    }
}

// Whatever goes wrong is put down to the lowest pending lane, so the others fare as they would alone.
LaneSet libretro_host_step_lanes(LibretroHost *host, const Input *inputs, LaneSet active, Error *error) {
    FOR_EACH_LANE(lane, active) {
        host->mailbox->inputs[lane] = inputs[lane];
    }
    LaneSet retried = 0;
    LaneSet failed = 0;
    for (LaneSet pending = active; pending;) {
        Error why;
        host->mailbox->pending = pending;
        const CallOutcome outcome = call_worker(host, REQUEST_STEP, &why);
        pending &= host->mailbox->pending;
        const LaneSet culprit = outcome == CALL_DONE ? 0 : pending & -pending;
        if (deserves_retry(outcome) && !(retried & culprit)) {
            retried |= culprit;
        } else if (culprit) {
            failed |= culprit;
            pending &= ~culprit;
            *error = why;
            blame_core(host, error);
        }
    }
    return failed;
}

bool libretro_host_step(LibretroHost *host, Input input, Error *error) {
    return !libretro_host_step_lanes(host, &input, 1, error);
}

// An address with nothing there is asked about each time, since a core may map it later.
bool libretro_host_peek(LibretroHost *host, uint32_t lane, uint32_t address, uint8_t *byte) {
    CorePeek *known = &host->peeks[address % PEEK_CACHE_SIZE];
    if (known->address != address || known->kind == PEEK_NOTHING || known->kind == PEEK_CHANGING) {
        Error error;
        host->mailbox->lane = lane;
        host->mailbox->peek.address = address;
        *known = ask(host, REQUEST_PEEK, &error) ? host->mailbox->peek : (CorePeek){0};
    }
    *byte = known->kind == PEEK_MIRROR ? batch_row(&host->batch, known->value)[lane] : (uint8_t)known->value;
    return known->kind != PEEK_NOTHING;
}

// A core may read these settings only once, so they take a new process.
static void turn_everything_on(LibretroHost *host) {
    if (!host->mailbox->order.seen) {
        sidecar_stop(&host->worker);
        host->mailbox->order.seen = true;
    }
}

void libretro_host_play_straight(LibretroHost *host) {
    turn_everything_on(host);
    host->mailbox->straight = true;
}

void libretro_host_start_drawing(LibretroHost *host) {
    turn_everything_on(host);
    host->mailbox->drawing = true;
}

Picture libretro_host_picture(const LibretroHost *host) {
    const uint8_t *shared = (const uint8_t *)host->mailbox;
    return (Picture){host->mailbox->width, host->mailbox->height,
                     (const uint32_t *)(shared + PICTURE_OFFSET)};
}
