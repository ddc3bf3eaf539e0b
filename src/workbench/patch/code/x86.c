// Decodes x86 with Zydis, and finds the ways into a block.
//
// Decoding a whole large program would take seconds. So the file is searched for numbers that would lead
// into the block, and only the code before each is decoded, to see whether the number is an operand. x86
// falls into step within a few instructions, wherever decoding starts.
#include <Zydis/Zydis.h>
#include <stdio.h>

#include "base/memory.h"
#include "workbench/patch/bytes.h"
#include "workbench/patch/code/processor.h"

enum {
    RUN_UP = 256,         // bytes decoded before a place, to fall into step
    NEIGHBOURHOOD = 8192, // always decoded on both sides: short jumps and the switch of the same function
    SWITCH_LIMIT = 1024,
};

typedef struct {
    const BlockSite *site;
    const ProgramSection *section;
    ZydisDecoder decoder;
    size_t at;      // in the section
    uint64_t cases; // one more than the last number compared with, which bounds a switch
    BlockReferences *references;
} Sweep;

static ZydisDecoder decoder_for(const ProgramImage *image) {
    const bool wide = image->processor == PROCESSOR_X86_64;
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    return decoder;
}

// The addresses of 32-bit code wrap.
static uint64_t wrap(const ZydisDecodedInstruction *instruction, uint64_t address) {
    return instruction->machine_mode == ZYDIS_MACHINE_MODE_LONG_64 ? address : (uint32_t)address;
}

static uint64_t absolute_number(const ZydisDecodedInstruction *instruction) {
    if (instruction->attributes & ZYDIS_ATTRIB_IS_RELATIVE) {
        return 0;
    }
    return wrap(instruction, instruction->raw.disp.size >= 32     ? (uint64_t)instruction->raw.disp.value
                             : instruction->raw.imm[0].size >= 32 ? instruction->raw.imm[0].value.u
                                                                  : 0);
}

static CodeLine decode(const ProgramImage *image, const uint8_t *bytes, size_t size, uint64_t address) {
    const ZydisDecoder decoder = decoder_for(image);
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    CodeLine line = {.address = address, .length = 1};
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &instruction, operands))) {
        snprintf(line.text, sizeof line.text, "db 0x%02X", bytes[0]);
        return line;
    }
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                              (ZyanUPointer)ZYDIS_PADDING_DISABLED);
    ZydisFormatterFormatInstruction(&formatter, &instruction, operands, instruction.operand_count_visible,
                                    line.text, sizeof line.text, address, NULL);
    line.length = instruction.length;
    line.absolute = absolute_number(&instruction);
    return line;
}

static bool is_near(const BlockSite *site, uint64_t address) {
    return address - site->start + NEIGHBOURHOOD < site->size + 2 * (size_t)NEIGHBOURHOOD;
}

static void enter(const Sweep *sweep, const char *kind, uint64_t from, uint64_t to) {
    if (!sweep->references->jump.kind && site_has_inside(sweep->site, to)) {
        sweep->references->jump = (JumpIntoBlock){kind, from, ANY_BANK, to};
    }
}

// A number that only looks like an address is unlikely to name the very start of an instruction.
static void enter_at_boundary(const Sweep *sweep, const char *kind, uint64_t from, uint64_t to) {
    if (site_has_inside(sweep->site, to) && sweep->site->boundaries[to - sweep->site->start]) {
        enter(sweep, kind, from, to);
    }
}

// Position-independent code keeps a switch as 32-bit distances from the table's own address.
static void follow_switch(const Sweep *sweep, uint64_t table) {
    const uint8_t *entries =
        sweep->cases <= SWITCH_LIMIT ? image_bytes(sweep->site->image, table, 4 * sweep->cases) : NULL;
    for (uint64_t i = 0; entries && i < sweep->cases; i++) {
        enter_at_boundary(sweep, "jump table", table,
                          table + (uint64_t)bytes_signed(bytes_little(entries + 4 * i, 4), 4));
    }
}

