// Decodes 6502 code, and finds the ways into a block with the disassembler's walk of the ROM.
#include <stdio.h>

#include "machine/nes/instruction.h"
#include "workbench/code/map.h"
#include "workbench/patch/bytes.h"
#include "workbench/patch/code/processor.h"

static CodeLine decode(const ProgramImage *image, const uint8_t *bytes, size_t size, uint64_t address) {
    (void)image;
    CodeLine line = {.address = address, .length = instruction_length(bytes[0])};
    if (line.length > size) {
        line.length = 1;
        snprintf(line.text, sizeof line.text, ".byte $%02X", bytes[0]);
    } else {
        snprintf(line.text, sizeof line.text, "%.20s", instruction_text(bytes, (uint16_t)address, NULL).text);
    }
    return line;
}

// Where in the site the instruction or pointer at `offset` leads, counted from the site's start.
static uint64_t place_reached(const BlockSite *site, const CodeMap *map, uint32_t start, uint32_t offset) {
    if (map->targets[offset] != NOT_IN_ROM) {
        return (uint64_t)map->targets[offset] - start;
    }
    // The walk cannot tell which bank a jump to a switched window means, so it may be this one.
    const Opcode *opcode = &opcodes[map->prg[offset]];
    const bool jumps =
        opcode->mode == MODE_ABSOLUTE && (opcode->operation == OP_JMP || opcode->operation == OP_JSR);
    const uint32_t operand = map->marks[offset] & MARK_OPCODE ? 1 : 0;
    if ((operand && !jumps) || offset + operand + 2 > map->size) {
        return 0;
    }
    const uint64_t place = bytes_little(map->prg + offset + operand, 2) - site->start;
    return place < site->size && site->boundaries[place] ? place : 0;
}

static void find_entrance(const BlockSite *site, const CodeMap *map, uint32_t start, JumpIntoBlock *jump) {
    for (uint32_t offset = 0; offset < map->size && !jump->kind; offset++) {
        if (!(map->marks[offset] & (MARK_OPCODE | MARK_POINTER)) || offset - start < site->size) {
            continue;
        }
        const uint64_t to = site->start + place_reached(site, map, start, offset);
        if (site_has_inside(site, to)) {
            *jump =
                (JumpIntoBlock){map->marks[offset] & MARK_OPCODE ? "instruction" : "pointer",
                                banks_address(&map->banks, offset), (int32_t)(offset / map->banks.size), to};
        }
    }
}

static bool survey_map(const BlockSite *site, const Rom *rom, CodeMap *map, BlockReferences *references,
                       Error *error) {
    const uint32_t start =
        (uint32_t)(section_offset(site->section, site->start) - (size_t)(rom->prg - rom->file.data));
    if ((map->marks[start] & (MARK_OPCODE | MARK_OPERAND)) == MARK_OPERAND) {
        references->cut_instruction = site->start - (map->marks[start - 1] & MARK_OPCODE ? 1 : 2);
        return true;
    }
    if (!code_map_enter(map, start, error) || !code_map_guess(map, error)) {
        return false;
    }
    find_entrance(site, map, start, &references->jump);
    return true;
}

static bool survey_site(const BlockSite *site, BlockReferences *references, Error *error) {
    const Buffer *file = site->image->file;
    Rom rom = {0};
    CodeLog log = {0};
    CodeMap map = {0};
    const bool done = rom_parse(&rom, "the ROM", file->data, file->size, error) &&
                      code_log_create(&log, &rom, error) && code_map_create(&map, &log, error) &&
                      survey_map(site, &rom, &map, references, error);
    code_map_free(&map);
    code_log_free(&log);
    rom_free(&rom);
    return done;
}

const Processor m6502_processor = {0xEA, decode, survey_site};
