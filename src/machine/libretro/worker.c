// A step loads the state in a lane, runs a frame, and writes the new state back. Nothing is written until
// the core is done, so one that crashes leaves the lane as it was. One request steps many lanes in turn,
// because waking a process costs a tenth of a fast core's frame.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/system.h"
#include "machine/libretro/layout.h"
#include "machine/libretro/protocol.h"
#include "machine/libretro/rows.h"

// No lane is begun after this share of the time limit, so each has nearly all of it.
#define TURN_SHARE 0.02

const char libretro_worker_role[] = SIDECAR_ROLE_PREFIX "libretro core";

typedef struct {
    Core core;
    Mailbox *mailbox;
    Rows rows;
    uint8_t *saved; // where the core saves, before that is compared with the rows
    uint32_t room;
    // Until the core has saved or loaded, these inputs are all that has happened in this process.
    bool booting;
    Input boot[CORE_BOOT_LIMIT];
} CoreProcess;

static uint32_t body_row(const CoreProcess *worker) {
    return worker->mailbox->layout.header_row + ROW_BLOCK;
}

static StateHeader read_header(const CoreProcess *worker) {
    StateHeader header;
    memcpy(&header, worker->rows.state + worker->mailbox->layout.header_row, sizeof header);
    return header;
}

static uint64_t body_size(StateHeader header) {
    return header.kind == STATE_LIVE ? 0 : header.length * (header.kind == STATE_BOOTING ? sizeof(Input) : 1);
}

static bool attach(CoreProcess *worker, Error *error) {
    if (worker->saved) {
        return true;
    }
    Batch batch;
    worker->room = worker->mailbox->layout.size - body_row(worker);
    return worker_view_batch(sidecar_memory(), BATCH_OFFSET, worker->mailbox->lanes,
                             worker->mailbox->layout.size, &batch, error) &&
           rows_open(&worker->rows, &batch, error) && (worker->saved = pages_new(worker->room, error));
}

// Many cores leave save RAM out of their states. This also lets a caller change RAM by changing its rows.
// Mostly the core has these bytes already, and comparing is safer than copying: on Zen 3 a copy from a page's
// start to a large block from malloc, 16 bytes into its page, is ten times as slow as any other.
static void copy_areas_to_core(CoreProcess *worker, bool only_save_ram) {
    const CoreLayout *layout = &worker->mailbox->layout;
    for (const CoreArea *area = layout->areas; area < layout->areas + layout->area_count; area++) {
        const Stretch ram = layout_locate(&worker->core, area);
        const uint8_t *rows = worker->rows.state + area->row;
        if (ram.size > 0 && (!only_save_ram || area->source == SOURCE_SAVE_RAM) &&
            memcmp(ram.bytes, rows, ram.size) != 0) {
            memcpy(ram.bytes, rows, ram.size);
        }
    }
}

static void run(CoreProcess *worker, Input input) {
    worker->booting &= worker->core.frames < CORE_BOOT_LIMIT;
    if (worker->booting) {
        worker->boot[worker->core.frames] = input;
    }
    core_run(&worker->core, input);
}

static WorkerReply replay_boot(CoreProcess *worker, uint32_t frames) {
    const uint8_t *inputs = worker->rows.state + body_row(worker);
    if (!worker->booting || worker->core.frames > frames ||
        memcmp(worker->boot, inputs, worker->core.frames * sizeof(Input)) != 0) {
        return REPLY_RESTART;
    }
    while (worker->core.frames < frames) {
        Input input;
        memcpy(&input, inputs + worker->core.frames * sizeof input, sizeof input);
        run(worker, input);
    }
    return REPLY_DONE;
}

