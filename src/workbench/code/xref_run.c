#include "workbench/code/xref_run.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "machine/nes/instruction.h"
#include "machine/nes_machine.h"

static size_t count_slots(const Rom *rom) {
    return (ADDRESS_END + (size_t)rom->prg_size) * XREF_KINDS;
}

XrefRun *xref_run_new(const Rom *rom, const XrefQuery *query, StepCondition *condition, size_t most_events,
                      Error *error) {
    XrefRun *run = memory_new(1, sizeof *run, error);
    if (!run) {
        return NULL;
    }
    run->query = *query;
    run->condition = condition;
    run->most_events = most_events;
    run->events = memory_new(most_events, sizeof *run->events, error);
    run->slots = memory_new(count_slots(rom), sizeof *run->slots, error);
    if (!run->events || !run->slots) {
        xref_run_free(run);
        return NULL;
    }
    for (uint32_t address = 0; address < ADDRESS_END; address++) {
        run->covered[address] = xref_covers(query, address);
    }
    return run;
}

void xref_run_free(XrefRun *run) {
    if (run) {
        xrefs_free(&run->refs);
        free(run->events);
        free(run->slots);
        free(run);
    }
}

static bool record(XrefRun *run, const CodeStep *step, const NesAccess *access, XrefKind kind, XrefWay way) {
    const bool jumps = kind >= XREF_CALL;
    const int32_t offset =
        jumps ? nes_machine_rom_offset(step->machine, 0, access->address) : access->rom_offset;
    if (!(run->query.kinds >> kind & 1) || xref_in_other_bank(&run->query, offset)) {
        return true;
    }
    run->used = true;
    if (!condition_holds(run->condition, step, access)) {
        return true;
    }
    const NesInstruction *cpu = &step->cpu;
    const size_t place = cpu->rom_offset == NOT_IN_ROM ? cpu->pc : ADDRESS_END + (size_t)cpu->rom_offset;
    uint32_t *slot = &run->slots[place * XREF_KINDS + kind];
    Xref ref = {cpu->rom_offset, cpu->pc, .kind = kind, .way = way, .first_frame = step->frame};
    memcpy(ref.bytes, cpu->bytes, sizeof ref.bytes);
    if (*slot == 0) {
        if (!xrefs_add(&run->refs, &ref, &run->error)) {
            return false;
        }
        *slot = (uint32_t)run->refs.count;
    }
    run->refs.items[*slot - 1].count++;
    run->total++;
    if (run->event_count < run->most_events) {
        run->events[run->event_count++] =
            (XrefEvent){ref, access->address, (int16_t)(jumps ? -1 : access->value)};
    }
    return true;
}

static XrefWay way_of(Mode mode) {
    if (mode == MODE_INDIRECT_X || mode == MODE_INDIRECT_Y) {
        return XREF_INDIRECT;
    }
    return mode == MODE_ZERO_PAGE || mode == MODE_ABSOLUTE ? XREF_DIRECT : XREF_INDEXED;
}

static bool record_access(XrefRun *run, const CodeStep *step, uint32_t index) {
    const NesAccess *access = &step->accesses[index];
    const Opcode *opcode = &opcodes[step->cpu.bytes[0]];
    if (access->stack) {
        return record(run, step, access, access->write ? XREF_WRITE : XREF_READ, XREF_STACK);
    }
    if (index < 2 && (opcode->mode == MODE_INDIRECT || way_of(opcode->mode) == XREF_INDIRECT)) {
        return record(run, step, access, XREF_READ, XREF_POINTER);
    }
    // A modification counts once, with the value that it wrote.
    return access != step_operand(step) ||
           record(run, step, access, xref_kind_of(opcode_access(opcode)), way_of(opcode->mode));
}

// A branch's top two bits choose the flag, and the next is the value that it waits for.
static bool is_taken(const NesInstruction *cpu) {
    static const uint8_t flags[] = {0x80, 0x40, 0x01, 0x02};
    return ((cpu->p & flags[cpu->bytes[0] >> 6]) != 0) == (cpu->bytes[0] >> 5 & 1);
}

static bool record_jump(XrefRun *run, const CodeStep *step) {
    const NesInstruction *cpu = &step->cpu;
    const Opcode *opcode = &opcodes[cpu->bytes[0]];
    if (opcode->operation != OP_JSR && opcode->operation != OP_JMP && opcode->mode != MODE_RELATIVE) {
        return true;
    }
    const bool indirect = opcode->mode == MODE_INDIRECT;
    const NesAccess target = {.address =
                                  (uint16_t)(indirect ? step->accesses[0].value | step->accesses[1].value << 8
                                                      : instruction_operand(cpu->bytes, cpu->pc))};
    if (!run->covered[target.address]) {
        return true;
    }
    if (cpu->rom_offset != NOT_IN_ROM) {
        nes_machine_traps(step->machine).code[cpu->rom_offset] = TRAP_ALWAYS;
    }
    return (opcode->mode == MODE_RELATIVE && !is_taken(cpu)) ||
           record(run, step, &target, opcode->operation == OP_JSR ? XREF_CALL : XREF_JUMP,
                  indirect ? XREF_INDIRECT : XREF_DIRECT);
}

static bool take_step(void *context, const CodeStep *step) {
    XrefRun *run = context;
    code_log_step(run->log, step);
    for (uint32_t i = 0; i < step->access_count; i++) {
        run->failed |= run->covered[step->accesses[i].address] && !record_access(run, step, i);
    }
    run->failed |= !record_jump(run, step);
    return !run->failed;
}

static bool wants_pass(void *context, const WaitLoop *loop) {
    (void)loop;
    XrefRun *run = context;
    const bool used = run->used;
    run->used = false;
    return used;
}

static void set_traps(void *context, NesTraps traps, size_t frame) {
    const XrefRun *run = context;
    if (frame != run->first_frame) {
        return;
    }
    const uint32_t kinds = run->query.kinds;
    const uint32_t wanted = (kinds >> XREF_READ & 1 ? TRAP_READ : 0) |
                            (kinds & (1U << XREF_WRITE | 1U << XREF_MODIFY) ? TRAP_WRITE : 0) | TRAP_STACK;
    code_log_set_traps(run->log, traps);
    for (uint32_t address = 0; address < ADDRESS_END; address++) {
        traps.addresses[address] = (uint8_t)(run->covered[address] ? wanted : 0);
    }
}

bool xref_run_replay(XrefRun *run, const Game *game, CodeLog *log, size_t first, size_t end, Error *error) {
    run->log = log;
    run->first_frame = first;
    return steps_run(game, &(CodeStepRun){first, end, take_step, wants_pass, run, set_traps}, error) &&
           (!run->failed || FAIL(error, "%s", run->error.text));
}
