// Hooks into a one-lane NES, for tracing and cross-references.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "machine/nes/wait_loop.h"

enum { NOT_IN_ROM = -1 };

// The CPU as it is about to run an instruction.
typedef struct {
    uint64_t cycle;     // since the observer was attached
    int32_t rom_offset; // in PRG, or NOT_IN_ROM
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

typedef struct {
    void (*instruction)(void *context, const NesInstruction *instruction);
    void (*access)(void *context, const NesAccess *access);
    void *context;
    bool skips_waits; // most passes of a wait loop go unseen, which is quicker
    // May be NULL. Asked during the last instruction of a whole pass; true runs the next pass too.
    bool (*wants_pass)(void *context, const WaitLoop *loop);
} NesObserver;
