#include "machine/nes/opcodes.h"

const Opcode opcodes[256] = {
#define OPCODE(code, name, mode, cycles, official) [code] = {#name, OP_##name, MODE_##mode, cycles, official},
#include "machine/nes/opcodes.def"
#undef OPCODE
};
