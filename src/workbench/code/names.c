#include "workbench/code/names.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/shipped.h"

static uint32_t prg_size(const Banks *banks) {
    return banks->count * banks->size;
}

static void complete_place(const Banks *banks, Symbol *symbol) {
    if (symbol->rom_offset >= prg_size(banks)) {
        symbol->rom_offset = SYMBOL_NOWHERE;
    } else if (symbol->rom_offset != SYMBOL_NOWHERE && symbol->address == SYMBOL_NOWHERE) {
        symbol->address = banks_address(banks, (uint32_t)symbol->rom_offset);
    } else if (symbol->rom_offset == SYMBOL_NOWHERE && symbol->address < ADDRESS_END) {
        symbol->rom_offset = banks_resolve_fixed(banks, (uint32_t)symbol->address);
    }
}

// A byte goes to the symbol that starts nearest before it; among equals, to the first that has a name.
static void assign_owners(CodeNames *names, uint32_t *ends) {
    const Symbols *symbols = names->symbols;
    const uint32_t places = ROM_START + prg_size(names->banks);
    for (uint32_t i = 0; i < symbols->count; i++) {
        const Symbol *symbol = &symbols->items[i];
        const bool in_rom = symbol->rom_offset != SYMBOL_NOWHERE;
        if (!symbol->equate && (in_rom || (symbol->address >= 0 && symbol->address < ROM_START))) {
            const int64_t place = in_rom ? ROM_START + symbol->rom_offset : symbol->address;
            const uint32_t owner = names->owners[place];
            if (owner == 0 || symbols->items[owner - 1].name[0] == '\0') {
                names->owners[place] = i + 1;
                ends[i] = (uint32_t)MIN(place + symbol->size, in_rom ? places : ROM_START);
            }
        }
    }
    for (uint32_t place = 1; place < places; place++) {
        const uint32_t before = names->owners[place - 1];
        if (names->owners[place] == 0 && before != 0 && place < ends[before - 1]) {
            names->owners[place] = before;
        }
    }
}

bool code_names_create(CodeNames *names, Symbols *symbols, const Banks *banks, Error *error) {
    *names = (CodeNames){symbols, banks, NULL};
    const ShippedFile *registers = shipped_find("workbench/code/assets/registers.ram.nl");
    if (!symbols_parse(symbols, registers->name, registers->start,
                       (size_t)(registers->end - registers->start), error)) {
        return false;
    }
    for (size_t i = 0; i < symbols->count; i++) {
        complete_place(banks, &symbols->items[i]);
    }
    uint32_t *ends = memory_new(symbols->count, sizeof *ends, error);
    names->owners =
        ends ? memory_new(ROM_START + (size_t)prg_size(banks), sizeof *names->owners, error) : NULL;
    if (names->owners) {
        assign_owners(names, ends);
    }
    free(ends);
    return names->owners != NULL;
}

void code_names_free(CodeNames *names) {
    free(names->owners);
    *names = (CodeNames){0};
}

const Symbol *code_names_symbol(const CodeNames *names, uint32_t address, int32_t offset) {
    const uint32_t owner = offset != NOT_IN_ROM  ? names->owners[ROM_START + offset]
                           : address < ROM_START ? names->owners[address]
                                                 : 0;
    return owner == 0 ? NULL : &names->symbols->items[owner - 1];
}

CodeName code_names_text(const CodeNames *names, uint32_t address, int32_t offset) {
    CodeName name = {""};
    const Symbol *symbol = code_names_symbol(names, address, offset);
    if (symbol && symbol->name[0] != '\0') {
        const int within =
            (int)(offset == NOT_IN_ROM ? address - symbol->address : offset - symbol->rom_offset);
        snprintf(name.text, sizeof name.text, within == 0 ? "%.100s" : "%.100s+%d", symbol->name, within);
    }
    return name;
}

const char *code_names_routine(const CodeNames *names, int32_t offset) {
    for (int32_t at = offset; at >= 0 && at >= offset - offset % (int32_t)names->banks->size; at--) {
        const Symbol *symbol = code_names_symbol(names, 0, at);
        if (symbol && symbol->name[0] != '\0' && !symbol->local) {
            return symbol->name;
        }
    }
    return "";
}

InstructionText code_names_instruction(const CodeNames *names, const uint8_t *bytes, uint16_t pc,
                                       int32_t target) {
    const CodeName name = opcodes[bytes[0]].mode >= MODE_RELATIVE
                              ? code_names_text(names, instruction_operand(bytes, pc), target)
                              : (CodeName){""};
    return instruction_text(bytes, pc, name.text[0] != '\0' ? name.text : NULL);
}
