#include "machine/native_machine.h"

#include <stdlib.h>
#include <xxhash.h>

#include "base/memory.h"
#include "machine/native/checks.h"
#include "machine/native/host.h"

typedef struct {
    Machine machine;
    NativeHost host;
    MemoryArea areas[NATIVE_RUN_LIMIT + 1];
    Error failure;
} NativeMachine;

static const char data_name[] = "data";

static NativeHost *host_of(const Machine *machine) {
    return &((NativeMachine *)machine)->host;
}

static void close_machine(Machine *machine) {
    native_host_close(host_of(machine));
    free(machine);
}

static StepResult step(Machine *machine, const Input *inputs, LaneSet active) {
    NativeMachine *self = (NativeMachine *)machine;
    active &= lanes_first(machine->batch.lanes);
    return (StepResult){active, native_host_step(&self->host, inputs, active, &self->failure)};
}

static bool find_byte(const Machine *machine, uint32_t lane, uint32_t address, uint8_t *byte) {
    const int32_t row = machine_row(machine, address);
    if (row == NO_ROW) {
        return native_host_read(host_of(machine), lane, address, byte);
    }
    *byte = batch_row(&machine->batch, (uint32_t)row)[lane];
    return true;
}

static uint8_t read_byte(const Machine *machine, uint32_t lane, uint32_t address) {
    uint8_t byte = 0;
    find_byte(machine, lane, address, &byte);
    return byte;
}

// The libraries' own variables and the clock are left out, and so is the stack below the program's frames.
// The heap and the stack are compared, but not experimented on: a changed pointer can hang the program.
static bool find_roles(const Machine *machine, const uint8_t *state, uint8_t *roles, Error *error) {
    (void)error;
    const NativeLayout *layout = &host_of(machine)->setup->layout;
    const uint32_t world_row = native_world_row(layout);
    NativeWorld world;
    memcpy(&world, state + world_row, sizeof world);
    memset(roles, ROLE_HIDDEN, layout->spare_row);
    for (size_t i = 0; i < machine->area_count; i++) {
        const MemoryArea *area = &machine->areas[i];
        memset(roles + area->row, area->name == data_name ? ROLE_MEMORY : ROLE_VIDEO, area->size);
    }
    memset(roles + layout->stack_row, ROLE_HIDDEN,
           layout->stack_size - MIN(NATIVE_STACK_TOP - world.own_stack, layout->stack_size));
    memset(roles + machine->traits.held.first, ROLE_VIDEO, machine->traits.held.count);
    memset(roles + layout->spare_row, ROLE_VIDEO, layout->size - layout->spare_row);
    return true;
}

static bool start_drawing(Machine *machine, Error *error) {
    NativeMailbox *mailbox = host_of(machine)->mailbox;
    mailbox->drawing = true;
    mailbox->width = mailbox->height = 1;
    return mailbox->plain || FAIL(error, "a program draws only in a replay");
}

static Picture picture(const Machine *machine) {
    const NativeMailbox *mailbox = host_of(machine)->mailbox;
    return (Picture){mailbox->width, mailbox->height,
                     (const uint32_t *)((const uint8_t *)mailbox + NATIVE_OUTPUT_OFFSET)};
}

static uint64_t identity(const Machine *machine, uint64_t seed) {
    return XXH3_64bits_withSeed(&host_of(machine)->setup->identity, sizeof(uint64_t), seed);
}

static const char *failure(const Machine *machine) {
    const Error *latest = &((const NativeMachine *)machine)->failure;
    return latest->text[0] ? latest->text : NULL;
}

static void play_straight(Machine *machine) {
    host_of(machine)->mailbox->plain = true;
    host_of(machine)->mailbox->skip_limit = 0;
}

static bool check_address(const Machine *machine, uint32_t address, Error *error) {
    return find_byte(machine, 0, address, &(uint8_t){0}) ||
           FAIL(error, "the program has no memory at $%X", address);
}

static bool check_input(const Machine *machine, Input input, Error *error) {
    (void)machine;
    return !(input & (INPUT_RESET | INPUT_POWER)) || FAIL(error, "a program has no Reset or Power");
}

