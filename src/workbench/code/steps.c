#include "workbench/code/steps.h"

#include <stdlib.h>

#include "machine/nes/opcodes.h"
#include "machine/nes_machine.h"
#include "movie/replay.h"

typedef struct {
    const CodeStepRun *run;
    CodeStep step;
    bool pending; // the step has begun, and is not yet handed over
    bool ended;
    uint32_t expected; // accesses; any more belong to an interrupt
    uint8_t access_counts[256];
    NesInstruction closer; // of the last pass of a wait loop
} Stepper;

static uint8_t count_accesses(const Opcode *opcode) {
    if (operation_pushes(opcode->operation) != 0) {
        return (uint8_t)abs(operation_pushes(opcode->operation));
    }
    const Access access = opcode_access(opcode);
    const Mode mode = opcode->mode;
    const int pointer = mode == MODE_INDIRECT || mode == MODE_INDIRECT_X || mode == MODE_INDIRECT_Y ? 2 : 0;
    return (uint8_t)(pointer + (access == ACCESS_MODIFY ? 2 : access == ACCESS_NONE ? 0 : 1));
}

static void hand_over(void *context) {
    Stepper *stepper = context;
    if (stepper->pending && !stepper->ended) {
        stepper->ended = !stepper->run->take(stepper->run->context, &stepper->step);
    }
    stepper->pending = false;
}

static void on_instruction(void *context, const NesInstruction *instruction) {
    Stepper *stepper = context;
    hand_over(stepper);
    stepper->step.cpu = *instruction;
    stepper->step.access_count = 0;
    stepper->expected = stepper->access_counts[instruction->bytes[0]];
    stepper->pending = true;
}

static void on_access(void *context, const NesAccess *access) {
    Stepper *stepper = context;
    if (stepper->step.access_count < stepper->expected) {
        stepper->step.accesses[stepper->step.access_count++] = *access;
    }
}

// The first pass may begin with other registers than the rest, and a pass's closing step is handed over only
// in the next. So it takes two in a row to have shown every step as it will repeat.
static bool on_pass(void *context, const WaitLoop *loop) {
    Stepper *stepper = context;
    const NesInstruction *closer = &stepper->step.cpu;
    const uint64_t gap = closer->cycle - stepper->closer.cycle; // 0 if the pass met no trap
    const bool repeated = closer->pc == stepper->closer.pc && (gap == (uint64_t)loop->cycles || gap == 0);
    stepper->closer = *closer;
    return stepper->run->wants_pass(stepper->run->context, loop) || !repeated;
}

bool steps_run(const Game *game, const CodeStepRun *run, Error *error) {
    Machine *machine = replay_open(&game->spec, error);
    if (!machine) {
        return false;
    }
    Stepper stepper = {run, .step.machine = machine};
    for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
        stepper.access_counts[i] = count_accesses(&opcodes[i]);
    }
    for (size_t frame = 0; frame < run->end_frame && !stepper.ended; frame++) {
        if (frame == run->first_frame) {
            nes_machine_observe(machine, &(NesObserver){.instruction = on_instruction,
                                                        .access = on_access,
                                                        .context = &stepper,
                                                        .skips_waits = true,
                                                        .wants_pass = run->wants_pass ? on_pass : NULL,
                                                        .pause = hand_over});
        }
        if (frame >= run->first_frame && run->set_traps) {
            run->set_traps(run->context, nes_machine_traps(machine), frame);
        }
        stepper.step.frame = frame;
        replay_step(machine, &game->movie, frame);
        hand_over(&stepper);
    }
    machine_close(machine);
    return true;
}

const NesAccess *step_operand(const CodeStep *step) {
    const bool addresses =
        step->access_count > 0 && opcode_access(&opcodes[step->cpu.bytes[0]]) != ACCESS_NONE;
    return addresses ? &step->accesses[step->access_count - 1] : NULL;
}
