#include "search/hunt/detector.h"

#include <stdlib.h>

#include "base/memory.h"
#include "machine/nes/instruction.h"
#include "machine/nes/state.h"
#include "machine/nes_machine.h"

// An instruction in ROM, once this detector has seen it.
typedef struct {
    bool seen;
    bool is_code;        // sound code leads straight to it, so it is no data even if the game has read it
    uint16_t next_index; // the least that would be a new record
    uint16_t limit;      // the least that leaves its table
} Known;

// New instructions that a lane ran one near another.
typedef struct {
    Glitch start;
    int32_t last_offset;
    int32_t length;
    int32_t longest; // of this frame's pieces
} Piece;

struct Detector {
    const Baseline *baseline;
    const Places *places;
    Machine *machine;
    NesTraps traps;
    bool thorough;
    bool expects;
    int32_t expected_code; // an offset, or NOT_IN_ROM
    Known *known;
    bool runs_page[RAM_ADDRESSES / 0x100];
    uint8_t lowest_s;
    CodePlace last;
    int32_t frames[LANES_LIMIT];
    Piece pieces[LANES_LIMIT];
    PlaceTracker tracker;
    Sightings sightings;
};

static Glitch glitch_at(const Detector *detector, GlitchKind kind, const NesGroup *group) {
    Glitch glitch = {kind,
                     group->rom_offset == NOT_IN_ROM ? group->pc
                                                     : RAM_ADDRESSES + (uint64_t)group->rom_offset,
                     {group->rom_offset, group->pc},
                     detector->last,
                     .address = 0};
    memcpy(glitch.bytes, group->bytes, instruction_length(group->bytes[0]));
    return glitch;
}

// GLITCH_KINDS if the instruction is sound.
static GlitchKind find_crash(const Detector *detector, const NesGroup *group) {
    const Baseline *baseline = detector->baseline;
    const uint8_t opcode = group->bytes[0];
    const bool in_rom = group->rom_offset != NOT_IN_ROM;
    const bool ran = in_rom && baseline_ran(baseline, group->rom_offset);
    if (!in_rom && group->pc < RAM_ADDRESSES && !detector->runs_page[code_page_of(group->pc)]) {
        return GLITCH_RAM_CODE;
    }
    if (!ran && opcodes[opcode].operation == OP_JAM) {
        return GLITCH_JAM;
    }
    const bool is_data = in_rom && !detector->known[group->rom_offset].is_code &&
                         baseline_is_data(baseline, group->rom_offset);
    if (!ran && (is_data || baseline_is_strange(baseline, opcode))) {
        return in_rom ? GLITCH_DATA_CODE : GLITCH_RAM_CODE;
    }
    return !baseline->wraps_stack && wraps_stack(opcode, group->s) ? GLITCH_STACK_WRAP : GLITCH_KINDS;
}

static void note_stack(Detector *detector, const NesGroup *group, LaneSet lanes) {
    if (operation_pushes(opcodes[group->bytes[0]].operation) > 0 && group->s < detector->lowest_s) {
        // The trap at the bottom stays, as every wrap passes it.
        memset(detector->traps.addresses + ROW_STACK + MAX(group->s, 1), 0,
               (size_t)(detector->lowest_s - MAX(group->s, 1)));
        detector->lowest_s = group->s;
        detector->sightings.novel |= lanes;
    }
}

static void expect_code_at(Detector *detector, const NesGroup *group, uint16_t address) {
    const int32_t offset = nes_machine_rom_offset(detector->machine, lanes_lowest(group->lanes), address);
    if (offset != NOT_IN_ROM) {
        detector->known[offset].is_code = true;
    } else if (address < RAM_ADDRESSES) {
        detector->runs_page[code_page_of(address)] = true;
    }
}

// Sound code means to go on, and to go to an address that it names, even one in RAM.
static void expect_successors(Detector *detector, const NesGroup *group) {
    const Opcode *opcode = &opcodes[group->bytes[0]];
    const Operation operation = opcode->operation;
    if (opcode->mode == MODE_RELATIVE ||
        ((operation == OP_JSR || operation == OP_JMP) && opcode->mode == MODE_ABSOLUTE)) {
        expect_code_at(detector, group, instruction_operand(group->bytes, group->pc));
    }
    if (operation != OP_JMP && operation != OP_RTS && operation != OP_RTI) {
        expect_code_at(detector, group, (uint16_t)(group->pc + mode_length(opcode->mode)));
    }
}

static void meet(Detector *detector, const NesGroup *group, const IndexedAccess *access, Known *known) {
    const Baseline *baseline = detector->baseline;
    const Opcode *opcode = &opcodes[group->bytes[0]];
    *known = (Known){true, true, NO_LIMIT, group->indexes ? 0 : NO_LIMIT};
    expect_successors(detector, group);
    while (known->limit < NO_LIMIT && !baseline_leaves_table(baseline, access, known->limit)) {
        known->limit++;
    }
    // Only a record that comes nearer to another variable is worth following.
    if (known->limit < NO_LIMIT && opcode_access(opcode) != ACCESS_READ) {
        known->next_index =
            baseline_ran(baseline, access->offset) ? baseline->indexes[access->offset].highest + 1U : 0;
    }
}

