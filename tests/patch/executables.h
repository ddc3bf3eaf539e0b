// Small PE files for tests.
#pragma once

#include "support/support.h"

enum { SLOPE_ADDRESS = 0x485E20, SLOPE_OFFSET = 0x76220, SLOPE_SIZE = 73 };

// One code section, full of NOPs.
typedef struct {
    uint64_t base;
    uint32_t rva;
    uint32_t offset;
    uint32_t size;
    bool wide;
    uint32_t relocations; // the table's relative address
    uint32_t relocations_size;
} PeLayout;

// Puts the slope block at its published offset.
extern const PeLayout slope_layout;

// Hex to put at an address.
typedef struct {
    uint64_t address;
    const char *hex;
} Piece;

// The pieces end with a zeroed one.
void write_pe(const char *path, PeLayout layout, const Piece *pieces);

void assert_same_file(const char *a, const char *b);
// Runs a line that must exit with `status` and say `message`, and must not write the file "out".
void assert_refused(int status, const char *message, const char *line);
