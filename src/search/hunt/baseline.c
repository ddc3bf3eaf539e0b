#include "search/hunt/baseline.h"

#include <stdlib.h>

#include "base/memory.h"
#include "machine/nes/instruction.h"
#include "machine/nes/state.h"
#include "machine/nes_machine.h"

enum { SPRITE_DMA = 0x4014, RAM_MIRRORS_END = 0x2000, PORTS_END = 0x4020 };
// A loop that writes this many bytes is clearing memory, whatever lies there.
enum { CLEARING_SPAN = 64 };
// Smaller indexes are mostly a second player or the bytes of one number, which code also names one by one.
enum { LEAST_STRAY_INDEX = 4 };

static bool is_indexed(uint8_t opcode) {
    const Mode mode = opcodes[opcode].mode;
    return mode == MODE_ZERO_PAGE_X || mode == MODE_ZERO_PAGE_Y || mode == MODE_ABSOLUTE_X ||
           mode == MODE_ABSOLUTE_Y;
}

static bool is_ram(uint32_t address) {
    return address < RAM_SIZE || (address >= PORTS_END && address < RAM_ADDRESSES);
}

uint32_t indexed_address(const uint8_t *bytes, uint32_t index) {
    const uint32_t sum = instruction_operand(bytes, 0) + index;
    const uint32_t address = sum & (instruction_length(bytes[0]) == 2 ? UINT8_MAX : UINT16_MAX);
    return address < RAM_MIRRORS_END ? address % RAM_SIZE : address;
}

bool wraps_stack(uint8_t opcode, uint8_t s) {
    return (uint32_t)(s - operation_pushes(opcodes[opcode].operation)) > UINT8_MAX;
}

static void note_accesses(Baseline *baseline, const CodeStep *step) {
    const Mode mode = opcodes[step->cpu.bytes[0]].mode;
    const bool has_pointer = mode == MODE_INDIRECT || mode == MODE_INDIRECT_X || mode == MODE_INDIRECT_Y;
    for (uint32_t i = 0; i < step->access_count; i++) {
        const NesAccess *access = &step->accesses[i];
        if (access->address == SPRITE_DMA && access->write &&
            access->value < COUNT_OF(baseline->sprite_page)) {
            baseline->sprite_page[access->value] = true;
        } else if (is_ram(access->address) && !access->write && !access->stack) {
            baseline->uses[access->address] |= has_pointer && i < 2                              ? USE_POINTER
                                               : mode == MODE_ZERO_PAGE || mode == MODE_ABSOLUTE ? USE_READ
                                                                                                 : 0;
        }
    }
}

static bool take(void *context, const CodeStep *step) {
    Baseline *baseline = context;
    const NesInstruction *cpu = &step->cpu;
    const Opcode *opcode = &opcodes[cpu->bytes[0]];
    const bool in_rom = cpu->rom_offset != NOT_IN_ROM;
    if (in_rom && is_indexed(cpu->bytes[0])) {
        const uint8_t index =
            opcode->mode == MODE_ZERO_PAGE_X || opcode->mode == MODE_ABSOLUTE_X ? cpu->x : cpu->y;
        IndexRange *range = &baseline->indexes[cpu->rom_offset];
        *range = baseline_ran(baseline, cpu->rom_offset)
                     ? (IndexRange){MIN(range->lowest, index), MAX(range->highest, index)}
                     : (IndexRange){index, index};
    } else if (!in_rom && cpu->pc < RAM_ADDRESSES) {
        baseline->runs_page[code_page_of(cpu->pc)] = true;
    }
    const bool uses_stack = operation_pushes(opcode->operation) != 0;
    baseline->lowest_s = uses_stack ? MIN(baseline->lowest_s, cpu->s) : baseline->lowest_s;
    baseline->wraps_stack |= wraps_stack(cpu->bytes[0], cpu->s);
    baseline->uses_brk |= opcode->operation == OP_BRK;
    baseline->uses_unofficial |= !opcode->official;
    note_accesses(baseline, step);
    code_log_step(&baseline->log, step);
    if (in_rom && (uses_stack || is_indexed(cpu->bytes[0]))) {
        nes_machine_traps(step->machine).code[cpu->rom_offset] = TRAP_ALWAYS;
    }
    return true;
}

