#include "machine/nes/interrupts.h"

#include "base/memory.h"
#include "machine/nes/apu.h"
#include "machine/nes/dmc.h"
#include "machine/nes/mapper.h"
#include "machine/nes/ppu.h"
#include "machine/nes/step_end.h"

// An interrupt's entry is recorded as a BRK, which it is in the hardware too.
enum { OPCODE_BRK = 0x00, HIJACK_CYCLES = 2 };

static int32_t next_irq(Lane *lane) {
    if (lane_get(lane, ROW_IRQ_LINES) != 0) {
        return lane_get_word(lane, ROW_IRQ_SINCE) + interrupts_irq_lag(lane);
    }
    const int32_t frame_irq = apu_next_irq(lane);
    const IrqSource *board = lane->nes->mapper->irq;
    const int32_t board_irq = board ? board->next_irq(lane) : NEVER;
    return MIN(frame_irq, board_irq) + interrupts_irq_lag(lane);
}

void interrupts_catch_up_board(Lane *lane) {
    if (lane->nes->mapper->irq) {
        lane->nes->mapper->irq->catch_up(lane);
    }
}

static int32_t next_end(Lane *lane) {
    return lane->rolled ? step_end_earliest(lane) : lane_cycle_at(lane, ppu_frame_dots(lane));
}

void interrupts_reschedule(Lane *lane) {
    const int32_t end = next_end(lane);
    const int32_t nmi = lane->in_call ? NEVER : ppu_next_nmi(lane);
    const int32_t irq = lane->in_call ? NEVER : next_irq(lane);
    const int32_t if_masked = dmc_stop_for(lane, MIN(end, nmi));
    const int32_t if_open = irq < MIN(end, nmi) ? dmc_stop_for(lane, irq) : if_masked;
    lane_put_word(lane, ROW_DUE_IF_MASKED, if_masked);
    lane_put_word(lane, ROW_DUE_IF_OPEN, if_open);

    lane->rescheduled = true;
}

void interrupts_raise(Lane *lane, uint8_t line, int32_t at) {
    const uint8_t lines = lane_get(lane, ROW_IRQ_LINES);
    if (lines == 0 || at < lane_get_word(lane, ROW_IRQ_SINCE)) {
        lane_put_word(lane, ROW_IRQ_SINCE, at);
    }
    lane_change(lane, ROW_IRQ_LINES, lines | line);
}

void interrupts_acknowledge(Lane *lane, uint8_t line) {
    if (interrupts_lower(lane, line)) {
        interrupts_reschedule(lane);
    }
}

// Accounts for an entry, which the CPU then makes.
static StopOutcome enter(Lane *lane, StopOutcome which) {
    lane_put(lane, ROW_LAST, OPCODE_BRK);
    lane_put(lane, ROW_LAST_NOTES, 0);
    lane_change(lane, ROW_OPEN_BUS_PC + 1, 0);
    lane->delay += ENTRY_CYCLES;
    dmc_pass_entry(lane);
    return which;
}

// Whether the last instruction saw an interrupt that can be taken from the cycle `from`.
static bool was_polled(Lane *lane, int32_t from) {
    if (!lane_passed(lane, from)) {
        return false;
    }
    if (!lane->nes->timing.cycle_exact) {
        return true;
    }
    // A taken branch that stays in its page polls a cycle early. An entry does not poll at all.
    const uint32_t branch = lane_get(lane, ROW_LAST_NOTES) & (LAST_BRANCH_TAKEN | LAST_BRANCH_CROSSED);
    return lane_get(lane, ROW_LAST) != OPCODE_BRK &&
           (branch != LAST_BRANCH_TAKEN || lane_passed(lane, from + 1)) &&
           lane_passed(lane, lane_get_word(lane, ROW_DMA_END) + 1);
}

// CLI, SEI and PLP change the flag only after they have polled.
static bool irq_was_allowed(Lane *lane) {
    const bool masked = lane_value(lane, FLAG_INTERRUPT);
    return masked == ((lane_get(lane, ROW_LAST_NOTES) & LAST_FLIPPED_I) != 0);
}

