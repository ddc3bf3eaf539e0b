#include "workbench/ram/image.h"

#include <string.h>

size_t ram_image_size(const Machine *machine) {
    size_t size = machine->watchpoint_row ? WATCHPOINT_ROWS : 0;
    for (size_t i = 0; i < ram_area_count(machine); i++) {
        size += machine->areas[i].size;
    }
    return size;
}

void ram_image_take(const Machine *machine, uint8_t *image) {
    for (size_t i = 0; i < ram_area_count(machine); i++) {
        const MemoryArea *area = &machine->areas[i];
        memcpy(image, batch_row(&machine->batch, area->row), area->size);
        image += area->size;
    }
    memcpy(image, batch_row(&machine->batch, machine->watchpoint_row),
           machine->watchpoint_row ? WATCHPOINT_ROWS : 0);
}

static uint8_t read_image(void *reader, uint32_t address) {
    const Machine *machine = ((const RamImageReader *)reader)->machine;
    const uint8_t *image = ((const RamImageReader *)reader)->image;
    for (size_t i = 0; i < ram_area_count(machine); i++) {
        const MemoryArea *area = &machine->areas[i];
        if (address - area->address < area->size) {
            return image[address - area->address];
        }
        image += area->size;
    }
    return machine_read(machine, 0, address);
}

ExprContext ram_image_context(RamImageReader *reader) {
    const Machine *machine = reader->machine;
    return (ExprContext){.read = read_image,
                         .reader = reader,
                         .watchpoints = machine->watchpoint_row
                                            ? reader->image + ram_image_size(machine) - WATCHPOINT_ROWS
                                            : NULL};
}
