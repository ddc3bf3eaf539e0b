#include "machine/nes/wait_loop.h"

#include "machine/nes/opcodes.h"
#include "machine/nes/state.h"

enum { A = 1, X = 2, Y = 4, NZ = 8, C = 16, V = 32, KNOWN = 64 };

typedef struct {
    uint8_t reads;
    uint8_t writes;
} Use;

// Every operation that is allowed has KNOWN among its reads.
static Use register_use(const Opcode *opcode) {
    static const Use uses[OP_TYA + 1] = {
        [OP_LDA] = {KNOWN, A | NZ},
        [OP_LDX] = {KNOWN, X | NZ},
        [OP_LDY] = {KNOWN, Y | NZ},
        [OP_AND] = {KNOWN | A, A | NZ},
        [OP_ORA] = {KNOWN | A, A | NZ},
        [OP_EOR] = {KNOWN | A, A | NZ},
        [OP_CMP] = {KNOWN | A, C | NZ},
        [OP_CPX] = {KNOWN | X, C | NZ},
        [OP_CPY] = {KNOWN | Y, C | NZ},
        [OP_BIT] = {KNOWN | A, V | NZ},
        [OP_ASL] = {KNOWN | A, A | C | NZ},
        [OP_LSR] = {KNOWN | A, A | C | NZ},
        [OP_TAX] = {KNOWN | A, X | NZ},
        [OP_TAY] = {KNOWN | A, Y | NZ},
        [OP_TXA] = {KNOWN | X, A | NZ},
        [OP_TYA] = {KNOWN | Y, A | NZ},
        [OP_CLC] = {KNOWN, C},
        [OP_SEC] = {KNOWN, C},
        [OP_BEQ] = {KNOWN | NZ, 0},
        [OP_BNE] = {KNOWN | NZ, 0},
        [OP_BMI] = {KNOWN | NZ, 0},
        [OP_BPL] = {KNOWN | NZ, 0},
        [OP_BCC] = {KNOWN | C, 0},
        [OP_BCS] = {KNOWN | C, 0},
        [OP_BVC] = {KNOWN | V, 0},
        [OP_BVS] = {KNOWN | V, 0},
        [OP_NOP] = {KNOWN, 0},
    };
    return opcode_access(opcode) == ACCESS_MODIFY ? (Use){0} : uses[opcode->operation];
}

typedef struct {
    uint32_t written;
    uint32_t inherited; // read before it was written
    uint32_t counted;   // holds what the counter left
    uint32_t ram_reads[LONGEST_WAIT_LOOP];
    uint32_t ram_read_count;
} Pass;

static bool note_counter(const Opcode *opcode, uint32_t address, WaitLoop *loop) {
    const Operation operation = opcode->operation;
    const bool in_ram = (opcode->mode == MODE_ZERO_PAGE || opcode->mode == MODE_ABSOLUTE) && address < 0x2000;
    if (loop->counter_step != 0) {
        return false;
    }
    if (operation == OP_INX || operation == OP_DEX) {
        loop->counter_row = ROW_X;
    } else if (operation == OP_INY || operation == OP_DEY) {
        loop->counter_row = ROW_Y;
    } else if ((operation == OP_INC || operation == OP_DEC) && in_ram) {
        loop->counter_row = address % RAM_SIZE;
    } else {
        return false;
    }
    loop->counter_step = operation == OP_INX || operation == OP_INY || operation == OP_INC ? 1 : -1;
    return true;
}

static bool note_read(const Opcode *opcode, uint32_t address, Pass *pass, WaitLoop *loop) {
    if (opcode->mode != MODE_ZERO_PAGE && opcode->mode != MODE_ABSOLUTE) {
        return false;
    }
    if (address < 0x2000) {
        pass->ram_reads[pass->ram_read_count++] = address % RAM_SIZE;
        return true;
    }
    if (address == 0x2002 && !loop->reads_status) {
        loop->reads_status = true;
        return true;
    }
    return address >= 0x6000;
}

static bool note_instruction(const Opcode *opcode, uint32_t address, Pass *pass, WaitLoop *loop) {
    if (note_counter(opcode, address, loop)) {
        pass->counted = NZ;
        pass->written |= NZ;
        return true;
    }
    const Use use = register_use(opcode);
    if (!(use.reads & KNOWN) || use.reads & pass->counted) {
        return false;
    }
    pass->inherited |= use.reads & ~pass->written;
    pass->written |= use.writes;
    pass->counted &= ~(uint32_t)use.writes;
    return opcode_access(opcode) != ACCESS_READ || note_read(opcode, address, pass, loop);
}

static bool counter_is_used(const Pass *pass, const WaitLoop *loop) {
    for (uint32_t i = 0; i < pass->ram_read_count; i++) {
        if (pass->ram_reads[i] == loop->counter_row) {
            return true;
        }
    }
    return (pass->inherited | pass->written) & (loop->counter_row == ROW_X   ? X
                                                : loop->counter_row == ROW_Y ? Y
                                                                             : 0);
}

bool wait_loop_analyse(const uint8_t *code, uint16_t start, uint32_t size, WaitLoop *loop) {
    *loop = (WaitLoop){0};
    Pass pass = {0};
    for (uint32_t at = 0; at < size;) {
        const Opcode *opcode = &opcodes[code[at]];
        const uint32_t length = mode_length(opcode->mode);
        if (at + length > size) {
            return false;
        }
        const uint32_t address = length == 1 ? 0 : code[at + 1] | (length == 3 ? code[at + 2] * 256U : 0);
        at += length;
        loop->cycles += opcode->cycles;
        if (at == size && opcode->operation == OP_JMP && opcode->mode == MODE_ABSOLUTE && address == start) {
            break;
        }
        if (!note_instruction(opcode, address, &pass, loop)) {
            return false;
        }
        if (at == size && (opcode->mode != MODE_RELATIVE || address != 256 - size)) {
            return false;
        }
        if (at == size) {
            loop->cycles += (start ^ (start + size)) & 0x100 ? 2 : 1;
        }
    }
    return !(pass.inherited & pass.written) && !(loop->counter_step != 0 && counter_is_used(&pass, loop));
}
