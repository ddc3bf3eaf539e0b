// The interpreter and the frame loop. It is compiled once for each width, with LANES, ENGINE and OBSERVED
// set.
#include "machine/nes/engines.h"
#include "machine/nes/wide/compiled.h"
#include "machine/nes/wide/fetch.h"
#include "machine/nes/wide/next_opcodes.h"
#include "machine/nes/wide/operations.h"
#include "machine/nes/wide/stops.h"
#include "machine/nes/wide/traps.h"

// Runs an instruction in RAM whose operand differs between lanes, as in code that modifies itself, or one
// whose accesses must all go by the bus.
INLINE void run_varying(Hot *hot) {
    const Opcode *opcode = &opcodes[hot->next[0]];
    if (OBSERVED) {
        hot_save(hot);
        spring_trap(hot->cpu, hot->next, true);
    }
    hot->last = hot->next[0];
    hot->next += mode_length(opcode->mode);
    hot->left -= opcode->cycles;
    hot->executed++;
    switch (opcode->operation) {
#define OPERATION(name, access)                                                                              \
    case OP_##name:                                                                                          \
        ACCESS_##access == ACCESS_NONE ? (void)0 : do_##name(hot, MODE_VARYING, 0);                          \
        break;
#include "machine/nes/operations.def"
#undef OPERATION
    }
    hot->cpu->on_open_bus = false;
}

INLINE uint32_t operand_before(const uint8_t *end, Mode mode) {
    uint16_t word = 0;
    if (mode_length(mode) == 3) {
        memcpy(&word, end - 2, sizeof word);
    }
    return mode_length(mode) == 3 ? word : end[-1];
}

// Runs the waiting groups until every lane has stopped.
OUT_OF_LINE void interpret(Cpu *cpu) {
    static const void *const handlers[256] = {
#define OPCODE(code, name, mode, cycles, official) &&opcode_##code,
#include "machine/nes/opcodes.def"
#undef OPCODE
    };
    Hot hot = {.cpu = cpu, .rows = cpu->rows};
    Fetched fetched = FETCHED_NOTHING;
    goto choose;

pause:
    fetched = hot.stop == cpu->spare_page ? fetch_quickly(&hot) : FETCHED_NOTHING;
    if (fetched != FETCHED_NOTHING) {
        goto run;
    }
hand_over:
    hot_save(&hot);
choose:
    if (!(COMPILES && cpu->compiler ? run_compiled(cpu) : choose_group(cpu))) {
        return;
    }
    cpu->place = place_at(cpu->place, cpu->place);
    if (LIKELY(cpu->pages[cpu->place >> 13 & 7] && cpu->place % PRG_PAGE < PRG_PAGE - 3)) {
        hot_go(&hot, cpu->place);
        fetched = FETCHED_PLAIN;
    } else {
        fetched = fetch_slowly(cpu, fetch_aim(&hot, cpu->place));
    }
    if (fetched == FETCHED_NOTHING) {
        goto choose;
    }
    hot_load(&hot);
run:
    if (UNLIKELY(fetched == FETCHED_VARYING)) {
        run_varying(&hot);
        goto pause;
    }
    goto *handlers[hot.next[0]];

#define TRY_NEXT(name, rank)                                                                                 \
    if (usual_next_opcode(OP_##name, rank) != 0 && hot.next[0] == usual_next_opcode(OP_##name, rank)) {      \
        goto *handlers[usual_next_opcode(OP_##name, rank)];                                                  \
    }

// Each handler has its own jump to the next, which gives the host's branch predictor more to go on.
#define OPCODE(code, name, mode, cycles, official)                                                           \
    opcode_##code : OBSERVED ? look_for_trap(&hot, OP_##name, MODE_##mode) : (void)0;                        \
    hot.next += mode_length(MODE_##mode);                                                                    \
    hot.left -= (cycles);                                                                                    \
    hot.last = (code);                                                                                       \
    hot.executed++;                                                                                          \
    do_##name(&hot, MODE_##mode, operand_before(hot.next, MODE_##mode));                                     \
    if (may_end_block(OP_##name, MODE_##mode) && may_run_compiled(cpu, hot.left)) {                          \
        goto hand_over;                                                                                      \
    }                                                                                                        \
    if (UNLIKELY(hot.left <= 0 || hot.next >= hot.stop)) {                                                   \
        goto pause;                                                                                          \
    }                                                                                                        \
    TRY_NEXT(name, 0)                                                                                        \
    TRY_NEXT(name, 1) TRY_NEXT(name, 2) TRY_NEXT(name, 3) goto *handlers[hot.next[0]];
#include "machine/nes/opcodes.def"
#undef OPCODE
}

// Each of these two returns the lanes that are to run.
static LaneSet begin(Cpu *cpu) {
    cpu_store(cpu, ROW_LATCH_COUNT, vec_mask(cpu->run->active), vec_of(0));
    return service_events(cpu, cpu->run->active);
}

// The chips must not notice a pause, so they service only the lanes that would have stopped there anyway.
static LaneSet resume(Cpu *cpu) {
    const Halfway halfway = cpu->run->halfway;
    const LaneSet due =
        halfway.paused & vec_lanes(word_at_least(cpu_times(cpu, 0), word_copy(cpu_word(cpu, ROW_DUE))));
    cpu->run->halfway.paused = 0;
    cpu->rolled = halfway.rolled;
    return (halfway.paused & ~due) | service_events(cpu, due);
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
    cpu.compiler = find_compiler(nes);
    cpu.spare_page = nes->prg + (size_t)nes->prg_pages * PRG_PAGE;
    cpu.verdict_offset = nes_code_size(nes);
    cpu.next_place = PLACE_NONE;
    if (OBSERVED) {
        cpu.traps = nes_traps(nes);
        cpu.reporting = nes->traps_next;
    }
    banks_review(&cpu);
    lane_flag_stretches(nes->batch);
    cpu.touched[ROW_TIME] = cpu.touched[ROW_TIME + 1] = 1;
    if (run->inputs) {
        pads_hold(&cpu, run->inputs, LANES - (uint32_t)__builtin_clzll(run->active << (64 - LANES)));
    }
    for (LaneSet lanes = run->resumes ? resume(&cpu) : begin(&cpu); lanes != 0;
         lanes = service_events(&cpu, cpu.stopped & ~run->returned & ~run->halfway.paused)) {
        cpu.stopped = 0;
        launch(&cpu, lanes);
        interpret(&cpu);
    }
    run->halfway.rolled = cpu.rolled;
    run->jammed = run->active & vec_lanes(cpu_row(&cpu, ROW_JAMMED));
}
