// All of a one-lane machine's RAM at one moment: its areas end to end. A place is an offset into that.
#pragma once

#include "machine/machine.h"

size_t ram_image_size(const Machine *machine);
void ram_image_take(const Machine *machine, uint8_t *image);

// An image, to be read by address.
typedef struct {
    const Machine *machine;
    const uint8_t *image;
} RamImageReader;

// For an ExprContext. What lies in no area, such as ROM, is read from the machine as it is now.
uint8_t ram_image_read(void *reader, uint32_t address);
