#include "machine/machine.h"

#include <assert.h>

#include "machine/libretro_machine.h"
#include "machine/native_machine.h"
#include "machine/nes_machine.h"

// The first that serves a spec opens it.
static const MachineBackend *const backends[] = {&native_backend, &libretro_backend, &nes_backend};

Machine *machine_open(const MachineSpec *spec, uint32_t lanes, Error *error) {
    const MachineBackend *backend = spec->backend;
    for (size_t i = 0; !backend && i < COUNT_OF(backends); i++) {
        backend = backends[i]->serves(spec) ? backends[i] : NULL;
    }
    assert(backend);
    Machine *machine = backend->open(spec, lanes, error);
    if (machine && watchpoints_any(spec->watchpoints) && machine->watchpoint_row == 0) {
        error_set(error, "lag, presses, input, held(), ran() and wrote() work only on the built-in NES core");
        machine_close(machine);
        return NULL;
    }
    return machine;
}

void machine_close(Machine *machine) {
    if (machine) {
        machine->ops->close(machine);
    }
}

int32_t machine_row(const Machine *machine, uint32_t address) {
    for (size_t i = 0; i < machine->area_count + machine->video_area_count; i++) {
        const MemoryArea *area = &machine->areas[i];
        if (address - area->address < area->size) {
            return (int32_t)(area->row + (address - area->address));
        }
    }
    return NO_ROW;
}

int32_t machine_mirrored_row(const Machine *machine, uint32_t address) {
    for (const MemoryArea *area = machine->areas; area < machine->areas + machine->area_count; area++) {
        if (address - area->address < (uint64_t)area->size * (area->mirrors + 1)) {
            return (int32_t)(area->row + (address - area->address) % area->size);
        }
    }
    return NO_ROW;
}

bool machine_address(const Machine *machine, uint32_t row, uint32_t *address) {
    for (const MemoryArea *area = machine->areas; area < machine->areas + machine->area_count; area++) {
        if (row - area->row < area->size) {
            *address = area->address + (row - area->row);
            return true;
        }
    }
    return false;
}

const char *machine_failure(const Machine *machine) {
    return machine->ops->failure ? machine->ops->failure(machine) : NULL;
}

void machine_play_straight(Machine *machine) {
    if (machine->ops->play_straight) {
        machine->ops->play_straight(machine);
    }
}

bool machine_check_address(const Machine *machine, uint32_t address, Error *error) {
    return !machine->ops->check_address || machine->ops->check_address(machine, address, error);
}

bool machine_check_input(const Machine *machine, Input input, Error *error) {
    return !machine->ops->check_input || machine->ops->check_input(machine, input, error);
}

bool machine_check_repeats(const Machine *machine, const MachineTrial *trial, Error *error) {
    return !machine->ops->check_repeats || machine->ops->check_repeats(machine, trial, error);
}

bool machine_check_shortcuts(const Machine *machine, const MachineTrial *trial, Error *error) {
    return !machine->ops->check_shortcuts || machine->ops->check_shortcuts(machine, trial, error);
}