// A load may take more than one try. A core that cannot save in its first frames cannot load in them either,
// and one that queues keys needs a frame to take in those that the state was saved with. In its very
// first frame it lets go of all keys.
static bool load(CoreProcess *worker, StateHeader header, Error *error) {
    Core *core = &worker->core;
    const Input held = header.held & ~INPUT_RESET;
    worker->booting = false;
    for (;;) {
        const bool queued = (core_hold_keys(core, held) || core->frames == 0) && core->habits.queues_keys;
        const bool loaded = core->unserialize(worker->rows.state + body_row(worker), header.length);
        if (loaded && !queued) {
            copy_areas_to_core(worker, false);
            return true;
        }
        if (!loaded && core->frames >= CORE_BOOT_LIMIT) {
            return FAIL(error, "it cannot load a state that it saved");
        }
        core_run(core, loaded && core->frames > 0 ? held : 0);
    }
}

static WorkerReply restore(CoreProcess *worker, StateHeader header, Error *error) {
    if (header.kind > STATE_LIVE || body_size(header) > worker->room) {
        error_set(error, "the state is damaged");
        return REPLY_FAILED;
    }
    if (header.kind == STATE_BOOTING) {
        return replay_boot(worker, header.length);
    }
    const bool restored =
        header.kind == STATE_SAVED
            ? load(worker, header, error)
            : header.length == (uint32_t)worker->core.frames ||
                  FAIL(error, "play without saved states cannot go back, or on after a crash");
    return restored ? REPLY_DONE : REPLY_FAILED;
}

// The buffer is zeroed, because cores leave gaps, and of the exact size, because some refuse any other.
static bool save_as(CoreProcess *worker, size_t length) {
    if (length == 0 || length > worker->room) {
        return false;
    }
    if (!worker->core.habits.needs_no_zeros) {
        memset(worker->saved, 0, length);
    }
    return worker->core.serialize(worker->saved, length);
}

static bool save(CoreProcess *worker, StateHeader *header, Error *error) {
    size_t length = worker->mailbox->layout.first_length;
    bool saved = worker->core.habits.slow_to_size && save_as(worker, length);
    if (!saved) {
        length = worker->core.serialize_size();
        saved = save_as(worker, length);
    }
    if (saved) {
        worker->booting = false;
        *header = (StateHeader){header->held, STATE_SAVED, (uint32_t)length};
        return true;
    }
    if (length > worker->room) {
        return FAIL(
            error,
            "its state grew to %zu bytes, past the %u set aside; raise the core option host_state_size",
            length, worker->room);
    }
    if (!worker->booting) {
        return FAIL(error, "it cannot save its state");
    }
    *header = (StateHeader){header->held, STATE_BOOTING, (uint32_t)worker->core.frames};
    memcpy(worker->saved, worker->boot, body_size(*header));
    return true;
}

static void write_rows(CoreProcess *worker, StateHeader header) {
    const CoreLayout *layout = &worker->mailbox->layout;
    const size_t size = body_size(header);
    const size_t old_size = MIN(body_size(read_header(worker)), worker->room);
    if (old_size > size) {
        memset(worker->saved + size, 0, old_size - size);
    }
    worker->mailbox->call.writing = true;
    for (const CoreArea *area = layout->areas; area < layout->areas + layout->area_count; area++) {
        const Stretch ram = layout_locate(&worker->core, area);
        rows_update(&worker->rows, area->row, ram.bytes, ram.size);
    }
    rows_update(&worker->rows, layout->header_row, &header, sizeof header);
    rows_update(&worker->rows, body_row(worker), worker->saved, MAX(size, old_size));
}

static WorkerReply step(CoreProcess *worker, Input input, Error *error) {
    const WorkerReply restored =
        input & INPUT_POWER ? replay_boot(worker, 0) : restore(worker, read_header(worker), error);
    if (restored != REPLY_DONE) {
        return restored;
    }
    if (input & INPUT_POWER) {
        copy_areas_to_core(worker, true);
    }
    run(worker, input);
    StateHeader header = {input, STATE_LIVE, (uint32_t)worker->core.frames};
    // If states disturb the core, a replay must take them too, or it would not play what the search played.
    const bool saving = !worker->mailbox->straight || worker->core.habits.disturbed_by_states;
    if (saving && !save(worker, &header, error)) {
        return REPLY_FAILED;
    }
    write_rows(worker, header);
    return REPLY_DONE;
}