static void set_traps(void *context, NesTraps traps, size_t frame) {
    if (frame == 0) {
        code_log_set_traps(&((const Baseline *)context)->log, traps);
    }
}

// The indexes with which the instruction at that offset reached a table; none if `lowest` is above `highest`.
static IndexRange table_indexes(const Baseline *baseline, uint32_t offset) {
    const uint8_t opcode = baseline->log.rom->prg[offset];
    const IndexRange range = baseline->indexes[offset];
    const bool clears =
        opcode_access(&opcodes[opcode]) == ACCESS_WRITE && range.highest - range.lowest >= CLEARING_SPAN;
    return baseline_ran(baseline, (int32_t)offset) && is_indexed(opcode) && !clears ? range
                                                                                    : (IndexRange){1, 0};
}

static void find_tables(Baseline *baseline) {
    enum { REACHED = 1, JOINED_TO_LAST = 2 };
    const Rom *rom = baseline->log.rom;
    uint16_t *tables = baseline->tables;
    for (uint32_t offset = 0; offset + 3 <= rom->prg_size; offset++) {
        const IndexRange range = table_indexes(baseline, offset);
        for (uint32_t index = range.lowest; index <= range.highest; index++) {
            const uint32_t address = indexed_address(rom->prg + offset, index);
            if (is_ram(address)) {
                tables[address] |= REACHED | (index > range.lowest ? JOINED_TO_LAST : 0);
            }
        }
    }
    uint16_t table = 0;
    for (uint32_t address = 0; address < RAM_ADDRESSES; address++) {
        if (tables[address] == REACHED || (tables[address] != 0 && table == 0)) {
            baseline->table_bases[++table] = (uint16_t)address;
        }
        tables[address] = tables[address] != 0 ? table : 0;
    }
    for (uint32_t offset = 0; offset + 3 <= rom->prg_size; offset++) {
        const IndexRange range = table_indexes(baseline, offset);
        const uint32_t first = indexed_address(rom->prg + offset, range.lowest);
        if (range.lowest <= range.highest && is_ram(first)) {
            uint16_t *base = &baseline->table_bases[tables[first]];
            *base = (uint16_t)MIN(*base, indexed_address(rom->prg + offset, 0));
        }
    }
}

static bool reads_its_code(const CodeLog *log) {
    uint32_t code = 0;
    uint32_t also_read = 0;
    for (uint32_t offset = 0; offset < log->rom->prg_size; offset++) {
        code += (log->flags[offset] & LOG_CODE) != 0;
        also_read += (log->flags[offset] & (LOG_CODE | LOG_DATA)) == (LOG_CODE | LOG_DATA);
    }
    return also_read > code / 16;
}

Baseline *baseline_learn(const Game *game, Error *error) {
    Baseline *baseline = memory_new(1, sizeof *baseline, error);
    if (!baseline) {
        return NULL;
    }
    baseline->lowest_s = UINT8_MAX;
    baseline->indexes = memory_new(game->rom.prg_size, sizeof *baseline->indexes, error);
    const CodeStepRun run = {
        .end_frame = game->movie.frames, .take = take, .context = baseline, .set_traps = set_traps};
    if (!baseline->indexes || !code_log_create(&baseline->log, &game->rom, error) ||
        !steps_run(game, &run, error)) {
        baseline_free(baseline);
        return NULL;
    }
    find_tables(baseline);
    baseline->reads_its_code = reads_its_code(&baseline->log);
    return baseline;
}