static bool irq_comes_next(Lane *lane) {
    if (!lane_passed(lane, next_irq(lane))) {
        return false;
    }
    interrupts_catch_up_board(lane);
    apu_sync_at_stop(lane);
    return lane_get(lane, ROW_IRQ_LINES) != 0 && irq_was_allowed(lane) && was_polled(lane, next_irq(lane));
}

static StopOutcome choose_interrupt(Lane *lane) {
    const int32_t nmi = lane_get_word(lane, ROW_NMI_AT);
    const bool hijacks = lane->nes->timing.cycle_exact && lane_passed(lane, nmi + HIJACK_CYCLES) &&
                         lane_get(lane, ROW_LAST) == OPCODE_BRK;
    if (hijacks || was_polled(lane, nmi)) {
        lane_put_word(lane, ROW_NMI_AT, NEVER);
        return hijacks ? STOP_HIJACK : enter(lane, STOP_NMI);
    }
    return irq_comes_next(lane) ? enter(lane, STOP_IRQ) : STOP_RUN_ON;
}

static bool step_is_over(Lane *lane) {
    if (!lane->nes->timing.ends_within_instruction) {
        return true;
    }
    const bool irq_open =
        !lane_value(lane, FLAG_INTERRUPT) && next_irq(lane) < lane_cycle_at(lane, lane->nes->timing.step_end);
    return step_end_has_come(lane, irq_comes_next(lane), irq_open);
}

StopOutcome interrupts_service(Lane *lane) {
    const bool jammed = lane_get(lane, ROW_JAMMED);
    if (jammed && !lane_passed(lane, next_end(lane))) {
        lane->delay += next_end(lane) - lane_time(lane);
    }
    dmc_settle_at_stop(lane);
    ppu_sync(lane);
    if (lane_passed(lane, next_end(lane)) && (!lane->rolled || step_is_over(lane))) {
        return lane->rolled ? STOP_STEP_OVER : STOP_ROLL_OVER;
    }
    const StopOutcome outcome = lane->in_call ? STOP_RUN_ON : choose_interrupt(lane);
    interrupts_reschedule(lane);
    return outcome;
}

void interrupts_roll_over(Lane *lane) {
    const RegionTiming *region = lane->nes->region;
    const int32_t dots = ppu_frame_dots(lane);
    const int32_t cycles = lane_cycle_at(lane, dots) - FIRST_CYCLE;
    if (lane->nes->mapper->irq) {
        lane->nes->mapper->irq->roll_over(lane, cycles);
    }
    apu_sync_at_stop(lane);
    dmc_shift_time(lane, cycles);
    lane_shift_time(lane, ROW_SEQUENCER_NEXT, cycles);
    lane_shift_time(lane, ROW_NMI_AT, cycles);
    lane_shift_time(lane, ROW_IRQ_SINCE, cycles);
    lane_shift_time(lane, ROW_DMA_END, cycles);
    lane_put(
        lane, ROW_PHASE,
        (uint32_t)(lane_get(lane, ROW_PHASE) + cycles * region->cycle_clocks - dots * region->dot_clocks));
    lane_put(lane, ROW_CYCLE_PARITY, interrupts_is_odd_cycle(lane, cycles));
    ppu_begin_frame(lane);
    lane->delay -= cycles;
}

void interrupts_halt_for_dma(Lane *lane) {
    if (lane->nes->timing.fceux) {
        dmc_settle_in_dma(lane, lane->length + 512);
        lane->delay += 512;
        return;
    }
    if (lane->nes->timing.quicknes) {
        lane->delay += 513;
        return;
    }
    const int32_t end = lane_time(lane) + lane->length;
    const int32_t halted = interrupts_is_odd_cycle(lane, end) ? 513 : 514;
    // An interrupt that comes during the copy waits for one more instruction.
    const bool seen_before = ppu_next_nmi(lane) <= end || next_irq(lane) <= end;
    dmc_settle_in_dma(lane, lane->length + halted);
    lane->delay += halted;
    lane_put_word(lane, ROW_DMA_END, seen_before ? 0 : lane_time(lane) + lane->length);
    interrupts_reschedule(lane);
}
