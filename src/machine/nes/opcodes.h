// Facts about 6502 instructions, for the core and the disassembler alike.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
#define OPERATION(name, access) OP_##name,
#include "machine/nes/operations.def"
#undef OPERATION
} Operation;

// In order of instruction length. The modes from MODE_ZERO_PAGE on address memory.
typedef enum {
    MODE_IMPLIED,
    MODE_ACCUMULATOR,
    MODE_IMMEDIATE,
    MODE_RELATIVE,
    MODE_ZERO_PAGE,
    MODE_ZERO_PAGE_X,
    MODE_ZERO_PAGE_Y,
    MODE_INDIRECT_X,
    MODE_INDIRECT_Y,
    MODE_ABSOLUTE,
    MODE_ABSOLUTE_X,
    MODE_ABSOLUTE_Y,
    MODE_INDIRECT,
} Mode;

// In place of an instruction's own mode, where its operand differs between lanes.
#define MODE_VARYING ((Mode)(MODE_INDIRECT + 1))

typedef enum { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE, ACCESS_MODIFY } Access;

typedef struct {
    char name[4];
    Operation operation;
    Mode mode;
    uint8_t cycles;
    bool official;
} Opcode;

extern const Opcode opcodes[256];

static inline uint32_t mode_length(Mode mode) {
    return mode >= MODE_ABSOLUTE ? 3 : mode >= MODE_IMMEDIATE ? 2 : 1;
}

static inline bool mode_indexes(Mode mode) {
    return mode == MODE_ZERO_PAGE_X || mode == MODE_ZERO_PAGE_Y || mode == MODE_ABSOLUTE_X ||
           mode == MODE_ABSOLUTE_Y;
}

static inline bool mode_uses_x(Mode mode) {
    return mode == MODE_ZERO_PAGE_X || mode == MODE_ABSOLUTE_X || mode == MODE_INDIRECT_X;
}

static inline Access operation_access(Operation operation) {
    static const uint8_t accesses[] = {
#define OPERATION(name, access) ACCESS_##access,
#include "machine/nes/operations.def"
#undef OPERATION
    };
    return (Access)accesses[operation];
}

// The bytes that it pushes, or less than 0 for those that it pulls.
static inline int32_t operation_pushes(Operation operation) {
    switch (operation) {
    case OP_PHA:
    case OP_PHP:
        return 1;
    case OP_JSR:
        return 2;
    case OP_BRK:
        return 3;
    case OP_PLA:
    case OP_PLP:
        return -1;
    case OP_RTS:
        return -2;
    case OP_RTI:
        return -3;
    default:
        return 0;
    }
}

static inline Access opcode_access(const Opcode *opcode) {
    return opcode->mode >= MODE_ZERO_PAGE ? operation_access(opcode->operation) : ACCESS_NONE;
}
