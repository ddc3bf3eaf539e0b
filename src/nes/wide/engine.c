// The interpreter and the frame loop. It is compiled once for each width, with LANES and ENGINE set.
#include "nes/engines.h"
#include "nes/interrupts.h"
#include "nes/wide/fetch.h"
#include "nes/wide/operations.h"

// Runs the waiting groups until every lane has stopped.
OUT_OF_LINE void interpret(Cpu *cpu) {
    static const void *const handlers[256] = {
#define OPCODE(code, name, mode, cycles, official) &&opcode_##code,
#include "nes/opcodes.def"
#undef OPCODE
    };
    const bool observed = LANES == 1 && cpu->nes->observer.instruction;
    Hot hot = {.cpu = cpu, .rows = cpu->rows, .touched = cpu->touched};
    const uint8_t *bytes = NULL;
    goto choose;

pause:
    hot_save(&hot);
choose:
    if (!choose_group(cpu)) {
        return;
    }
    cpu->place = place_at(cpu->place, cpu->place);
    hot_load(&hot);
    if (LIKELY(hot.page && hot.place % PRG_PAGE < PRG_PAGE - 3 && !observed)) {
        bytes = hot.page + hot.place % PRG_PAGE;
        goto *handlers[bytes[0]];
    }
    if (!fetch_slowly(cpu)) {
        goto choose;
    }
    hot_load(&hot);
    hot.stop = 0;
    bytes = cpu->fetched;
    goto *handlers[bytes[0]];

// Each handler has its own jump to the next, which gives the host's branch predictor more to go on.
#define OPCODE(code, name, mode, cycles, official)                                                           \
    opcode_##code : hot.place += mode_length(MODE_##mode);                                                   \
    hot.left -= (cycles);                                                                                    \
    hot.last = (code);                                                                                       \
    hot.executed++;                                                                                          \
    do_##name(&hot, MODE_##mode, mode_length(MODE_##mode) == 3 ? bytes[1] | bytes[2] * 256U : bytes[1]);     \
    if (UNLIKELY(hot.left <= 0 || hot.place >= hot.stop || observed)) {                                      \
        goto pause;                                                                                          \
    }                                                                                                        \
    bytes = hot.page + hot.place % PRG_PAGE;                                                                 \
    goto *handlers[bytes[0]];
#include "nes/opcodes.def"
#undef OPCODE
}

static void roll_over(Cpu *cpu, LaneSet lanes) {
    const uint32_t before = word_lane(cpu_word(cpu, ROW_TIME), 0);
    // Apart, because the lanes differ in other ways for each, and the leaders would multiply.
    chips_attend(cpu, port_finish_frame, lanes);
    chips_attend(cpu, port_roll_over, lanes);
    cpu->rolled |= lanes;
    cpu->nes->observed_cycles += before - word_lane(cpu_word(cpu, ROW_TIME), 0);
}

// Deals with the stopped lanes, and returns those that run on.
static LaneSet attend(Cpu *cpu, LaneSet lanes) {
    LaneSet running = 0;
    while (lanes != 0) {
        chips_attend(cpu, port_attend, lanes);
        running |= lanes & vec_lanes_with(cpu->data, STOP_RUN_ON);
        lanes &= vec_lanes_with(cpu->data, STOP_ROLL_OVER);
        if (lanes != 0) {
            roll_over(cpu, lanes);
        }
        if (cpu->nes->timing.step_end == 0 || cpu->run->in_call) {
            break;
        }
    }
    return running;
}

void ENGINE(Nes *nes, NesRun *run) {
    if (run->active == 0) {
        return;
    }
    Cpu cpu;
    memset(&cpu, 0, offsetof(Cpu, waiting));
    cpu.rows = (Vec *)nes->batch->rows;
    cpu.touched = nes->batch->touched;
    cpu.nes = nes;
    cpu.run = run;
    cpu.next_place = PLACE_NONE;
    cpu.banks = UINT64_MAX;
    cpu.touched[ROW_TIME] = cpu.touched[ROW_TIME + 1] = 1;
    if (run->inputs) {
        pads_hold(&cpu, run->inputs, LANES - (uint32_t)__builtin_clzll(run->active << (64 - LANES)));
    }
    cpu_store(&cpu, ROW_LATCH_COUNT, vec_mask(run->active), vec_of(0));
    for (LaneSet lanes = attend(&cpu, run->active); lanes != 0;
         lanes = attend(&cpu, cpu.stopped & ~run->returned)) {
        cpu.stopped = 0;
        launch(&cpu, lanes);
        interpret(&cpu);
    }
    run->jammed = run->active & vec_lanes(cpu_row(&cpu, ROW_JAMMED));
}
