// Emulators hash different parts of a .nes file.
#pragma once

#include "base/digest.h"
#include "machine/nes/rom.h"

typedef enum {
    ROM_PART_FILE,  // all of it: BizHawk's movies
    ROM_PART_DATA,  // PRG then CHR: cartridge databases
    ROM_PART_FCEUX, // the same, unless a size is not a power of two
    ROM_PART_COUNT,
} RomPart;

// DIGEST_NONE if memory runs out.
Digest rom_hash(const Rom *rom, RomPart part, DigestKind kind);

// Finds the part of the ROM that has this hash.
bool rom_match(const Rom *rom, const Digest *digest, RomPart *part);
const char *rom_part_name(RomPart part);
