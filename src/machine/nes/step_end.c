#include "machine/nes/step_end.h"

#include "machine/nes/dmc.h"
#include "machine/nes/nearby_code.h"

enum { JSR_FIRST_PUSH = 4, ENTRY_FIRST_PUSH = 3 };

int32_t step_end_earliest(Lane *lane) {
    const Timing *timing = &lane->nes->timing;
    return lane_cycle_at(lane, timing->step_end) -
           (timing->ends_within_instruction ? LONGEST_INSTRUCTION : 0);
}

// Whether the next `cycles` cycles of the CPU all lie in this step.
static bool fits(Lane *lane, int32_t cycles) {
    const int32_t end = lane_cycle_at(lane, lane->nes->timing.step_end);
    return !lane_passed(lane, end + 1 - cycles) &&
           !lane_passed(lane, end + 1 - cycles - dmc_halt_within(lane, cycles));
}

// A call that is cut in two shows its first pushes. The next step makes them again.
static void show_pushes(Lane *lane, int32_t first_cycle, uint32_t back, uint32_t count) {
    const uint32_t bytes[] = {back >> 8, back, lane_get(lane, ROW_P) | FLAG_UNUSED};
    for (uint32_t i = 0; i < count && fits(lane, first_cycle + (int32_t)i); i++) {
        lane_put(lane, ROW_STACK + (lane_get(lane, ROW_S) - i) % 0x100, bytes[i]);
    }
}

bool step_end_has_come(Lane *lane, bool entering, bool irq_open) {
    if (lane_get(lane, ROW_JAMMED)) {
        return true;
    }
    const uint16_t pc = (uint16_t)lane_get_word(lane, ROW_PC);
    if (entering) {
        show_pushes(lane, ENTRY_FIRST_PUSH, pc, 3);
        return true;
    }
    // A reset cuts the instruction off, so then the registers must be right too.
    const Opcode *next = nearby_opcode(lane, pc);
    const bool every_instruction = irq_open || lane_get(lane, ROW_RESET_PENDING);
    if (next->operation == OP_JSR && !fits(lane, next->cycles)) {
        show_pushes(lane, JSR_FIRST_PUSH, pc + 2U, 2);
        return true;
    }
    const int32_t cycles = every_instruction ? next->cycles : nearby_cycles_to_write(lane, pc);
    return cycles > LONGEST_INSTRUCTION || !fits(lane, cycles);
}
