// How compiled code uses the host's registers and memory, and the fixed routines that lead in and out of it.
#pragma once

#include "machine/nes/compiler/block.h"
#include "machine/nes/compiler/x86.h"

// The general registers, by number. The first two hold nothing from one step to the next.
enum {
    RAX,
    RCX,
    RDX,
    HOST_CPU, // plus Host.cpu_bias
    RSP,
    HOST_ROWS, // plus ROW_BIAS rows, which gives the zero page short offsets
    RSI,
    RDI,
    HOST_LEFT,
    HOST_ROOM, // another group is in the way from this address on
    HOST_CODE, // the start of the code, which the HostTables lie just before
    HOST_NEGATIVE,
    HOST_STACK,
    HOST_EXECUTED,
    HOST_X,
    HOST_Y,
};

// A wide register holds 64 lanes: two of AVX2, or one of AVX-512. The first three are the Homes. The last
// holds the lanes that are not running, with AVX2; with AVX-512, k1 holds those and k3 the others.
enum { WIDE_IDLE = 7, ROW_BIAS = 128 };

typedef struct {
    uint8_t spilled[BLOCK_STEPS][LANES_LIMIT];
    uint8_t constants[0x100][LANES_LIMIT];
    uint32_t spread[0x100]; // each byte four times
    HelperCode *helpers[LANES_LIMIT / sizeof(HelperCode *) * 2];
    uint32_t entries[0x10000]; // where in the code to go for an address; 0 leaves it
} HostTables;

// Runs the code for `pc`, and returns the number of the exit by which it left. 0 is Handover.pc.
typedef uint32_t HostEntry(void *cpu, uint32_t pc);

typedef struct {
    const CompilerTarget *target;
    uint32_t parts;
    int32_t cpu_bias;
    int32_t touched; // offsets from HOST_ROWS
    int32_t stretches;
    uint8_t *code;
    const uint8_t *leave; // with the exit's number in eax
    const uint8_t *helpers[HELPER_COUNT];
    HostEntry *enter;
} Host;

// `assembler` is at the start of the code, just after the tables. It writes the fixed routines.
void host_prepare(Host *host, const CompilerTarget *target, const Batch *batch, Assembler *assembler);
void host_find_room(const Host *host, Assembler *assembler);
// To the address in eax.
void host_dispatch(Assembler *assembler);

static inline HostTables *host_tables(const Host *host) {
    return (HostTables *)host->code - 1;
}

#define HOST_TABLE(size, member)                                                                             \
    x86_memory(size, ZYDIS_REGISTER_RAX + HOST_CODE,                                                         \
               (int32_t)offsetof(HostTables, member) - (int32_t)sizeof(HostTables))

static inline Operand host_wide(const Host *host, uint32_t wide, uint32_t part) {
    return x86_register((host->parts == 1 ? ZYDIS_REGISTER_ZMM0 : ZYDIS_REGISTER_YMM0) + 2 * wide + part);
}

static inline Operand host_field(const Host *host, uint32_t size, Field field, size_t offset) {
    return x86_memory(size, ZYDIS_REGISTER_RAX + HOST_CPU,
                      host->target->fields[field] + (int32_t)offset - host->cpu_bias);
}

static inline Operand host_part(const Host *host, Operand memory, uint32_t part) {
    memory.size = (uint8_t)host->target->part_lanes;
    memory.number += (int32_t)(part * host->target->part_lanes);
    return memory;
}

static inline Operand host_constant(const Host *host, uint8_t byte) {
    Operand memory = HOST_TABLE(host->target->part_lanes, constants);
    memory.number += byte * LANES_LIMIT;
    return memory;
}

static inline void host_move(const Host *host, Assembler *assembler, Operand to, Operand from) {
    X86_AS(assembler, host->parts == 1 ? ZYDIS_MNEMONIC_VMOVDQA64 : ZYDIS_MNEMONIC_VMOVDQA, to, from);
}
