// NES ROMs. A bank is listed first where it seems to have been built for, then wherever else the board can
// switch it in.
#include <stdio.h>

#include "workbench/code/banks.h"
#include "workbench/patch/code/readers.h"

static bool add_bank(ProgramImage *image, const Rom *rom, const Banks *banks, uint32_t bank, uint32_t address,
                     Error *error) {
    ProgramSection section = {.address = address,
                              .offset = (size_t)(rom->prg - rom->file.data) + (size_t)bank * banks->size,
                              .size = banks->size,
                              .bank = (int32_t)bank,
                              .code = true};
    snprintf(section.name, sizeof section.name, "bank %u", bank);
    return image_add_section(image, &section, error);
}

static bool can_lie_at(const Banks *banks, uint32_t bank, uint32_t address) {
    for (uint32_t fixed = banks->first_fixed; fixed < banks->count; fixed++) {
        if (banks->origins[fixed] == address) {
            return false;
        }
    }
    return bank < banks->first_fixed || banks->count == 1; // a ROM of one bank shows in every window
}

static bool add_banks(ProgramImage *image, const Rom *rom, const Banks *banks, Error *error) {
    bool added = true;
    for (uint32_t bank = 0; bank < banks->count && added; bank++) {
        added = add_bank(image, rom, banks, bank, banks->origins[bank], error);
        for (uint32_t address = ROM_START; address < ADDRESS_END && added; address += banks->size) {
            if (address != banks->origins[bank] && can_lie_at(banks, bank, address)) {
                added = add_bank(image, rom, banks, bank, address, error);
            }
        }
    }
    return added;
}

bool image_read_nes(ProgramImage *image, Error *error) {
    Rom rom = {0};
    CodeLog log = {0};
    Banks banks = {0};
    image->processor = PROCESSOR_6502;
    image->pointer_size = 2;
    const bool read = rom_parse(&rom, "the ROM", image->file->data, image->file->size, error) &&
                      code_log_create(&log, &rom, error) && banks_place(&banks, &log, error) &&
                      add_banks(image, &rom, &banks, error);
    banks_free(&banks);
    code_log_free(&log);
    rom_free(&rom);
    return read;
}
