// The PPU's ports and its vblank. Nothing ticks: ppu_sync() applies the events that the time has passed.
#pragma once

#include "machine/nes/lane.h"

typedef enum {
    STAGE_BEFORE_VBLANK, // a dead frame stays here
    STAGE_VBLANK_BEGUN,  // the flag is set, and the NMI not yet latched
    STAGE_VBLANK,
    STAGE_PRERENDER,
    STAGE_VISIBLE, // the frame's length is settled
} Stage;

Stage ppu_sync(Lane *lane);
bool ppu_is_rendering(Lane *lane);
uint8_t ppu_read(Lane *lane);
void ppu_write(Lane *lane);

// These three hold until the next write to a register.
bool ppu_frame_is_short(Lane *lane);
int32_t ppu_frame_dots(Lane *lane);
int32_t ppu_next_nmi(Lane *lane);

void ppu_begin_frame(Lane *lane);
