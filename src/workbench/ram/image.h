// All of a one-lane machine's RAM at one moment: its areas end to end, video memory too, and then its
// watchpoints. A place is an offset into that.
#pragma once

#include "expr/expr.h"

static inline size_t ram_area_count(const Machine *machine) {
    return machine->area_count + machine->video_area_count;
}

size_t ram_image_size(const Machine *machine);
void ram_image_take(const Machine *machine, uint8_t *image);

// An image, to be read by address.
typedef struct {
    const Machine *machine;
    const uint8_t *image;
} RamImageReader;

// What lies in no area, such as ROM, is read from the machine as it is now.
ExprContext ram_image_context(RamImageReader *reader);
