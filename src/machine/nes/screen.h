// The visible lines, worked out only when asked: the scroll address, sprite 0 and sprite overflow.
//
// ROW_LINES_DONE counts the lines, from the pre-render line on, whose effects are in the state. All later
// ones are taken to use the present registers and memory, so whoever changes those calls screen_catch_up()
// first. A change takes effect from the start of the line that it falls in.
#pragma once

#include "machine/nes/lane.h"

// The dot on the frame's clock of a dot of a visible line.
int32_t screen_dot(Lane *lane, int32_t line, int32_t dot);

// The PPU's `t`.
uint32_t screen_scroll_address(Lane *lane);

// The line that comes next; -1 is the pre-render line.
static inline int32_t screen_next_line(Lane *lane) {
    return lane_get(lane, ROW_LINES_DONE) - 1;
}

// The scroll address at the start of a line that is still to come, with rendering on.
uint32_t screen_line_address(Lane *lane, int32_t line);

// False if no line has enough sprites to overflow.
bool screen_may_be_crowded(Lane *lane);

void screen_catch_up(Lane *lane);

// Sets the sprite bits of ROW_STATUS that are due.
void screen_update_status(Lane *lane);

// Whether sprite 0 is still to hit in this frame. It changes nothing, and does not ask the time.
bool screen_hits_by_end(Lane *lane);

// These run the rest of the lines, in this order, once the time has passed the frame's end. They are apart
// because lanes differ in other ways for each, and their leaders would multiply.
void screen_finish_hit(Lane *lane);
void screen_finish(Lane *lane);
