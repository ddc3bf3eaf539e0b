#include "libretro/host.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "libretro/worker.h"

// A game may take far longer to load than to run a frame.
enum { LOAD_SECONDS = 60 };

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
static bool ask(LibretroHost *host, CoreRequest request, Error *error) {
    CallOutcome outcome = call_worker(host, request, error);
    if (outcome == CALL_AGAIN || outcome == CALL_DIED) {
        outcome = call_worker(host, request, error);
    }
    return outcome == CALL_DONE || FAIL_IN(error, "the core %s", path_name(host->setup->core_path));
}

static bool start(LibretroHost *host, Error *error) {
    if (!shared_open(&host->memory, error) ||
        !(host->mailbox = shared_view(host->memory, 0, BATCH_OFFSET, error)) ||
        !core_order_fill(&host->mailbox->order, host->setup, error) || !ask(host, REQUEST_MEASURE, error)) {
        return false;
    }
    host->layout = host->mailbox->layout;
    host->mailbox->width = host->layout.width;
    host->mailbox->height = host->layout.height;
    if (!worker_view_batch(host->memory, &host->layout, &host->batch, error) ||
        !ask(host, REQUEST_POWER_ON, error)) {
        return false;
    }
    batch_fill(&host->batch, host->batch.rows);
    return true;
}

LibretroHost *libretro_host_open(const LibretroSetup *setup, Error *error) {
    LibretroHost *host = memory_new(1, sizeof *host, error);
    if (!host) {
        return NULL;
    }
    host->setup = setup;
    if (!start(host, error)) {
        libretro_host_close(host);
        return NULL;
    }
    return host;
}

void libretro_host_close(LibretroHost *host) {
    if (host) {
        sidecar_stop(&host->worker);
        pages_free(host->batch.rows, (size_t)host->batch.size * BATCH_PLANES);
        pages_free(host->mailbox, BATCH_OFFSET);
        shared_close(&host->memory);
        free(host);
    }
}

bool libretro_host_step(LibretroHost *host, Input input, Error *error) {
    host->mailbox->input = input;
    return ask(host, REQUEST_STEP, error);
}

// An address with nothing there is asked about each time, since a core may map it later.
bool libretro_host_peek(LibretroHost *host, uint32_t address, uint8_t *byte) {
    CorePeek *known = &host->peeks[address % PEEK_CACHE_SIZE];
    if (known->address != address || known->kind == PEEK_NOTHING || known->kind == PEEK_CHANGING) {
        Error error;
        host->mailbox->peek.address = address;
        *known = ask(host, REQUEST_PEEK, &error) ? host->mailbox->peek : (CorePeek){0};
    }
    *byte = known->kind == PEEK_MIRROR ? host->batch.rows[known->value] : (uint8_t)known->value;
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
