// Writes x86-64 instructions to memory, through Zydis.
#pragma once

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { OPERAND_NONE, OPERAND_REGISTER, OPERAND_MEMORY, OPERAND_NUMBER } OperandKind;

typedef struct {
    uint8_t kind;
    uint8_t size; // of memory, in bytes
    uint8_t scale;
    uint8_t unused;
    uint16_t base; // a ZydisRegister, as is the index
    uint16_t index;
    int32_t number;
} Operand;

enum { MOST_OPERANDS = 4, ENCODING_BITS = 11 };

typedef struct {
    Operand operands[MOST_OPERANDS];
    uint32_t mnemonic;
} Instruction;

// Most instructions come again and again, and looking one up is much quicker than encoding it.
typedef struct {
    Instruction instruction;
    uint8_t length;
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
} Encoding;

typedef struct {
    uint8_t *at;
    Encoding *known; // 1 << ENCODING_BITS of them, which begin as zeros
} Assembler;

static inline Operand x86_register(ZydisRegister name) {
    return (Operand){OPERAND_REGISTER, .base = (uint16_t)name};
}

static inline Operand x86_number(int32_t number) {
    return (Operand){OPERAND_NUMBER, .number = number};
}

static inline Operand x86_memory(uint32_t size, ZydisRegister base, int32_t offset) {
    return (Operand){OPERAND_MEMORY, (uint8_t)size, .base = (uint16_t)base, .number = offset};
}

static inline Operand x86_indexed(Operand memory, ZydisRegister index, uint32_t scale) {
    memory.index = (uint16_t)index;
    memory.scale = (uint8_t)scale;
    return memory;
}

// A general register by its number.
static inline Operand x86_byte(uint32_t number) {
    return x86_register(number < 4 ? ZYDIS_REGISTER_AL + number : ZYDIS_REGISTER_SPL + number - 4);
}

static inline Operand x86_dword(uint32_t number) {
    return x86_register(ZYDIS_REGISTER_EAX + number);
}

static inline Operand x86_qword(uint32_t number) {
    return x86_register(ZYDIS_REGISTER_RAX + number);
}

// An AVX-512 instruction gets its empty mask operand here, unless the second one is a mask.
void x86_put(Assembler *assembler, const Instruction *instruction);
#define X86_AS(assembler, mnemonic, ...) x86_put(assembler, &(Instruction){{__VA_ARGS__}, mnemonic})
#define X86(assembler, name, ...) X86_AS(assembler, ZYDIS_MNEMONIC_##name, __VA_ARGS__)

// A jump or a call. Returns its end, by which it can be aimed elsewhere.
uint8_t *x86_jump(Assembler *assembler, ZydisMnemonic mnemonic, const uint8_t *target);
void x86_aim(uint8_t *end, const uint8_t *target);
