// Hooks into an NES, for tracing, cross-references and hunting.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/batch.h"
#include "machine/nes/wait_loop.h"

enum { NOT_IN_ROM = -1 };

typedef enum { ENTERED_NOTHING, ENTERED_NMI, ENTERED_IRQ } Entered;

// The CPU as it is about to run an instruction.
typedef struct {
    uint64_t cycle;     // since the observer was attached
    int32_t rom_offset; // in PRG, or NOT_IN_ROM
    int32_t clocks;     // of the master clock, on the frame's clock (timing.h)
    Entered entered;    // it is the first of that interrupt's handler
    uint16_t pc;
    uint8_t bytes[3];
    uint8_t a, x, y, p, s;
} NesInstruction;

// A data access by the last instruction, pointer and stack bytes included. Fetches and dummy accesses are
// not.
typedef struct {
    int32_t rom_offset;
    uint16_t address;
    uint8_t value;
    bool write;
    bool stack;
} NesAccess;

// Lanes that are about to run one instruction together.
typedef struct {
    LaneSet lanes;
    int32_t rom_offset;
    uint16_t pc;
    uint8_t s;
    const uint8_t *bytes;   // those of the first lane
    const uint8_t *indexes; // each lane's X or Y, for an instruction that indexes a fixed address; else NULL
} NesGroup;

enum { TRAP_READ = 1, TRAP_WRITE = 2, TRAP_STACK = 4 };
enum { TRAP_DIRECT = 1, TRAP_INDIRECT = 2, TRAP_ALWAYS = 0xFF };

// Breakpoints: an observer sees only the instructions that meet one, and all that are not in ROM. It may
// change them at any time. The others run at nearly full speed.
typedef struct {
    uint8_t *code;      // by offset in PRG: 0, TRAP_ALWAYS or trap_from_index()
    uint8_t *rom_reads; // by offset in PRG: TRAP_DIRECT, TRAP_INDIRECT. One lane only
    uint8_t *addresses; // by address: TRAP_READ, TRAP_WRITE, TRAP_STACK. With several lanes, only the last
} NesTraps;

// For an instruction that indexes a fixed address: it is seen once its index is this large.
static inline uint8_t trap_from_index(uint32_t index) {
    return (uint8_t)(index > 0xFF ? 0 : index == 0xFF ? 1 : 0xFF - index);
}

// All but `group` are for one lane.
typedef struct {
    void (*instruction)(void *context, const NesInstruction *instruction);
    void (*access)(void *context, const NesAccess *access);
    void *context;
    bool skips_waits; // most passes of a wait loop go unseen, which is quicker
    // May be NULL. Asked during the last instruction of a whole pass; true runs the next pass too.
    bool (*wants_pass)(void *context, const WaitLoop *loop);
    // May be NULL. The last instruction has ended, and the next meets no trap.
    void (*pause)(void *context);
    void (*group)(void *context, const NesGroup *group);
} NesObserver;
