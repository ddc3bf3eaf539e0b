// Where a sweep's calls begin, and where they end.
#pragma once

#include "machine/machine.h"
#include "profile/symbols.h"

enum { SWEEP_STOP_LIMIT = 16 };

typedef struct {
    uint16_t address;
    int32_t rom_offset; // NOT_IN_ROM for code in RAM
} SweepPlace;

typedef struct {
    SweepPlace entry;
    SweepPlace stops[SWEEP_STOP_LIMIT]; // with none, a call ends when the routine returns
    size_t stop_count;
} SweepRoutine;

// An NES at the start of the calls, with the names for its addresses.
typedef struct {
    Machine *machine;
    const Rom *rom;
    const Symbols *symbols;
    const ExprScope *scope; // of the symbols
} SweepGame;

// Both take an address, BANK:ADDRESS or a label. If the entry's bank is not mapped in, the first maps it and
// sets `mapped`.
bool routine_set_entry(SweepRoutine *routine, const SweepGame *game, const char *text, bool *mapped,
                       Error *error);
bool routine_add_stop(SweepRoutine *routine, const SweepGame *game, const char *text, Error *error);

// Stops are breakpoints: this puts an opcode that jams the CPU at each, in a copy of PRG.
void routine_plant_stops(const SweepRoutine *routine, uint8_t *prg);
// Which of the lanes have come to a stop.
LaneSet routine_stopped_lanes(const SweepRoutine *routine, const Machine *machine, LaneSet lanes);