static void examine(Sweep *sweep, const ZydisDecodedInstruction *instruction, uint64_t address) {
    const ProgramImage *image = sweep->site->image;
    const uint64_t next = address + instruction->length;
    if (instruction->raw.imm[0].is_relative) {
        enter(sweep, "jump or call", address, wrap(instruction, next + instruction->raw.imm[0].value.u));
    } else if (instruction->attributes & ZYDIS_ATTRIB_IS_RELATIVE) {
        const uint64_t target = next + (uint64_t)instruction->raw.disp.value;
        enter(sweep, "instruction", address, target);
        if (instruction->mnemonic == ZYDIS_MNEMONIC_LEA && is_near(sweep->site, address)) {
            follow_switch(sweep, target);
        }
    } else if (instruction->mnemonic == ZYDIS_MNEMONIC_CMP && instruction->raw.imm[0].size > 0) {
        sweep->cases = instruction->raw.imm[0].value.u + 1;
    } else if (image->kind == IMAGE_PE || !image->movable) { // a movable ELF's numbers are never addresses
        enter_at_boundary(sweep, "instruction", address, absolute_number(instruction));
        enter_at_boundary(sweep, "instruction", address, wrap(instruction, instruction->raw.imm[0].value.u));
    }
}

// Decodes up to the instruction that holds `offset`, and steps over the site.
static void sweep_to(Sweep *sweep, size_t offset) {
    const BlockSite *site = sweep->site;
    const ProgramSection *section = sweep->section;
    const uint8_t *bytes = site->image->file->data + section->offset;
    sweep->at = MAX(sweep->at, offset - MIN(offset, RUN_UP));
    while (sweep->at <= offset) {
        const uint64_t address = section->address + sweep->at;
        ZydisDecodedInstruction instruction;
        if (address - site->start < site->size) {
            sweep->at += site->size - (size_t)(address - site->start);
        } else if (ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&sweep->decoder, NULL, bytes + sweep->at,
                                                              section->size - sweep->at, &instruction))) {
            examine(sweep, &instruction, address);
            // Zeros between functions are padding, though they decode.
            const bool straddles = site->start - address < instruction.length && bytes[sweep->at] != 0;
            sweep->references->cut_instruction = straddles ? address : sweep->references->cut_instruction;
            sweep->at += instruction.length;
        } else {
            sweep->at++;
        }
    }
}

static uint32_t load_32(const uint8_t *bytes) {
    return (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void search_section(Sweep *sweep) {
    const BlockSite *site = sweep->site;
    const ProgramSection *section = sweep->section;
    const uint8_t *bytes = site->image->file->data + section->offset;
    const size_t word = site->image->pointer_size;
    const uint32_t start = (uint32_t)site->start;
    const uint32_t size = (uint32_t)site->size;
    for (size_t at = 0; at < section->size; at++) {
        const uint64_t address = section->address + at;
        const uint32_t number = at + 4 <= section->size ? load_32(bytes + at) : 0;
        const bool absolute = number - start < size;
        const bool relative = (uint32_t)address + 4 + number - start < size;
        if (section->code && (absolute || relative || is_near(site, address))) {
            sweep_to(sweep, at);
        }
        if (absolute && address % word == 0 && at + word <= section->size && address - site->start >= size) {
            enter_at_boundary(sweep, "pointer", address, bytes_little(bytes + at, word));
        }
    }
}

static bool survey_site(const BlockSite *site, BlockReferences *references, Error *error) {
    (void)error;
    const ProgramImage *image = site->image;
    Sweep sweep = {.site = site, .decoder = decoder_for(image), .references = references};
    enter(&sweep, "program's entry point", image->entry, image->entry);
    for (size_t i = 0; i < image->section_count; i++) {
        sweep.section = &image->sections[i];
        sweep.at = 0;
        search_section(&sweep);
    }
    return true;
}

const Processor x86_processor = {0x90, decode, survey_site};
