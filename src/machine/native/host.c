#include "machine/native/host.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/system.h"

enum { RANDOM_FRAMES = 600, FRAMES_A_PRESS = 8, BATCH_BYTES = 128 << 20, STATE_LIMIT = 32 << 20 };

static bool open_mailbox(NativeHost *host, const NativeSetup *setup, Error *error) {
    host->setup = setup;
    host->worker = (WorkerProcess){.role = native_worker_role, .timeout = setup->order.timeout};
    error_set(&host->worker.name, "%s", path_name(setup->order.path));
    if (!shared_open(&host->worker.memory, error) ||
        !(host->mailbox = shared_view(host->worker.memory, 0, NATIVE_BATCH_OFFSET, error))) {
        return false;
    }
    host->worker.call = &host->mailbox->call;
    host->mailbox->order = setup->order;
    host->mailbox->layout = setup->layout;
    host->mailbox->skip_limit = setup->order.hook_count;
    return true;
}

// A direction, and now and then one other button.
static Input random_input(const NativeSetup *setup, size_t frame) {
    Random random = {frame / FRAMES_A_PRESS};
    Input input = (Input)PAD_UP << random_below(&random, 4) | (Input)1 << random_below(&random, 12);
    FOR_EACH_LANE(bit, input) {
        input &= ~((Input)(setup->button_names[bit] == NULL) << bit);
    }
    return input;
}

bool native_survey(NativeSetup *setup, const Input *inputs, size_t count, Error *error) {
    NativeHost host = {0};
    bool ok = open_mailbox(&host, setup, error);
    for (size_t frame = 0; ok && frame < count + RANDOM_FRAMES;) {
        NativeMailbox *mailbox = host.mailbox;
        for (mailbox->survey_count = 0;
             mailbox->survey_count < NATIVE_SURVEY_LIMIT && frame < count + RANDOM_FRAMES; frame++) {
            mailbox->survey[mailbox->survey_count++] =
                frame < count ? inputs[frame] : random_input(setup, frame - count);
        }
        ok = worker_process_ask(&host.worker, REQUEST_SURVEY, WORKER_LOAD_SECONDS, error);
        setup->layout = mailbox->layout;
    }
    native_host_close(&host);
    return ok && (setup->layout.size <= STATE_LIMIT ||
                  FAIL(error,
                       "%s writes %u MiB of memory in play, and a state holds at most %d; skip the functions "
                       "that draw",
                       path_name(setup->order.path), setup->layout.size >> 20, STATE_LIMIT >> 20));
}

bool native_host_open(NativeHost *host, const NativeSetup *setup, uint32_t lanes, Error *error) {
    const uint32_t size = setup->layout.size;
    lanes = (uint64_t)size * lanes <= BATCH_BYTES ? lanes : (uint64_t)size * 16 <= BATCH_BYTES ? 16 : 1;
    if (!open_mailbox(host, setup, error)) {
        return false;
    }
    host->mailbox->lanes = lanes;
    return worker_view_batch(host->worker.memory, NATIVE_BATCH_OFFSET, lanes, size, &host->batch, error) &&
           worker_process_ask(&host->worker, REQUEST_FIRST_STATE, 0, error);
}

void native_host_close(NativeHost *host) {
    sidecar_stop(&host->worker.sidecar);
    pages_free(host->batch.rows, batch_footprint(&host->batch));
    pages_free(host->mailbox, NATIVE_BATCH_OFFSET);
    shared_close(&host->worker.memory);
}

LaneSet native_host_step(NativeHost *host, const Input *inputs, LaneSet active, Error *error) {
    if (host->mailbox->plain) {
        memset(host->lines, 0, sizeof host->lines);
    }
    return worker_process_step(&host->worker, inputs, active, error);
}

bool native_address_of(const NativeSetup *setup, uint64_t pointer, uint32_t *address) {
    const NativeLayout *layout = &setup->layout;
    const uint64_t image_end = layout->bias + setup->order.image.end;
    *address = (uint32_t)(pointer < image_end ? pointer - layout->bias : pointer);
    return pointer < MAX(image_end, layout->heap_end);
}

static uint64_t pointer_of(const NativeSetup *setup, uint32_t address) {
    const uint64_t bias = setup->layout.bias;
    return address < setup->order.image.end ? bias + address : (bias & ~(uint64_t)UINT32_MAX) | address;
}

static uint64_t lane_number(const Batch *batch, uint32_t lane, size_t row, uint32_t size) {
    uint64_t number = 0;
    for (uint32_t i = 0; i < size; i++) {
        number |= (uint64_t)batch_row(batch, (uint32_t)row + i)[lane] << 8 * i;
    }
    return number;
}

static int64_t find_row(const NativeHost *host, uint32_t lane, uint64_t pointer) {
    const NativeLayout *layout = &host->setup->layout;
    for (const NativeRun *run = layout->runs; run < layout->runs + layout->run_count; run++) {
        if (pointer - run->address < run->size) {
            return (int64_t)(run->row + (pointer - run->address));
        }
    }
    const uint64_t lines =
        lane_number(&host->batch, lane, native_world_row(layout) + offsetof(NativeWorld, spare_lines), 4);
    for (size_t row = layout->spare_row, line = 0; line < lines && row + sizeof(SpareLine) <= layout->size;
         line++, row += sizeof(SpareLine)) {
        const uint64_t offset = pointer - lane_number(&host->batch, lane, row, sizeof pointer);
        if (offset < NATIVE_LINE) {
            return (int64_t)(row + offsetof(SpareLine, bytes) + offset);
        }
    }
    return -1;
}

bool native_host_read(NativeHost *host, uint32_t lane, uint32_t address, uint8_t *byte) {
    const uint64_t pointer = pointer_of(host->setup, address);
    const int64_t row = find_row(host, lane, pointer);
    *byte = row < 0 ? 0 : batch_row(&host->batch, (uint32_t)row)[lane];
    if (row >= 0) {
        return true;
    }
    SpareLine *line = &host->lines[pointer / NATIVE_LINE % LINE_CACHE_SIZE];
    host->mailbox->line.address = pointer - pointer % NATIVE_LINE;
    if (line->address != host->mailbox->line.address || line->address == 0) {
        if (!worker_process_ask(&host->worker, REQUEST_READ_LINE, 0, &(Error){0})) {
            return false;
        }
        *line = host->mailbox->line;
    }
    *byte = line->bytes[pointer % NATIVE_LINE];
    return true;
}
