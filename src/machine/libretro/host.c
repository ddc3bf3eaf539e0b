#include "machine/libretro/host.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"

// A larger state takes so long to load and save that more lanes would only cost memory.
enum { LARGEST_STATE_IN_LANES = 4 << 20 };

static bool power_on(LibretroHost *host, Error *error) {
    uint8_t *state = memory_new(host->batch.size, 1, error);
    const bool done = state && worker_process_ask(&host->worker, REQUEST_POWER_ON, 0, error);
    if (done) {
        batch_get(&host->batch, 0, state);
        batch_fill(&host->batch, state);
    }
    free(state);
    return done;
}

static bool start(LibretroHost *host, uint32_t lanes, Error *error) {
    if (!shared_open(&host->worker.memory, error) ||
        !(host->mailbox = shared_view(host->worker.memory, 0, BATCH_OFFSET, error))) {
        return false;
    }
    host->worker.call = &host->mailbox->call;
    if (!core_order_fill(&host->mailbox->order, host->setup, error) ||
        !worker_process_ask(&host->worker, REQUEST_MEASURE, WORKER_LOAD_SECONDS, error)) {
        return false;
    }
    host->layout = host->mailbox->layout;
    host->mailbox->width = host->layout.width;
    host->mailbox->height = host->layout.height;
    host->mailbox->lanes = host->layout.size <= LARGEST_STATE_IN_LANES ? lanes : 1;
    return worker_view_batch(host->worker.memory, BATCH_OFFSET, host->mailbox->lanes, host->layout.size,
                             &host->batch, error) &&
           power_on(host, error);
}

LibretroHost *libretro_host_open(const LibretroSetup *setup, uint32_t lanes, Error *error) {
    LibretroHost *host = memory_new(1, sizeof *host, error);
    if (!host) {
        return NULL;
    }
    host->setup = setup;
    host->worker = (WorkerProcess){.role = libretro_worker_role, .timeout = setup->timeout};
    error_set(&host->worker.name, "the core %s", path_name(setup->core_path));
    if (!start(host, lanes, error)) {
        libretro_host_close(host);
        return NULL;
    }
    return host;
}

void libretro_host_close(LibretroHost *host) {
    if (host) {
        sidecar_stop(&host->worker.sidecar);
        pages_free(host->batch.rows, batch_footprint(&host->batch));
        pages_free(host->mailbox, BATCH_OFFSET);
        shared_close(&host->worker.memory);
        free(host);
    }
}

// An address with nothing there is asked about each time, since a core may map it later.
bool libretro_host_peek(LibretroHost *host, uint32_t lane, uint32_t address, uint8_t *byte) {
    CorePeek *known = &host->peeks[address % PEEK_CACHE_SIZE];
    if (known->address != address || known->kind == PEEK_NOTHING || known->kind == PEEK_CHANGING) {
        Error error;
        host->mailbox->lane = lane;
        host->mailbox->peek.address = address;
        *known =
            worker_process_ask(&host->worker, REQUEST_PEEK, 0, &error) ? host->mailbox->peek : (CorePeek){0};
    }
    *byte = known->kind == PEEK_MIRROR ? batch_row(&host->batch, known->value)[lane] : (uint8_t)known->value;
    return known->kind != PEEK_NOTHING;
}

// A core may read these settings only once, so they take a new process.
static void turn_everything_on(LibretroHost *host) {
    if (!host->mailbox->order.seen) {
        sidecar_stop(&host->worker.sidecar);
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
