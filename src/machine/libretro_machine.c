#include "machine/libretro_machine.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/memory.h"
#include "machine/libretro/host.h"
#include "machine/libretro/trial.h"

typedef struct {
    Machine machine;
    LibretroHost *host;
    MemoryArea areas[CORE_AREA_LIMIT];
    Error failure;
} LibretroMachine;

static LibretroHost *host_of(const Machine *machine) {
    return ((const LibretroMachine *)machine)->host;
}

static void close_machine(Machine *machine) {
    libretro_host_close(host_of(machine));
    free(machine);
}

// Cores read their pads in every frame whether the game does or not, so lag cannot be told.
static StepResult step(Machine *machine, const Input *inputs, LaneSet active) {
    LibretroMachine *self = (LibretroMachine *)machine;
    active &= lanes_first(machine->batch.lanes);
    return (StepResult){active, worker_process_step(&self->host->worker, inputs, active, &self->failure)};
}

static bool find_byte(const Machine *machine, uint32_t lane, uint32_t address, uint8_t *byte) {
    const int32_t row = machine_row(machine, address);
    if (row == NO_ROW) {
        return libretro_host_peek(host_of(machine), lane, address, byte);
    }
    *byte = batch_row(&machine->batch, (uint32_t)row)[lane];
    return true;
}

static uint8_t read_byte(const Machine *machine, uint32_t lane, uint32_t address) {
    uint8_t byte = 0;
    find_byte(machine, lane, address, &byte);
    return byte;
}

// A core's own bytes may hold pointers and counters, so only the game's memory tells states apart.
// So does the last input: the game may have it in a latch, or in RAM that the core does not show, and act
// on it a frame later.
static bool find_roles(const Machine *machine, const uint8_t *state, uint8_t *roles, Error *error) {
    (void)state, (void)error;
    memset(roles, ROLE_HIDDEN, machine->batch.size);
    for (size_t i = 0; i < machine->area_count; i++) {
        memset(roles + machine->areas[i].row, ROLE_MEMORY, machine->areas[i].size);
    }
    memset(roles + host_of(machine)->layout.header_row + offsetof(StateHeader, held), ROLE_VIDEO,
           sizeof(Input));
    return true;
}

static bool start_drawing(Machine *machine, Error *error) {
    (void)error;
    libretro_host_start_drawing(host_of(machine));
    return true;
}

static Picture picture(const Machine *machine) {
    return libretro_host_picture(host_of(machine));
}

static uint64_t identity(const Machine *machine, uint64_t seed) {
    return XXH3_64bits_withSeed(&host_of(machine)->setup->identity, sizeof(uint64_t), seed);
}

static const char *failure(const Machine *machine) {
    const Error *latest = &((const LibretroMachine *)machine)->failure;
    return latest->text[0] ? latest->text : NULL;
}

static void play_straight(Machine *machine) {
    libretro_host_play_straight(host_of(machine));
}

static bool check_address(const Machine *machine, uint32_t address, Error *error) {
    uint8_t byte = 0;
    if (find_byte(machine, 0, address, &byte)) {
        return true;
    }
    error_set(error, "the core shows no memory at $%X; this game's RAM is", address);
    for (const MemoryArea *area = machine->areas; area < machine->areas + machine->area_count; area++) {
        const Error before = *error;
        error_set(error, "%s $%X-$%X", before.text, area->address, area->address + area->size - 1);
    }
    return false;
}

static bool check_repeats(const Machine *machine, const MachineTrial *trial, Error *error) {
    return libretro_trial(host_of(machine), trial, error);
}

static const MachineOps libretro_ops = {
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
    .check_repeats = check_repeats,
};

Machine *libretro_machine_open(const LibretroSetup *setup, uint32_t lanes, Error *error) {
    LibretroMachine *self = memory_new(1, sizeof *self, error);
    if (!self || !(self->host = libretro_host_open(setup, lanes > 1 ? LIBRETRO_LANES : 1, error))) {
        free(self);
        return NULL;
    }
    const CoreLayout *layout = &self->host->layout;
    for (uint32_t i = 0; i < layout->area_count; i++) {
        const CoreArea *area = &layout->areas[i];
        self->areas[i] = (MemoryArea){area->name, area->address, area->size, area->row, 0};
    }
    self->machine = (Machine){
        .ops = &libretro_ops,
        .batch = self->host->batch,
        .system = setup->system->name,
        .button_names = setup->button_names,
        .areas = self->areas,
        .area_count = layout->area_count,
        .stack_pointer_row = NO_ROW,
        .frames_per_second = layout->frames_per_second,
        .traits = {.serial = true, .slow = true, .opaque_states = true, .video_name = "the buttons held"},
    };
    return &self->machine;
}

static bool serves(const MachineSpec *spec) {
    return spec->libretro != NULL;
}

static Machine *open_spec(const MachineSpec *spec, uint32_t lanes, Error *error) {
    return libretro_machine_open(spec->libretro, lanes == 0 ? LIBRETRO_LANES : lanes, error);
}

const MachineBackend libretro_backend = {serves, open_spec};
