#include "workbench/sweep/routine.h"

#include <string.h>

#include "machine/nes/console.h"
#include "machine/nes/pages.h"
#include "machine/nes_machine.h"
#include "workbench/code/banks.h"

enum { OPCODE_JAM = 0x02 };

static bool read_place(const SweepGame *game, const char *text, SweepPlace *place, Error *error) {
    const Banks banks = banks_measure(game->rom);
    Span rest = span_of(text);
    int64_t bank = STEP_NO_BANK;
    uint32_t address = 0;
    if (strchr(text, ':')) {
        const Span prefix = span_trim(span_cut(&rest, ':'));
        if (!span_is(prefix, "--") && !text_integer(prefix, 0, banks.count - 1, &bank, error)) {
            return FAIL_IN(error, "the bank");
        }
    }
    if (!expr_address(game->scope, rest, &address, error)) {
        return false;
    }
    *place = (SweepPlace){(uint16_t)address, nes_machine_rom_offset(game->machine, 0, (uint16_t)address)};
    if (address > UINT16_MAX ||
        (place->rom_offset == NOT_IN_ROM && machine_row(game->machine, address) == NO_ROW)) {
        return FAIL(error, "there is no ROM or RAM at $%04X", address);
    }
    const Symbol *label = symbols_find(game->symbols, text);
    if (label && label->rom_offset != SYMBOL_NOWHERE && label->rom_offset < game->rom->prg_size) {
        bank = label->rom_offset / banks.size;
    }
    if (bank != STEP_NO_BANK && place->rom_offset != NOT_IN_ROM) {
        place->rom_offset = (int32_t)(bank * banks.size + address % banks.size);
    }
    return true;
}

bool routine_set_entry(SweepRoutine *routine, const SweepGame *game, const char *text, bool *mapped,
                       Error *error) {
    const SweepPlace *entry = &routine->entry;
    if (!read_place(game, text, &routine->entry, error)) {
        return false;
    }
    const int32_t present = nes_machine_rom_offset(game->machine, 0, entry->address);
    const Banks banks = banks_measure(game->rom);
    *mapped = entry->rom_offset != present;
    if (!*mapped) {
        return true;
    }
    const uint32_t window = entry->address - entry->address % banks.size;
    if ((uint32_t)present / banks.size >= banks.first_fixed && window >= 0xC000) {
        return FAIL(error, "$%04X is in the fixed bank, %u", entry->address, (uint32_t)present / banks.size);
    }
    for (uint32_t within = 0; within < banks.size; within += PRG_PAGE) {
        const uint32_t row = page_row((window + within) / PRG_PAGE);
        const uint32_t offset = (uint32_t)entry->rom_offset / banks.size * banks.size + within;
        batch_set(&game->machine->batch, row, 1, (uint8_t)(offset / PRG_PAGE));
    }
    return true;
}

bool routine_add_stop(SweepRoutine *routine, const SweepGame *game, const char *text, Error *error) {
    if (routine->stop_count == SWEEP_STOP_LIMIT) {
        return FAIL(error, "give at most %d", SWEEP_STOP_LIMIT);
    }
    SweepPlace *stop = &routine->stops[routine->stop_count++];
    return read_place(game, text, stop, error) &&
           (stop->rom_offset != NOT_IN_ROM || FAIL(error, "a call can stop only in ROM, at $8000-$FFFF"));
}

void routine_plant_stops(const SweepRoutine *routine, uint8_t *prg) {
    for (size_t i = 0; i < routine->stop_count; i++) {
        prg[routine->stops[i].rom_offset] = OPCODE_JAM;
    }
}

LaneSet routine_stopped_lanes(const SweepRoutine *routine, const Machine *machine, LaneSet lanes) {
    LaneSet stopped = 0;
    FOR_EACH_LANE(lane, lanes) {
        const int32_t offset = batch_row(&machine->batch, ROW_JAMMED)[lane]
                                   ? nes_machine_rom_offset(machine, lane, nes_machine_pc(machine, lane))
                                   : NOT_IN_ROM;
        for (size_t i = 0; i < routine->stop_count; i++) {
            stopped |= (LaneSet)(routine->stops[i].rom_offset == offset) << lane;
        }
    }
    return stopped;
}