void baseline_free(Baseline *baseline) {
    if (baseline) {
        code_log_free(&baseline->log);
        free(baseline->indexes);
        free(baseline);
    }
}

// Whether a branch soon after the instruction leads back to it or before it.
static bool is_in_loop(const Rom *rom, uint32_t offset) {
    enum { REACH = 48 };
    for (uint32_t at = offset; at < offset + REACH && at + 2 < rom->prg_size;
         at += instruction_length(rom->prg[at])) {
        const Opcode *opcode = &opcodes[rom->prg[at]];
        if (opcode->mode == MODE_RELATIVE && rom->prg[at + 1] >= 0x80 &&
            0x100U - rom->prg[at + 1] >= at + 2 - offset) {
            return true;
        }
        if (opcode->operation == OP_RTS) {
            break;
        }
    }
    return false;
}

static bool writes_elsewhere(const Baseline *baseline, const IndexedAccess *access, uint32_t index) {
    const uint32_t address = indexed_address(access->bytes, index);
    const bool ran = baseline_ran(baseline, access->offset);
    const uint32_t home = indexed_address(access->bytes, ran ? baseline->indexes[access->offset].highest : 0);
    if (!is_ram(address) || !is_ram(home) || address < home || baseline->sprite_page[address >> 8]) {
        return false;
    }
    const uint32_t table = baseline->tables[address];
    const IndexRange range = baseline->indexes[access->offset];
    // Until an index has been seen to vary, little is known of its table. The zero page is reused by each
    // part of a game, and a loop may be meant to fill many variables.
    if (!ran || range.lowest == range.highest) {
        return table == 0 && address >= ROW_STACK && baseline->uses[address] & USE_POINTER &&
               !is_in_loop(baseline->log.rom, (uint32_t)access->offset);
    }
    // What is indexed from about the same address is another part of the same table.
    const bool apart = baseline->tables[home] != 0 && table != baseline->tables[home] &&
                       baseline->table_bases[table] >= indexed_address(access->bytes, LEAST_STRAY_INDEX);
    return table != 0 ? apart : baseline->uses[address] != 0;
}

bool baseline_leaves_table(const Baseline *baseline, const IndexedAccess *access, uint32_t index) {
    const bool ran = baseline_ran(baseline, access->offset);
    if (index < LEAST_STRAY_INDEX || (ran && index <= baseline->indexes[access->offset].highest)) {
        return false;
    }
    if (opcode_access(&opcodes[access->bytes[0]]) != ACCESS_READ) {
        return writes_elsewhere(baseline, access, index);
    }
    const int32_t read = nes_machine_rom_offset(access->machine, access->lane,
                                                (uint16_t)indexed_address(access->bytes, index));
    return read != NOT_IN_ROM && !baseline->reads_its_code &&
           (baseline->log.flags[read] & (LOG_CODE | LOG_DATA)) == LOG_CODE;
}

bool baseline_is_strange(const Baseline *baseline, uint8_t opcode) {
    const Operation operation = opcodes[opcode].operation;
    const bool useful = operation == OP_LAX || operation == OP_SAX || operation == OP_DCP ||
                        operation == OP_AXS || operation == OP_ALR;
    return operation == OP_BRK ? !baseline->uses_brk
                               : !opcodes[opcode].official && !useful && !baseline->uses_unofficial;
}

bool baseline_is_data(const Baseline *baseline, int32_t offset) {
    // Code often follows a table, and a loop may read a byte or two too many.
    enum { SURE_BYTES = 4 };
    bool read = offset != NOT_IN_ROM && (uint32_t)offset + SURE_BYTES <= baseline->log.rom->prg_size &&
                !baseline->reads_its_code;
    for (int32_t i = 0; read && i < SURE_BYTES; i++) {
        read = (baseline->log.flags[offset + i] & (LOG_CODE | LOG_DATA)) == LOG_DATA;
    }
    return read;
}
