// The NES core as a Machine, and what it offers beyond that interface.
#pragma once

#include "machine/nes/observer.h"
#include "machine/spec.h"

extern const MachineBackend nes_backend;

typedef enum { REGISTER_A, REGISTER_X, REGISTER_Y, REGISTER_P, REGISTER_S } NesRegister;

Machine *nes_machine_open(const NesSetup *setup, uint32_t lanes, Error *error);

uint32_t nes_machine_register_row(NesRegister which);

// Calls the subroutine at `address` in the active lanes, with interrupts off. Returns the lanes that came
// back within `cycle_limit` cycles.
LaneSet nes_machine_call(Machine *machine, uint16_t address, LaneSet active, uint64_t cycle_limit);

// Where `address` lies in PRG under a lane's present banks, or NOT_IN_ROM.
int32_t nes_machine_rom_offset(const Machine *machine, uint32_t lane, uint16_t address);

// It begins with a trap on every instruction. NULL detaches it. Not for a machine of 32 lanes.
void nes_machine_observe(Machine *machine, const NesObserver *observer);

NesTraps nes_machine_traps(const Machine *machine);

typedef struct {
    int32_t scanline; // 0 is the first of the picture, and vblank begins in 241
    int32_t dot;
} BeamPlace;

// Where the PPU is as an instruction begins.
BeamPlace nes_machine_beam(const Machine *machine, const NesInstruction *instruction);

// Where a lane stands between frames or calls.
uint16_t nes_machine_pc(const Machine *machine, uint32_t lane);

// How often a lane latched the pads in its last frame, up to 255.
uint32_t nes_machine_latches(const Machine *machine, uint32_t lane);

// One-lane machines only: each latch takes its pads from `next`, not from the frame's input. NULL ends that.
void nes_machine_feed_latches(Machine *machine, Input (*next)(void *context), void *context);
