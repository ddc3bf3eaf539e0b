#include "machine/machine.h"

#include "machine/libretro_machine.h"
#include "machine/nes_machine.h"

Machine *machine_open(const MachineSpec *spec, uint32_t lanes, Error *error) {
    return spec->libretro ? libretro_machine_open(spec->libretro, lanes, error)
                          : nes_machine_open(&spec->nes, lanes, error);
}

void machine_close(Machine *machine) {
    if (machine) {
        machine->ops->close(machine);
    }
}

int32_t machine_row(const Machine *machine, uint32_t address) {
    for (size_t i = 0; i < machine->area_count; i++) {
        const MemoryArea *area = &machine->areas[i];
        if (address - area->address < area->size) {
            return (int32_t)(area->row + (address - area->address));
        }
    }
    return NO_ROW;
}
