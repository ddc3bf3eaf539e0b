#include "machine/nes/cheats.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "machine/nes/mapper.h"

enum { SHORT_CODE = 6, LONG_CODE = 8, ROM_WINDOW = 0x8000 };

static bool add(Cheats *cheats, const Cheat *cheat, Error *error) {
    if (cheats->count == CHEAT_LIMIT) {
        return FAIL(error, "give at most %d cheats", CHEAT_LIMIT);
    }
    cheats->items[cheats->count++] = *cheat;
    return true;
}

// A code is shifted by one bit: each digit has its low three bits in one letter and its top bit in another.
static uint32_t digit(const uint32_t *letters, size_t low, size_t top) {
    return (letters[low] & 7) | (letters[top] & 8);
}

bool cheats_add_genie(Cheats *cheats, Span code, Error *error) {
    static const char alphabet[] = "APZLGITYEOXUKSVN";
    code = span_trim(code);
    Cheat cheat = {.replaces = CHEAT_ANY_BYTE};
    uint32_t n[LONG_CODE] = {0};
    bool sound = code.length == SHORT_CODE || code.length == LONG_CODE;
    for (size_t i = 0; sound && i < code.length; i++) {
        cheat.text[i] = (char)toupper((unsigned char)code.start[i]);
        n[i] = (uint32_t)strcspn(alphabet, &cheat.text[i]);
        sound = alphabet[n[i]] != '\0';
    }
    if (!sound) {
        return FAIL(error, "'%.*s' is no Game Genie code, which has 6 or 8 of the letters %s",
                    SPAN_ARGS(code), alphabet);
    }
    cheat.address = (uint16_t)(ROM_WINDOW | (n[3] & 7) << 12 | digit(n, 5, 4) << 8 | digit(n, 2, 1) << 4 |
                               digit(n, 4, 3));
    cheat.value = (uint8_t)(digit(n, 1, 0) << 4 | digit(n, 0, code.length - 1));
    if (code.length == LONG_CODE) {
        cheat.replaces = (int16_t)(digit(n, 7, 6) << 4 | digit(n, 6, 5));
    }
    return add(cheats, &cheat, error);
}

bool cheats_add_freeze(Cheats *cheats, uint32_t address, uint8_t value, Error *error) {
    Cheat cheat = {.address = (uint16_t)address, .value = value};
    snprintf(cheat.text, sizeof cheat.text, "$%04X=%u", cheat.address, value);
    return address < ROM_WINDOW ? add(cheats, &cheat, error)
                                : FAIL(error, "$%04X is not in RAM; --genie changes the ROM", address);
}

// A Game Genie answers for an address whichever bank is there, so each bank that can be there is changed.
static void patch(const Cheat *cheat, Nes *nes) {
    const Rom *rom = nes->setup.rom;
    const uint32_t size = nes->mapper->bank_size;
    const uint32_t switched =
        rom->prg_size <= ROM_WINDOW ? 0 : rom->prg_size - nes->mapper->fixed_banks * size;
    const uint32_t present = (uint32_t)nes_rom_offset(nes, 0, cheat->address);
    const bool fixed = present >= switched;
    for (uint32_t at = fixed ? present : present % size; at < (fixed ? present + 1 : switched); at += size) {
        if (cheat->replaces == CHEAT_ANY_BYTE || cheat->replaces == rom->prg[at]) {
            nes->prg[at] = cheat->value;
        }
    }
}

void cheats_patch_rom(const Cheats *cheats, Nes *nes) {
    for (const Cheat *cheat = cheats->items; cheat < cheats->items + cheats->count; cheat++) {
        if (cheat_is_in_rom(cheat)) {
            patch(cheat, nes);
        }
    }
}
