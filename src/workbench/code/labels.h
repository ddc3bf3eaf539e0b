// Names that ca65 accepts, one for each place.
#pragma once

#include "workbench/code/names.h"

// The symbol's own name, unless ca65 or a made-up label has a claim on it.
CodeName label_of_symbol(const CodeNames *names, const Symbol *symbol);
// The name of the symbol that starts at an offset of PRG; or L_C000 in a fixed bank, or B03_8000 in bank 3.
CodeName label_in_rom(const CodeNames *names, uint32_t offset);
// "lives" or "balls+3"; empty if the address has no name.
CodeName label_in_ram(const CodeNames *names, uint32_t address);
