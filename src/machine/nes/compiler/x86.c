#include "machine/nes/compiler/x86.h"

#include <assert.h>
#include <string.h>
#include <xxhash.h>

static bool is_between(const Operand *operand, ZydisRegister first, ZydisRegister last) {
    return operand->kind == OPERAND_REGISTER && operand->base >= first && operand->base <= last;
}

static bool needs_empty_mask(const Instruction *instruction) {
    const Operand *operands = instruction->operands;
    const bool unmasked =
        instruction->mnemonic == ZYDIS_MNEMONIC_VPMOVB2M || instruction->mnemonic == ZYDIS_MNEMONIC_VPMOVM2B;
    return !unmasked && !is_between(&operands[1], ZYDIS_REGISTER_K0, ZYDIS_REGISTER_K7) &&
           (is_between(&operands[0], ZYDIS_REGISTER_ZMM0, ZYDIS_REGISTER_ZMM31) ||
            is_between(&operands[1], ZYDIS_REGISTER_ZMM0, ZYDIS_REGISTER_ZMM31));
}

static ZydisEncoderOperand describe(Operand operand) {
    switch (operand.kind) {
    case OPERAND_REGISTER:
        return (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg = {.value = operand.base}};
    case OPERAND_MEMORY:
        return (ZydisEncoderOperand){
            .type = ZYDIS_OPERAND_TYPE_MEMORY,
            .mem = {operand.base, operand.index, operand.scale, operand.number, operand.size}};
    default:
        return (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_IMMEDIATE, .imm = {.s = operand.number}};
    }
}

static void encode(const Instruction *instruction, bool jumps, Encoding *encoding) {
    ZydisEncoderRequest request = {.machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
                                   .mnemonic = instruction->mnemonic,
                                   .branch_width = jumps ? ZYDIS_BRANCH_WIDTH_32 : ZYDIS_BRANCH_WIDTH_NONE};
    for (uint32_t i = 0; i < MOST_OPERANDS && instruction->operands[i].kind != OPERAND_NONE; i++) {
        if (i == 1 && needs_empty_mask(instruction)) {
            request.operands[request.operand_count++] = describe(x86_register(ZYDIS_REGISTER_K0));
        }
        request.operands[request.operand_count++] = describe(instruction->operands[i]);
    }
    request.operands[3].reg.is4 = instruction->mnemonic == ZYDIS_MNEMONIC_VPBLENDVB;
    ZyanUSize length = sizeof encoding->bytes;
    const ZyanStatus status = ZydisEncoderEncodeInstruction(&request, encoding->bytes, &length);
    assert(ZYAN_SUCCESS(status));
    (void)status;
    encoding->instruction = *instruction;
    encoding->length = (uint8_t)length;
}

static void put(Assembler *assembler, const Instruction *instruction, bool jumps) {
    Encoding *encoding =
        &assembler->known[XXH3_64bits(instruction, sizeof *instruction) >> (64 - ENCODING_BITS)];
    if (memcmp(&encoding->instruction, instruction, sizeof *instruction) != 0) {
        encode(instruction, jumps, encoding);
    }
    memcpy(assembler->at, encoding->bytes, sizeof encoding->bytes);
    assembler->at += encoding->length;
}

void x86_put(Assembler *assembler, const Instruction *instruction) {
    put(assembler, instruction, false);
}

uint8_t *x86_jump(Assembler *assembler, ZydisMnemonic mnemonic, const uint8_t *target) {
    put(assembler, &(Instruction){{x86_number(0)}, mnemonic}, true);
    x86_aim(assembler->at, target);
    return assembler->at;
}

void x86_aim(uint8_t *end, const uint8_t *target) {
    const int32_t distance = (int32_t)(target - end);
    memcpy(end - sizeof distance, &distance, sizeof distance);
}
