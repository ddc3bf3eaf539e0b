// Seeded programs that try a board. Each makes random writes and reads, and counts the cycles to every IRQ.
// It adds to a checksum what it reads, which banks the CPU and the PPU see, and whether sprite 0 hit. The pad
// changes the values that are written.
#pragma once

#include "nes/cartridge.h"

enum { PROBE_CHECKSUM = 0x20, PROBE_IRQ_COUNT = 0x24 }; // four bytes and one, in RAM

typedef struct {
    uint16_t first;
    uint16_t last;
} PortRange;

typedef struct {
    uint8_t mapper;
    uint16_t prg_kib;
    uint16_t chr_kib;
    uint32_t fceux_checksum; // after PROBE_FRAMES of seed 0, as FCEUX 2.6.5 has it
    PortRange ports[4];      // besides some writes anywhere from $6000 up
} ProbedBoard;

enum { PROBE_FRAMES = 200 };

// Every mapper that is emulated.
extern const ProbedBoard probed_boards[];
extern const size_t probed_board_count;

Rom board_probe_make(const ProbedBoard *board, uint32_t seed);