// A frame may run several pieces of new code. They count together, and the longest gives the place.
static void note_new_code(Detector *detector, const NesGroup *group, LaneSet lanes) {
    enum { NEAR = 64 };
    Sightings *sightings = &detector->sightings;
    FOR_EACH_LANE(lane, lanes) {
        Piece *piece = &detector->pieces[lane];
        Glitch *glitch = &sightings->glitches[GLITCH_NEW_CODE][lane];
        const bool first = !(sightings->lanes[GLITCH_NEW_CODE] >> lane & 1);
        const int32_t count = first ? 1 : glitch->values[0] + 1;
        if (first || abs(group->rom_offset - piece->last_offset) > NEAR) {
            *piece =
                (Piece){glitch_at(detector, GLITCH_NEW_CODE, group), .longest = first ? 0 : piece->longest};
        }
        piece->last_offset = group->rom_offset;
        if (++piece->length > piece->longest) {
            piece->longest = piece->length;
            *glitch = piece->start;
        }
        glitch->values[0] = count;
    }
    sightings->lanes[GLITCH_NEW_CODE] |= lanes;
    sightings->novel |= lanes;
}

static void note_indexes(Detector *detector, const NesGroup *group, IndexedAccess *access, Known *known,
                         LaneSet lanes) {
    const bool reads = opcode_access(&opcodes[group->bytes[0]]) == ACCESS_READ;
    FOR_EACH_LANE(lane, lanes) {
        const uint8_t index = group->indexes[lane];
        access->lane = lane;
        if (index >= known->next_index) {
            known->next_index = index + 1U;
            detector->sightings.novel |= (LaneSet)1 << lane;
        }
        if (index >= known->limit && baseline_leaves_table(detector->baseline, access, index)) {
            Glitch glitch = glitch_at(detector, reads ? GLITCH_OVERREAD : GLITCH_OVERFLOW, group);
            glitch.address = indexed_address(group->bytes, index);
            glitch.values[0] = index;
            sightings_add(&detector->sightings, (LaneSet)1 << lane, &glitch);
        }
    }
}

static void note_rom_code(Detector *detector, const NesGroup *group, LaneSet lanes) {
    const int32_t offset = group->rom_offset;
    IndexedAccess access = {detector->machine, lanes_lowest(lanes), offset, group->bytes};
    Known *known = &detector->known[offset];
    const bool expected = offset == detector->expected_code;
    if (detector->expects ? expected : !known->seen && !baseline_ran(detector->baseline, offset)) {
        note_new_code(detector, group, lanes);
    }
    if (!known->seen) {
        meet(detector, group, &access, known);
    }
    if (group->indexes) {
        note_indexes(detector, group, &access, known, lanes);
    }
    detector->traps.code[offset] =
        detector->thorough || expected ? TRAP_ALWAYS : trap_from_index(MIN(known->next_index, known->limit));
}

static void on_group(void *context, const NesGroup *group) {
    Detector *detector = context;
    const LaneSet lanes = group->lanes & ~detector->sightings.crashed;
    if (lanes == 0) {
        return;
    }
    const GlitchKind crash = find_crash(detector, group);
    if (crash != GLITCH_KINDS) {
        Glitch glitch = glitch_at(detector, crash, group);
        // Which instruction takes the stack round is chance.
        glitch.key = crash == GLITCH_STACK_WRAP ? operation_pushes(opcodes[group->bytes[0]].operation) > 0
                                                : glitch.key;
        sightings_add(&detector->sightings, lanes, &glitch);
        return;
    }
    note_stack(detector, group, lanes);
    if (group->rom_offset != NOT_IN_ROM) {
        note_rom_code(detector, group, lanes);
    } else {
        expect_successors(detector, group);
    }
    detector->last = (CodePlace){group->rom_offset, group->pc};
}

Detector *detector_open(const Baseline *baseline, const Places *places, Machine *machine, bool thorough,
                        Error *error) {
    Detector *detector = memory_new(1, sizeof *detector, error);
    Known *known = detector ? memory_new(baseline->log.rom->prg_size, sizeof *known, error) : NULL;
    if (!known) {
        free(detector);
        return NULL;
    }
    detector->baseline = baseline;
    detector->places = places;
    detector->machine = machine;
    detector->traps = nes_machine_traps(machine);
    detector->thorough = thorough;
    detector->expected_code = detector->last.rom_offset = NOT_IN_ROM;
    detector->known = known;
    detector->lowest_s = baseline->lowest_s;
    memcpy(detector->runs_page, baseline->runs_page, sizeof detector->runs_page);
    nes_machine_observe(machine, &(NesObserver){.group = on_group, .context = detector, .skips_waits = true});
    memset(detector->traps.addresses + ROW_STACK, TRAP_STACK, MAX(baseline->lowest_s, 1));
    return detector;
}

void detector_close(Detector *detector) {
    if (detector) {
        nes_machine_observe(detector->machine, NULL);
        free(detector->known);
        free(detector);
    }
}

void detector_expect(Detector *detector, const Glitch *glitch) {
    detector->expects = true;
    detector->expected_code = glitch->kind == GLITCH_NEW_CODE ? glitch->place.rom_offset : NOT_IN_ROM;
    if (detector->expected_code != NOT_IN_ROM) {
        detector->traps.code[detector->expected_code] = TRAP_ALWAYS;
    }
}

bool detector_has_seen(const Detector *detector, int32_t offset) {
    return detector->known[offset].seen;
}

void detector_begin(Detector *detector, const uint32_t *frames) {
    const uint32_t lanes = detector->machine->batch.lanes;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        detector->frames[lane] = (int32_t)frames[lane] - 1;
    }
    places_track(detector->places, &detector->tracker, detector->machine, detector->frames,
                 lanes_first(lanes), NULL);
}

const Sightings *detector_step(Detector *detector, const Input *inputs, LaneSet lanes) {
    Sightings *sightings = &detector->sightings;
    memset(sightings, 0, offsetof(Sightings, glitches));
    const LaneSet jammed = machine_step(detector->machine, inputs, lanes).crashed;
    sightings->crashed |= jammed;
    for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
        detector->frames[lane]++;
    }
    places_track(detector->places, &detector->tracker, detector->machine, detector->frames,
                 lanes & ~sightings->crashed, sightings);
    return sightings;
}
