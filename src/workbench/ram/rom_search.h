// Finds bytes and text in an NES ROM.
#pragma once

#include "machine/nes/rom.h"

// `offset` counts through PRG and on into CHR. `letter_a` is the byte that stands for A, or -1 if no text was
// asked for.
typedef void RomMatch(void *context, uint32_t offset, int32_t letter_a);

// `pattern` is as pattern_parse takes it.
bool rom_find_bytes(const Rom *rom, const char *pattern, RomMatch *match, void *context, Error *error);
// A relative search: the letters may have any codes that are in alphabetical order. Letter case is ignored,
// and any other character stands for any byte.
bool rom_find_text(const Rom *rom, const char *text, RomMatch *match, void *context, Error *error);