static bool check_repeats(const Machine *machine, const MachineTrial *trial, Error *error) {
    return native_trial(host_of(machine)->setup, trial, error);
}

static bool check_shortcuts(const Machine *machine, const MachineTrial *trial, Error *error) {
    return native_check_skips(host_of(machine)->setup, trial, error);
}

static bool save_recording(Machine *machine, Buffer *file, Error *error) {
    NativeHost *host = host_of(machine);
    if (!worker_process_ask(&host->worker, REQUEST_SAVE, 0, error)) {
        return false;
    }
    buffer_append(file, (const uint8_t *)host->mailbox + NATIVE_OUTPUT_OFFSET,
                  MIN(host->mailbox->output_size, NATIVE_OUTPUT_SIZE));
    return buffer_ok(file, error);
}

static const MachineOps native_ops = {
    .close = close_machine,
    .step = step,
    .read = read_byte,
    .roles = find_roles,
    .start_drawing = start_drawing,
    .picture = picture,
    .identity = identity,
    .failure = failure,
    .play_straight = play_straight,
    .check_address = check_address,
    .check_input = check_input,
    .check_repeats = check_repeats,
    .check_shortcuts = check_shortcuts,
    .save_recording = save_recording,
};

// The variables that play changes most come first, as the work RAM.
static size_t list_areas(const NativeSetup *setup, MemoryArea *areas) {
    const NativeLayout *layout = &setup->layout;
    size_t count = 0;
    uint32_t most_written = 0;
    for (const NativeRun *run = layout->runs; run < layout->runs + layout->run_count; run++) {
        uint32_t address = 0;
        if (!native_address_of(setup, run->address, &address)) {
            continue;
        }
        const bool is_data = address < setup->order.image.end;
        const MemoryArea area = {is_data ? data_name : "heap", address, run->size, run->row, 0};
        areas[count++] = area;
        if (is_data && run->written > most_written) {
            most_written = run->written;
            areas[count - 1] = areas[0];
            areas[0] = area;
        }
    }
    areas[count++] = (MemoryArea){"stack", (uint32_t)(NATIVE_STACK_TOP - layout->stack_size),
                                  native_world_row(layout) - layout->stack_row, layout->stack_row, 0};
    return count;
}

Machine *native_machine_open(const NativeSetup *setup, uint32_t lanes, Error *error) {
    NativeMachine *self = memory_new(1, sizeof *self, error);
    if (!self) {
        return NULL;
    }
    if (!native_host_open(&self->host, setup, lanes, error)) {
        close_machine(&self->machine);
        return NULL;
    }
    self->machine = (Machine){
        .ops = &native_ops,
        .batch = self->host.batch,
        .system = "Linux",
        .button_names = setup->button_names,
        .areas = self->areas,
        .area_count = list_areas(setup, self->areas),
        .stack_pointer_row = NO_ROW,
        .frames_per_second = setup->order.frames_per_second,
        .traits = {.serial = true,
                   .opaque_states = true,
                   .video_name = "the buttons held, or memory with no address"},
    };
    for (size_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        if (setup->order.buttons[bit].keys[0][0]) {
            self->machine.traits.held =
                (RowRange){native_world_row(&setup->layout) + offsetof(NativeWorld, held), sizeof(Input)};
        }
    }
    return &self->machine;
}

Machine *native_machine_open_plain(const NativeSetup *setup, uint32_t skip_limit, Error *error) {
    Machine *machine = native_machine_open(setup, 1, error);
    if (machine) {
        play_straight(machine);
        host_of(machine)->mailbox->skip_limit = skip_limit;
    }
    return machine;
}

static bool serves(const MachineSpec *spec) {
    return spec->native != NULL;
}

static Machine *open_spec(const MachineSpec *spec, uint32_t lanes, Error *error) {
    return native_machine_open(spec->native, lanes == 0 ? LANES_LIMIT : lanes, error);
}

const MachineBackend native_backend = {serves, open_spec};
