#include "workbench/code/labels.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_LABEL = 90 };

static bool looks_generated(const char *name) {
    static const char digits[] = "0123456789ABCDEF";
    const char *rest = name + (name[0] == 'B' ? strspn(name, digits) : name[0] == 'L' ? 1 : 0);
    return rest > name && rest[0] == '_' && strspn(rest + 1, digits) == 4 && rest[5] == '\0';
}

static bool is_reserved(const char *name) {
    const Span word = span_of(name);
    for (size_t i = 0; word.length == 3 && i < COUNT_OF(opcodes); i++) {
        if (opcodes[i].official && span_is(word, opcodes[i].name)) {
            return true;
        }
    }
    // Registers, address-size prefixes, and the one symbol that the listing gives the linker.
    return (word.length == 1 && strchr("axyzfsAXYZFS", name[0])) || strcmp(name, "__STACKSIZE__") == 0 ||
           looks_generated(name);
}

CodeName label_of_symbol(const CodeNames *names, const Symbol *symbol) {
    CodeName label;
    size_t length = strlen(symbol->name);
    if (length <= LONGEST_LABEL && !is_reserved(symbol->name)) {
        memcpy(label.text, symbol->name, length + 1);
        return label;
    }
    length = (size_t)snprintf(label.text, sizeof label.text, "%.*s_%td", LONGEST_LABEL, symbol->name,
                              symbol - names->symbols->items);
    while (length < LONGEST_LABEL &&
           (symbols_find(names->symbols, label.text) || looks_generated(label.text))) {
        label.text[length++] = '_';
        label.text[length] = '\0';
    }
    return label;
}

CodeName label_in_rom(const CodeNames *names, uint32_t offset) {
    const Symbol *symbol = code_names_symbol(names, 0, (int32_t)offset);
    if (symbol && symbol->rom_offset == offset && symbol->name[0] != '\0') {
        return label_of_symbol(names, symbol);
    }
    const Banks *banks = names->banks;
    const uint16_t address = banks_address(banks, offset);
    CodeName label;
    if (offset / banks->size >= banks->first_fixed &&
        banks_resolve_fixed(banks, address) == (int32_t)offset) {
        snprintf(label.text, sizeof label.text, "L_%04X", address);
    } else {
        snprintf(label.text, sizeof label.text, "B%02u_%04X", offset / banks->size, address);
    }
    return label;
}

CodeName label_in_ram(const CodeNames *names, uint32_t address) {
    const Symbol *symbol = code_names_symbol(names, address, NOT_IN_ROM);
    if (!symbol || symbol->name[0] == '\0') {
        return (CodeName){""};
    }
    CodeName label = label_of_symbol(names, symbol);
    const size_t length = strlen(label.text);
    if (address != symbol->address) {
        snprintf(label.text + length, sizeof label.text - length, "+%d", (int)(address - symbol->address));
    }
    return label;
}