static WorkerReply step_lanes(CoreProcess *worker, Mailbox *mailbox) {
    const double end = system_seconds() + mailbox->order.timeout * TURN_SHARE;
    do {
        const uint32_t lane = lanes_lowest(mailbox->call.pending);
        rows_select(&worker->rows, lane);
        const WorkerReply reply = step(worker, mailbox->call.inputs[lane], &mailbox->call.error);
        if (reply != REPLY_DONE) {
            return reply;
        }
        mailbox->call.pending &= mailbox->call.pending - 1;
        mailbox->call.writing = false;
    } while (mailbox->call.pending && system_seconds() < end);
    return REPLY_DONE;
}

static bool find_mirror(const CoreProcess *worker, const uint8_t *byte, uint32_t *row) {
    const CoreLayout *layout = &worker->mailbox->layout;
    for (const CoreArea *area = layout->areas; byte && area < layout->areas + layout->area_count; area++) {
        const Stretch ram = layout_locate(&worker->core, area);
        const uintptr_t offset = (uintptr_t)byte - (uintptr_t)ram.bytes;
        if (offset < ram.size) {
            *row = area->row + (uint32_t)offset;
            return true;
        }
    }
    return false;
}

static WorkerReply peek(CoreProcess *worker, CorePeek *found, Error *error) {
    const WorkerReply restored = restore(worker, read_header(worker), error);
    bool constant = false;
    const uint8_t *byte = memory_map_find(&worker->core.map, found->address, &constant);
    found->value = byte ? *byte : 0;
    found->kind = !byte                                      ? PEEK_NOTHING
                  : find_mirror(worker, byte, &found->value) ? PEEK_MIRROR
                  : constant                                 ? PEEK_CONSTANT
                                                             : PEEK_CHANGING;
    return restored;
}

static WorkerReply power_on(CoreProcess *worker) {
    const WorkerReply restored = replay_boot(worker, 0);
    if (restored == REPLY_DONE) {
        write_rows(worker, (StateHeader){0});
    }
    return restored;
}

static WorkerReply serve(CoreProcess *worker, Mailbox *mailbox) {
    Error *error = &mailbox->call.error;
    if (mailbox->call.request == REQUEST_LOAD) {
        return core_load(&worker->core, error) ? REPLY_DONE : REPLY_FAILED;
    }
    if (mailbox->call.request == REQUEST_MEASURE) {
        // Even saving may disturb a core, so play begins in another process.
        worker->booting = false;
        return layout_measure(&worker->core, &mailbox->layout, error) ? REPLY_DONE : REPLY_FAILED;
    }
    if (!attach(worker, error)) {
        return REPLY_FAILED;
    }
    rows_refresh(&worker->rows);
    if (mailbox->call.request == REQUEST_STEP) {
        return step_lanes(worker, mailbox);
    }
    rows_select(&worker->rows, mailbox->lane);
    return mailbox->call.request == REQUEST_PEEK ? peek(worker, &mailbox->peek, error) : power_on(worker);
}

static void answer(void *context) {
    CoreProcess *worker = context;
    worker->mailbox->call.reply = serve(worker, worker->mailbox);
}

// Runs before main(), so that every program built on the library can be its own worker.
__attribute__((constructor)) static void become_worker(void) {
    if (!sidecar_has_role(libretro_worker_role)) {
        return;
    }
    Error error;
    uint8_t *shared = shared_view(sidecar_memory(), 0, BATCH_OFFSET, &error);
    if (!shared) {
        _Exit(EXIT_FAILURE);
    }
    CoreProcess worker = {.mailbox = (Mailbox *)shared, .booting = true};
    worker.core = (Core){.mailbox = worker.mailbox, .pixels = (uint32_t *)(shared + PICTURE_OFFSET)};
    sidecar_serve(answer, &worker);
}
