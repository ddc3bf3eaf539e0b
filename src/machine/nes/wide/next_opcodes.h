// The opcodes that 6502 code usually has after each operation. The interpreter tests for these before it
// jumps through its table, because a host predicts and takes a plain branch faster. This changes only the
// speed.
#pragma once

#include "machine/nes/opcodes.h"
#include "machine/nes/wide/lanes.h"

enum {
    BPL = 0x10,
    BMI = 0x30,
    BCC = 0x90,
    BCS = 0xB0,
    BNE = 0xD0,
    BEQ = 0xF0,
    ASL = 0x0A,
    LSR = 0x4A,
    INX = 0xE8,

    DEX = 0xCA,
    JSR = 0x20,
    RTS = 0x60,
    AND_VALUE = 0x29,
    CMP_VALUE = 0xC9,
    CPX_VALUE = 0xE0,
    ADC_VALUE = 0x69,
    SBC_VALUE = 0xE9,
    ADC_ZERO_PAGE = 0x65,
    SBC_ZERO_PAGE = 0xE5,
    LDA_ZERO_PAGE = 0xA5,
    STA_ZERO_PAGE = 0x85,
    STA_ABSOLUTE = 0x8D,
    LDA_X = 0xBD,
    STA_X = 0x9D,
    LDA_Y = 0xB9,
    LDA_POINTER = 0xB1,
};

// 0 where there are no more.
INLINE uint8_t usual_next_opcode(Operation operation, uint32_t rank) {
    static const uint8_t next_opcodes[OP_TYA + 1][4] = {
        [OP_LDA] = {STA_ABSOLUTE, STA_ZERO_PAGE, BEQ, AND_VALUE},
        [OP_LDY] = {LDA_Y, LDA_POINTER},
        [OP_STA] = {INX, LDA_ZERO_PAGE, RTS},
        [OP_INX] = {BNE, CPX_VALUE},
        [OP_INY] = {LDA_POINTER, DEX, BNE},
        [OP_DEX] = {BNE, BPL},
        [OP_DEY] = {BNE, BPL},
        [OP_DEC] = {BNE},
        [OP_CMP] = {BEQ, BNE, BCC, BCS},
        [OP_CPX] = {BNE, BEQ, BCC},
        [OP_CPY] = {BNE, BEQ, BCC},
        [OP_BIT] = {BMI, BPL},
        [OP_AND] = {BEQ, CMP_VALUE, BNE},
        [OP_ORA] = {STA_ABSOLUTE, STA_ZERO_PAGE},
        [OP_ADC] = {STA_ZERO_PAGE, STA_X, STA_ABSOLUTE},
        [OP_SBC] = {STA_ZERO_PAGE, BCS, CMP_VALUE},
        [OP_CLC] = {ADC_VALUE, ADC_ZERO_PAGE},
        [OP_SEC] = {SBC_VALUE, SBC_ZERO_PAGE},
        [OP_ASL] = {ASL, BCC},
        [OP_LSR] = {LSR},
        [OP_JSR] = {LDA_ZERO_PAGE, LDA_X},
        [OP_RTS] = {JSR},
    };
    return next_opcodes[operation][rank];
}
